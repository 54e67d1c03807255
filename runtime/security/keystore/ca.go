package keystore

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"math/big"
	"time"

	"github.com/zdds-go/zdds/runtime/security/internal/pki"
)

// ca is a certificate authority and its key.
type ca struct {
	certificate *x509.Certificate
	key         crypto.Signer
}

func newCA(role string, useRSA bool, end time.Time) (ca, error) {
	key, err := newKey(useRSA)
	if err != nil {
		return ca{}, err
	}
	c := ca{key: key, certificate: &x509.Certificate{
		// A name of its own makes a mix-up of two authorities plain in error messages.
		Subject:               pkix.Name{CommonName: "zdds " + role + " CA " + randomName()},
		NotBefore:             time.Now().Add(-backdating),
		NotAfter:              end,
		IsCA:                  true,
		BasicConstraintsValid: true,
		KeyUsage:              x509.KeyUsageCertSign | x509.KeyUsageCRLSign | x509.KeyUsageDigitalSignature,
	}}
	c.certificate, err = c.certify(c.certificate, key.Public())
	return c, err
}

func randomName() string { return rand.Text()[:8] }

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

func (c ca) usesRSA() bool { return c.certificate.PublicKeyAlgorithm == x509.RSA }

func (c ca) pem() []byte { return pki.EncodeCertificates(c.certificate) }

func (c ca) certify(template *x509.Certificate, key crypto.PublicKey) (*x509.Certificate, error) {
	der, err := x509.CreateCertificate(rand.Reader, template, c.certificate, key, c.key)
	if err != nil {
		return nil, err
	}
	return x509.ParseCertificate(der)
}

// signList returns a PEM revocation list.
func (c ca) signList(entries []x509.RevocationListEntry) ([]byte, error) {
	// SROS 2's CA has no key usage, which allows every use, and no key id. crypto/x509 wants both.
	issuer := *c.certificate
	if issuer.KeyUsage == 0 {
		issuer.KeyUsage = x509.KeyUsageCRLSign
	}
	if len(issuer.SubjectKeyId) == 0 {
		sum := sha256.Sum256(issuer.RawSubjectPublicKeyInfo)
		issuer.SubjectKeyId = sum[:20]
	}
	der, err := x509.CreateRevocationList(rand.Reader, &x509.RevocationList{
		Number:                    big.NewInt(time.Now().UnixNano()),
		ThisUpdate:                time.Now().Add(-backdating),
		NextUpdate:                issuer.NotAfter,
		RevokedCertificateEntries: entries,
	}, &issuer, c.key)
	if err != nil {
		return nil, err
	}
	return pem.EncodeToMemory(&pem.Block{Type: "X509 CRL", Bytes: der}), nil
}
