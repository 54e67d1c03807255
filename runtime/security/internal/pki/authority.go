package pki

import (
	"bytes"
	"crypto/rsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"
)

const (
	// minRSABits is the size that DDS-Security specifies.
	minRSABits = 2048
	// Anyone can present a chain, so these bound the work of checking one.
	maxChainLength = 8
	maxRSABits     = 8192
)

// ReasonSuperseded is RFC 5280's code for a certificate that another has replaced.
const ReasonSuperseded = 4

// The error for a certificate that a revocation list names wraps one of these.
var (
	ErrRevoked    = errors.New("revoked")
	ErrSuperseded = errors.New("revoked, since another has replaced it")
)

// Authority decides whose certificates to believe.
type Authority struct {
	roots   []*x509.Certificate
	pool    *x509.CertPool
	revoked map[serial]error
}

type serial struct{ issuer, number string }

// NewAuthority trusts roots.
func NewAuthority(roots []*x509.Certificate) *Authority {
	return &Authority{roots: roots, pool: poolOf(roots), revoked: make(map[serial]error)}
}

// Clone returns an Authority to which more lists can be applied.
func (a *Authority) Clone() *Authority {
	return &Authority{roots: a.roots, pool: a.pool, revoked: maps.Clone(a.revoked)}
}

// Inherit revokes all that an earlier Authority did. It must not be called once a is in use.
func (a *Authority) Inherit(earlier *Authority) { maps.Copy(a.revoked, earlier.revoked) }

// SameRevocations reports whether two authorities refuse the same certificates.
func (a *Authority) SameRevocations(other *Authority) bool {
	return maps.Equal(a.revoked, other.revoked)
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
	if isWeak(list.SignatureAlgorithm) {
		return fmt.Errorf("the list of %q is signed with %v, which is too weak", list.Issuer, list.SignatureAlgorithm)
	}
	if !list.NextUpdate.IsZero() && now.After(list.NextUpdate) {
		return fmt.Errorf("the list was due to be replaced on %s", list.NextUpdate.Format(time.RFC3339))
	}
	for _, entry := range list.RevokedCertificateEntries {
		// Such an entry is about another issuer's certificate (RFC 5280, 5.3.3).
		if slices.ContainsFunc(entry.Extensions, func(e pkix.Extension) bool { return e.Critical }) {
			return fmt.Errorf("the list of %q has an entry with a critical extension, which is not supported", list.Issuer)
		}
		key := serial{string(list.RawIssuer), entry.SerialNumber.String()}
		if entry.ReasonCode != ReasonSuperseded {
			a.revoked[key] = ErrRevoked
		} else if a.revoked[key] == nil {
			a.revoked[key] = ErrSuperseded
		}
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
		if err := checkStrength(c); err != nil {
			return expiry, err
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
	for _, c := range slices.Concat(paths...) {
		if err := a.revoked[serial{string(c.RawIssuer), c.SerialNumber.String()}]; err != nil {
			return expiry, err
		}
	}
	return slices.MinFunc(paths[0], func(x, y *x509.Certificate) int { return x.NotAfter.Compare(y.NotAfter) }).NotAfter, nil
}

func checkStrength(c *x509.Certificate) error {
	if isWeak(c.SignatureAlgorithm) {
		return fmt.Errorf("%q is signed with %v, which is too weak", c.Subject, c.SignatureAlgorithm)
	}
	if key, ok := c.PublicKey.(*rsa.PublicKey); ok && (key.N.BitLen() < minRSABits || key.N.BitLen() > maxRSABits) {
		return fmt.Errorf("the RSA key of %q has %d bits, not %d to %d", c.Subject, key.N.BitLen(), minRSABits, maxRSABits)
	}
	return nil
}

func isWeak(a x509.SignatureAlgorithm) bool {
	return slices.Contains([]x509.SignatureAlgorithm{x509.MD2WithRSA, x509.MD5WithRSA, x509.SHA1WithRSA, x509.DSAWithSHA1, x509.ECDSAWithSHA1}, a)
}
