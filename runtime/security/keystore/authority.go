// Package keystore makes what secured participants need: a certificate authority, governance
// that encrypts everything, and for each participant a key, a certificate and permissions.
//
// An [Authority] works in memory. [Create], [Add] and [Revoke] keep one in a folder, laid
// out as an SROS 2 keystore. Cyclone DDS and Fast DDS accept the results.
package keystore

import (
	"cmp"
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"math/big"
	"slices"
	"time"

	"github.com/zdds-go/zdds/runtime/security"
	"github.com/zdds-go/zdds/runtime/security/internal/access"
	"github.com/zdds-go/zdds/runtime/security/internal/pki"
	"github.com/zdds-go/zdds/runtime/security/internal/smime"
)

const (
	defaultValidity = 3650 * 24 * time.Hour
	// backdating allows for slow clocks, and for Fast DDS reading dates as local time.
	backdating = 24 * time.Hour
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
	certificate *x509.Certificate
	key         crypto.Signer
	governance  []byte // signed
	revoked     []byte // a PEM list, if there is one
}

// NewAuthority makes an authority with a new key.
func NewAuthority(o Options) (*Authority, error) {
	if o.ValidFor < 0 {
		return nil, fmt.Errorf("keystore: ValidFor is %v", o.ValidFor)
	}
	governance := o.governance()
	if _, err := access.ParseGovernance(governance); err != nil {
		return nil, fmt.Errorf("keystore: governance: %w", err)
	}
	key, err := newKey(o.RSA)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		// A name of its own makes a mix-up of two authorities plain in error messages.
		Subject:               pkix.Name{CommonName: "zdds CA " + rand.Text()[:8]},
		NotBefore:             time.Now().Add(-backdating),
		NotAfter:              time.Now().Add(cmp.Or(o.ValidFor, defaultValidity)),
		IsCA:                  true,
		BasicConstraintsValid: true,
		KeyUsage:              x509.KeyUsageCertSign | x509.KeyUsageCRLSign | x509.KeyUsageDigitalSignature,
	}
	a := &Authority{certificate: template, key: key}
	a.certificate, err = a.certify(template, key)
	if err != nil {
		return nil, err
	}
	a.governance, err = a.Sign(governance)
	if err != nil {
		return nil, err
	}
	return a, nil
}

func newKey(useRSA bool) (crypto.Signer, error) {
	if useRSA {
		return rsa.GenerateKey(rand.Reader, 2048)
	}
	return ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
}

func encodeKey(key crypto.Signer) ([]byte, error) {
	der, err := x509.MarshalPKCS8PrivateKey(key)
	return pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}), err
}

func (a *Authority) certify(template *x509.Certificate, key crypto.Signer) (*x509.Certificate, error) {
	der, err := x509.CreateCertificate(rand.Reader, template, a.certificate, key.Public(), a.key)
	if err != nil {
		return nil, err
	}
	return x509.ParseCertificate(der)
}

// Sign returns the S/MIME form of a governance or permissions document.
func (a *Authority) Sign(xml []byte) ([]byte, error) { return smime.Sign(xml, a.certificate, a.key) }

// Issue makes a participant's files, with a new key.
func (a *Authority) Issue(p Participant) (security.Files, error) {
	files, _, err := a.issue(p)
	return files, err
}

func (a *Authority) issue(p Participant) (files security.Files, permissions []byte, err error) {
	if err := p.check(); err != nil {
		return files, nil, fmt.Errorf("keystore: %w", err)
	}
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: p.Name},
		NotBefore:             time.Now().Add(-backdating),
		NotAfter:              a.certificate.NotAfter,
		BasicConstraintsValid: true,
		KeyUsage:              x509.KeyUsageDigitalSignature,
	}
	if end := time.Now().Add(p.ValidFor); p.ValidFor != 0 && end.Before(template.NotAfter) {
		template.NotAfter = end
	}
	_, useRSA := a.key.(*rsa.PrivateKey)
	key, err := newKey(useRSA)
	if err != nil {
		return files, nil, err
	}
	certificate, err := a.certify(template, key)
	if err != nil {
		return files, nil, err
	}
	files = security.Files{
		IdentityCA:     pki.EncodeCertificates(a.certificate),
		Certificate:    pki.EncodeCertificates(certificate),
		PermissionsCA:  pki.EncodeCertificates(a.certificate),
		Governance:     slices.Clone(a.governance),
		RevocationList: slices.Clone(a.revoked),
	}
	files.PrivateKey, err = encodeKey(key)
	if err != nil {
		return files, nil, err
	}
	permissions, err = p.permissions(certificate)
	if err != nil {
		return files, nil, err
	}
	files.Permissions, err = a.Sign(permissions)
	if err != nil {
		return files, nil, err
	}
	_, err = security.New(files)
	return files, permissions, err
}

// Revoke adds a PEM certificate to the revocation list, and returns the new list.
// Later participants get it from Issue; earlier ones have to be given it.
func (a *Authority) Revoke(certificate []byte) (list []byte, err error) {
	chain, err := pki.ParseCertificates(certificate)
	if err == nil {
		err = chain[0].CheckSignatureFrom(a.certificate)
	}
	if err != nil {
		return nil, fmt.Errorf("keystore: not a certificate of this authority: %w", err)
	}
	template := &x509.RevocationList{
		Number:                    big.NewInt(time.Now().UnixNano()),
		ThisUpdate:                time.Now().Add(-backdating),
		NextUpdate:                a.certificate.NotAfter,
		RevokedCertificateEntries: []x509.RevocationListEntry{{SerialNumber: chain[0].SerialNumber, RevocationTime: time.Now()}},
	}
	if a.revoked != nil {
		earlier, err := pki.ParseRevocationLists(a.revoked)
		if err != nil {
			return nil, fmt.Errorf("keystore: %w", err)
		}
		template.RevokedCertificateEntries = append(template.RevokedCertificateEntries, earlier[0].RevokedCertificateEntries...)
	}
	der, err := x509.CreateRevocationList(rand.Reader, template, a.certificate, a.key)
	if err != nil {
		return nil, fmt.Errorf("keystore: %w", err)
	}
	a.revoked = pem.EncodeToMemory(&pem.Block{Type: "X509 CRL", Bytes: der})
	return slices.Clone(a.revoked), nil
}
