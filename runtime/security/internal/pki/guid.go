package pki

import (
	"crypto/sha256"
	"crypto/x509"
	"encoding/binary"
	"encoding/hex"
	"net/url"
	"slices"

	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// subjectBytes is how much of a GUID prefix the certificate decides.
const subjectBytes = 6

// Prefix returns the GUID prefix for the owner of c, given the one it would have without security.
func Prefix(c *x509.Certificate, candidate wire.GUIDPrefix) (p wire.GUIDPrefix) {
	subject, rest := sha256.Sum256(c.RawSubject), sha256.Sum256(candidate[:])
	binary.BigEndian.PutUint64(p[:], 1<<63|binary.BigEndian.Uint64(subject[:])>>1)
	copy(p[subjectBytes:], rest[:])
	return p
}

// FitsSubject reports whether a GUID prefix comes from the subject of c, as other vendors demand.
func FitsSubject(c *x509.Certificate, p wire.GUIDPrefix) bool {
	own := Prefix(c, p)
	return [subjectBytes]byte(own[:]) == [subjectBytes]byte(p[:])
}

// Owns reports whether the owner of c may use a GUID prefix.
func Owns(c *x509.Certificate, p wire.GUIDPrefix) bool {
	name := prefixName(p).String()
	return FitsSubject(c, p) || slices.ContainsFunc(c.URIs, func(u *url.URL) bool { return u.String() == name })
}

// SuccessorName returns an alternative name by which a certificate takes over the GUIDs of an
// earlier one with another subject. A running participant cannot change its GUID.
func SuccessorName(earlier *x509.Certificate) *url.URL {
	return prefixName(Prefix(earlier, wire.GUIDPrefix{}))
}

func prefixName(p wire.GUIDPrefix) *url.URL {
	return &url.URL{Scheme: "zdds", Opaque: "guid-prefix:" + hex.EncodeToString(p[:subjectBytes])}
}
