// Package keystore makes what secured participants need: certificate authorities, governance
// that encrypts everything, and for each participant a key, a certificate and permissions.
//
// An [Authority] works in memory. [Create], [Add], [Renew], [SetRights], [Revoke] and
// [SetGovernance] keep one in a folder, which is an SROS 2 keystore: `ros2 security` works on
// it, and they work on one of its. Cyclone DDS and Fast DDS accept the results.
//
// It has no goroutine. A call that changes a folder holds a lock file there, and blocks for up
// to a minute while another program has it.
package keystore

import (
	"bytes"
	"cmp"
	"crypto"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"slices"
	"time"

	"github.com/zdds-go/zdds/runtime/security"
	"github.com/zdds-go/zdds/runtime/security/internal/access"
	"github.com/zdds-go/zdds/runtime/security/internal/pki"
	"github.com/zdds-go/zdds/runtime/security/internal/smime"
)

// Options describe a new authority. The zero value is right for most.
type Options struct {
	// RSA makes every key RSA-2048 instead of P-256.
	RSA bool
	// ValidFor is how long the authority lasts; zero means ten years.
	ValidFor time.Duration
	// Governance is the XML of the governance document. Without it, each of domains 0 to 230
	// refuses unauthenticated participants, checks permissions, encrypts all it can and signs each message.
	Governance []byte
}

// Authority vouches for participants and signs their documents. It is not safe for concurrent use.
type Authority struct {
	// There are two, because Cyclone DDS 0.10 and Fast DDS 2.9 accept permissions that are
	// signed by any certificate that the permissions CA has issued.
	identity, permissions ca
	governance            []byte // signed
	revoked               revocations
	record                record
	dir                   string // empty if it is only in memory
}

// NewAuthority makes an authority with new keys.
func NewAuthority(o Options) (_ *Authority, err error) {
	defer addPrefix(&err)
	if o.ValidFor < 0 {
		return nil, fmt.Errorf("ValidFor is %v", o.ValidFor)
	}
	a, end := new(Authority), time.Now().Add(cmp.Or(o.ValidFor, defaultValidity))
	a.identity, err = newCA("identity", o.RSA, end)
	if err != nil {
		return nil, err
	}
	a.permissions, err = newCA("permissions", o.RSA, end)
	if err != nil {
		return nil, err
	}
	if err := a.setGovernance(o.governance()); err != nil {
		return nil, err
	}
	return a, nil
}

func addPrefix(err *error) {
	if *err != nil {
		*err = fmt.Errorf("keystore: %w", *err)
	}
}

func (a *Authority) setGovernance(xml []byte) (err error) {
	if _, err := access.ParseGovernance(xml); err != nil {
		return fmt.Errorf("governance: %w", err)
	}
	a.governance, err = a.Sign(xml)
	return err
}

// Sign returns the S/MIME form of a governance or permissions document.
func (a *Authority) Sign(xml []byte) ([]byte, error) {
	return smime.Sign(xml, a.permissions.certificate, a.permissions.key)
}

// Issue makes a participant's files, with a new key. If the name has been issued before,
// the certificate gets a new subject, so that no earlier permissions fit it.
func (a *Authority) Issue(p Participant) (files security.Files, err error) {
	err = a.change(func() (err error) {
		files, _, err = a.issue(p)
		return err
	})
	return files, err
}

func (a *Authority) issue(p Participant) (files security.Files, permissions []byte, err error) {
	if err := p.check(); err != nil {
		return files, nil, err
	}
	key, err := newKey(a.identity.usesRSA())
	if err != nil {
		return files, nil, err
	}
	e, err := a.certifyAnew(p, key.Public())
	if err != nil {
		return files, nil, err
	}
	files, permissions, err = a.publicFiles(e)
	if err != nil {
		return files, nil, err
	}
	files.PrivateKey, err = encodeKey(key)
	if err != nil {
		return files, nil, err
	}
	if _, err := security.New(files); err != nil {
		return files, nil, err
	}
	return files, permissions, a.addEntry(e)
}

