// Package pkitest makes certificate chains for tests. It panics on failure.
package pkitest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"time"

	"github.com/zdds-go/zdds/runtime/security/internal/pki"
)

// Holder is a CA or a participant. Its chain leaves out the root, unless it is one.
type Holder struct {
	pki.Identity
	root bool
}

// NewCA makes a root that lasts a day.
func NewCA(name string) *Holder { return issue(nil, name, true, 24*time.Hour) }

// Intermediate makes a CA that lasts an hour.
func (h *Holder) Intermediate(name string) *Holder { return issue(h, name, true, time.Hour) }

// Issue makes a participant that lasts two hours.
func (h *Holder) Issue(name string) *Holder { return issue(h, name, false, 2*time.Hour) }

func issue(parent *Holder, name string, ca bool, life time.Duration) *Holder {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, NotBefore: time.Now().Add(-time.Minute), NotAfter: time.Now().Add(life),
		IsCA: ca, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign | x509.KeyUsageCRLSign,
	}
	h := &Holder{pki.Identity{Key: key}, parent == nil}
	if h.root {
		parent = &Holder{pki.Identity{Chain: []*x509.Certificate{template}, Key: key}, true}
	}
	der := must(x509.CreateCertificate(rand.Reader, template, parent.Chain[0], key.Public(), parent.Key))
	h.Chain = []*x509.Certificate{must(x509.ParseCertificate(der))}
	if !parent.root {
		h.Chain = append(h.Chain, parent.Chain...)
	}
	return h
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
