package manager

import (
	"crypto/x509"
	"slices"
	"time"

	"github.com/zdds-go/zdds/runtime/security/internal/access"
	"github.com/zdds-go/zdds/runtime/security/internal/pki"
	"github.com/zdds-go/zdds/runtime/security/internal/smime"
)

// Credentials are who a participant is and whom it believes.
type Credentials struct {
	Identity       pki.Identity
	Authority      *pki.Authority
	PermissionsCAs []*x509.Certificate
	// Permissions is the participant's signed document.
	Permissions []byte
}

// Rights are what a participant has proved that it may do, and until when.
type Rights struct {
	*access.Grant
	Expiry time.Time
}

// RightsOf reads the signed permissions of the owner of a certificate, which is good until expiry.
func (c *Credentials) RightsOf(owner *x509.Certificate, expiry time.Time, document []byte, now time.Time) (*Rights, error) {
	text, signer, err := smime.Verify(document, c.PermissionsCAs, now)
	if err != nil {
		return nil, err
	}
	permissions, err := access.ParsePermissions(text)
	if err != nil {
		return nil, err
	}
	grant, err := permissions.For(owner.Subject, now)
	if err != nil {
		return nil, err
	}
	return &Rights{grant, slices.MinFunc([]time.Time{expiry, signer.NotAfter, grant.NotAfter.Time}, time.Time.Compare)}, nil
}