// certifyAnew makes a certificate whose subject no permissions have named yet.
func (a *Authority) certifyAnew(p Participant, key crypto.PublicKey) (*entry, error) {
	template, earlier := &x509.Certificate{Subject: pkix.Name{CommonName: p.Name}}, a.record.of(p.Name)
	// The first is plain, because `ros2 security` writes permissions for CN=NAME.
	if len(earlier) > 0 || a.record.Incomplete {
		template.Subject.OrganizationalUnit = []string{randomName()}
	}
	if len(earlier) > 0 {
		last := earlier[len(earlier)-1].Certificate
		kept := last.URIs[max(len(last.URIs)+1-maxEarlierSubjects, 0):]
		template.URIs = append(slices.Clone(kept), pki.SuccessorName(last.Certificate))
	}
	rules, err := p.rules()
	if err != nil {
		return nil, err
	}
	e := &entry{Name: p.Name, Subject: template.Subject.String(), Rules: rules}
	e.Certificate.Certificate, err = a.certify(template, key, p.ValidFor)
	return e, err
}

// certify completes a participant's certificate. Zero validFor means as long as can be.
func (a *Authority) certify(template *x509.Certificate, key crypto.PublicKey, validFor time.Duration) (*x509.Certificate, error) {
	now := time.Now()
	template.NotBefore, template.NotAfter = now.Add(-backdating), a.identity.certificate.NotAfter
	if now.After(template.NotAfter) {
		return nil, fmt.Errorf("the identity CA expired on %s", template.NotAfter.Format(time.RFC3339))
	}
	if end := now.Add(validFor); validFor != 0 && end.Before(template.NotAfter) {
		template.NotAfter = end
	}
	template.BasicConstraintsValid, template.KeyUsage = true, x509.KeyUsageDigitalSignature
	// With these uses named, OpenSSL takes it for no S/MIME signer, even where one CA has both roles.
	template.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth, x509.ExtKeyUsageServerAuth}
	return a.identity.certify(template, key)
}

// sharedFiles returns those that every participant has alike.
func (a *Authority) sharedFiles() security.Files {
	return security.Files{
		IdentityCA: a.identity.pem(), PermissionsCA: a.permissions.pem(),
		Governance: slices.Clone(a.governance), RevocationList: slices.Clone(a.revoked.pem),
	}
}

// publicFiles returns all of a participant's files but its key, and the XML of its permissions.
func (a *Authority) publicFiles(e *entry) (files security.Files, permissions []byte, err error) {
	files = a.sharedFiles()
	files.Certificate = pki.EncodeCertificates(e.Certificate.Certificate)
	permissions, err = e.permissions()
	if err != nil {
		return files, nil, err
	}
	files.Permissions, err = a.Sign(permissions)
	return files, permissions, err
}

// Revoke adds a PEM certificate to the revocation list, with its renewals, and returns the new list.
// Later participants get it from Issue; earlier ones have to be given it.
func (a *Authority) Revoke(certificate []byte) (list []byte, err error) {
	err = a.change(func() error {
		chain, err := pki.ParseCertificates(certificate)
		if err == nil {
			err = chain[0].CheckSignatureFrom(a.identity.certificate)
		}
		if err != nil {
			return fmt.Errorf("not a certificate of this authority: %w", err)
		}
		// A handshake shows certificates in clear, so whoever has the key can use any of them.
		sameKey := slices.DeleteFunc(certificates(a.record.Entries), func(c *x509.Certificate) bool {
			return !bytes.Equal(c.RawSubjectPublicKeyInfo, chain[0].RawSubjectPublicKeyInfo)
		})
		return a.revoke(reasonUnspecified, append(sameKey, chain[0])...)
	})
	if err != nil {
		return nil, err
	}
	return slices.Clone(a.revoked.pem), nil
}
