package manager

import (
	"crypto/x509"
	"fmt"
	"time"

	"github.com/zdds-go/zdds/runtime/security/internal/access"
	"github.com/zdds-go/zdds/runtime/security/internal/pki"
	"github.com/zdds-go/zdds/runtime/security/internal/smime"
)

// Credentials are who a participant is and whom it believes. They are replaced, never changed.
type Credentials struct {
	Identity       pki.Identity
	Authority      *pki.Authority
	PermissionsCAs []*x509.Certificate
	Governance     *access.Governance
	// Permissions is the participant's signed document.
	Permissions []byte
	Lifetimes   []Lifetime
}

// Lifetime says when a file stops being valid, and from when to warn of that.
type Lifetime struct {
	File          string
	WarnFrom, End time.Time
}

// Source supplies a participant's credentials as they are renewed.
type Source interface {
	// Latest also returns a channel that is closed when they are replaced.
	Latest() (*Credentials, <-chan struct{})
	// HasFolder reports whether there is anything for Refresh to look at.
	HasFolder() bool
	// Refresh reads the folder if it has changed, and returns what is wrong with it. It may block.
	Refresh() error
}

// Rights are what a participant has proved that it may do, and until when.
type Rights struct {
	// Grant is the one of Grants that was in force when they were last checked.
	*access.Grant
	Grants access.Grants
	// End is when no grant counts any more, for the reason in ended.
	End   time.Time
	ended error

	// The proof is kept, to be checked again under new credentials.
	chain       []*x509.Certificate
	permissions []byte
}

// RightsOf checks a certificate chain, and reads its owner's grants from signed permissions.
func (c *Credentials) RightsOf(chain []*x509.Certificate, permissions []byte, now time.Time) (*Rights, error) {
	end, err := c.Authority.Verify(chain, now)
	if err != nil {
		return nil, err
	}
	text, signer, err := smime.Verify(permissions, c.PermissionsCAs, now)
	if err != nil {
		return nil, err
	}
	document, err := access.ParsePermissions(text)
	if err != nil {
		return nil, err
	}
	grants, err := document.For(chain[0].Subject)
	if err != nil {
		return nil, err
	}
	r := &Rights{Grants: grants, chain: chain, permissions: permissions}
	r.End, r.ended = end, fmt.Errorf("the certificate of %q expired on %s", chain[0].Subject, end.Format(time.RFC3339))
	r.endBy(signer.NotAfter, fmt.Errorf("the permissions CA expired on %s", signer.NotAfter.Format(time.RFC3339)))
	return r, nil
}

func (r *Rights) endBy(t time.Time, reason error) {
	if t.Before(r.End) {
		r.End, r.ended = t, reason
	}
}
