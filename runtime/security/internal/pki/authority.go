package pki

import (
	"bytes"
	"crypto/rsa"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"time"
)

// Anyone can present a chain, so these bound the work of checking one.
const (
	maxChainLength = 8
	maxRSABits     = 8192
)

// ErrRevoked is wrapped by the error for a certificate that a revocation list names.
var ErrRevoked = errors.New("revoked")

// Authority decides whose certificates to believe.
type Authority struct {
	roots   []*x509.Certificate
	pool    *x509.CertPool
	revoked map[serial]bool
}

type serial struct{ issuer, number string }

// NewAuthority trusts roots.
func NewAuthority(roots []*x509.Certificate) *Authority {
	return &Authority{roots: roots, pool: poolOf(roots), revoked: make(map[serial]bool)}
}

func poolOf(certificates []*x509.Certificate) *x509.CertPool {
	pool := x509.NewCertPool()
	for _, c := range certificates {
		pool.AddCert(c)
	}
	return pool
}

// Revoke applies a current list that a root, or one of intermediates, has signed.
// It must not be called once the Authority is in use.
func (a *Authority) Revoke(list *x509.RevocationList, intermediates []*x509.Certificate, now time.Time) error {
	signed := slices.ContainsFunc(slices.Concat(a.roots, intermediates), func(c *x509.Certificate) bool {
		return bytes.Equal(c.RawSubject, list.RawIssuer) && list.CheckSignatureFrom(c) == nil
	})
	if !signed {
		return fmt.Errorf("the list of %q is not signed by the identity CA", list.Issuer)
	}
	if !list.NextUpdate.IsZero() && now.After(list.NextUpdate) {
		return fmt.Errorf("the list was due to be replaced on %s", list.NextUpdate.Format(time.RFC3339))
	}
	for _, entry := range list.RevokedCertificateEntries {
		a.revoked[serial{string(list.RawIssuer), entry.SerialNumber.String()}] = true
	}
	return nil
}

// Verify checks a participant's certificate, which its intermediates follow, and returns
// when the first certificate on the way to a root expires.
func (a *Authority) Verify(chain []*x509.Certificate, now time.Time) (expiry time.Time, err error) {
	expiry, err = a.verify(chain, now)
	if err != nil {
		err = fmt.Errorf("certificate of %q, issued by %q: %w", chain[0].Subject, chain[0].Issuer, err)
	}
	return expiry, err
}

func (a *Authority) verify(chain []*x509.Certificate, now time.Time) (expiry time.Time, err error) {
	if len(chain) > maxChainLength {
		return expiry, fmt.Errorf("the chain has more than %d certificates", maxChainLength)
	}
	for _, c := range chain {
		if key, ok := c.PublicKey.(*rsa.PublicKey); ok && key.N.BitLen() > maxRSABits {
			return expiry, fmt.Errorf("an RSA key has more than %d bits", maxRSABits)
		}
	}
	if _, err := SignatureName(chain[0]); err != nil {
		return expiry, err
	}
	paths, err := chain[0].Verify(x509.VerifyOptions{
		Roots:         a.pool,
		Intermediates: poolOf(chain[1:]),
		CurrentTime:   now,
		KeyUsages:     []x509.ExtKeyUsage{x509.ExtKeyUsageAny},
	})
	if err != nil {
		return expiry, err
	}
	if slices.ContainsFunc(slices.Concat(paths...), a.isRevoked) {
		return expiry, ErrRevoked
	}
	return slices.MinFunc(paths[0], func(x, y *x509.Certificate) int { return x.NotAfter.Compare(y.NotAfter) }).NotAfter, nil
}

func (a *Authority) isRevoked(c *x509.Certificate) bool {
	return a.revoked[serial{string(c.RawIssuer), c.SerialNumber.String()}]
}
