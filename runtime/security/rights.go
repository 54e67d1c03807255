package security

import (
	"crypto/x509"
	"slices"
	"time"

	"github.com/zdds-go/zdds/runtime/security/internal/access"
	"github.com/zdds-go/zdds/runtime/security/internal/smime"
)

// rights are what a participant has proved that it may do, and until when.
type rights struct {
	subject string
	grant   *access.Grant
	expiry  time.Time
}

// rightsOf reads the signed permissions of the owner of a certificate, which is good until expiry.
func (p *Plugin) rightsOf(owner *x509.Certificate, expiry time.Time, document []byte, now time.Time) (*rights, error) {
	text, signer, err := smime.Verify(document, p.permissionsCAs, now)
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
	expiry = slices.MinFunc([]time.Time{expiry, signer.NotAfter, grant.NotAfter.Time}, time.Time.Compare)
	return &rights{owner.Subject.String(), grant, expiry}, nil
}

func (p *Plugin) ownRights(now time.Time) (*rights, error) {
	expiry, err := p.authority.Verify(p.identity.Chain, now)
	if err != nil {
		return nil, p.fault(CertificateFile, err)
	}
	own, err := p.rightsOf(p.identity.Chain[0], expiry, p.signedPermissions, now)
	if err != nil {
		return nil, p.fault(PermissionsFile, err)
	}
	return own, nil
}
