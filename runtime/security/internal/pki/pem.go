// Package pki holds identities: certificates, their chains and revocation, private keys,
// signatures, and the GUIDs that a certificate entitles a participant to.
//
// It has no goroutine and no lock, and reads neither files nor the clock.
package pki

import (
	"bytes"
	"crypto"
	"crypto/x509"
	"encoding/asn1"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// blocks returns the PEM blocks whose type ends in kind. It refuses a block that is damaged or
// in binary, which encoding/pem would pass over, because that may be a revocation list.
func blocks(text []byte, kind string) (found []*pem.Block, err error) {
	// Files that were joined together may each have a byte order mark.
	text = bytes.TrimRight(bytes.ReplaceAll(text, []byte("\ufeff"), nil), "\x00")
	if bytes.ContainsFunc(text, func(r rune) bool { return r < '\t' }) {
		return nil, errors.New("it holds binary data, such as DER or UTF-16; only PEM text is read")
	}
	const begin, end = "-----BEGIN", "-----END"
	started, whole := max(bytes.Count(text, []byte(begin)), bytes.Count(text, []byte(end))), 0
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		whole++
		if strings.HasSuffix(block.Type, kind) {
			found = append(found, block)
		}
		if tail := bytes.TrimSpace(rest); len(tail) > 0 && bytes.HasPrefix([]byte(begin), tail) {
			started++
		}
	}
	if started > whole {
		return nil, errors.New("a PEM block is damaged or cut short")
	}
	return found, nil
}

// ParseCertificates reads one or more PEM certificates.
func ParseCertificates(text []byte) ([]*x509.Certificate, error) {
	found, err := blocks(text, "CERTIFICATE")
	if err != nil {
		return nil, err
	}
	var certificates []*x509.Certificate
	for _, block := range found {
		c, err := x509.ParseCertificate(block.Bytes)
		if err != nil {
			return nil, err
		}
		certificates = append(certificates, c)
	}
	if len(certificates) == 0 {
		return nil, errors.New("no PEM certificate")
	}
	return certificates, nil
}

// ParseCAs is like ParseCertificates, and refuses a CA that could be forged.
func ParseCAs(text []byte) ([]*x509.Certificate, error) {
	certificates, err := ParseCertificates(text)
	if err != nil {
		return nil, err
	}
	for _, c := range certificates {
		if err := checkStrength(c); err != nil {
			return nil, err
		}
	}
	return certificates, nil
}

// EncodeCertificates is the reverse of ParseCertificates.
func EncodeCertificates(certificates ...*x509.Certificate) (text []byte) {
	for _, c := range certificates {
		text = append(text, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: c.Raw})...)
	}
	return text
}

// ParsePrivateKey reads the PEM private key that belongs to a certificate.
func ParsePrivateKey(text []byte, owner *x509.Certificate) (crypto.Signer, error) {
	found, err := blocks(text, "PRIVATE KEY")
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, errors.New("no PEM private key")
	}
	var key crypto.PrivateKey
	switch block := found[0]; {
	case block.Type == "ENCRYPTED PRIVATE KEY" || block.Headers["DEK-Info"] != "":
		err = errors.New("the key has a password; remove it with `openssl pkey`")
	case block.Type == "EC PRIVATE KEY":
		key, err = x509.ParseECPrivateKey(block.Bytes)
	case block.Type == "RSA PRIVATE KEY":
		key, err = x509.ParsePKCS1PrivateKey(block.Bytes)
	default:
		key, err = x509.ParsePKCS8PrivateKey(block.Bytes)
	}
	if err != nil {
		return nil, err
	}
	signer, signs := key.(crypto.Signer)
	public, compares := owner.PublicKey.(interface{ Equal(crypto.PublicKey) bool })
	if !signs || !compares || !public.Equal(signer.Public()) {
		return nil, fmt.Errorf("not the key of the certificate of %q", owner.Subject)
	}
	return signer, nil
}

// ParseRevocationLists reads the PEM revocation lists in text, which may hold none.
func ParseRevocationLists(text []byte) ([]*x509.RevocationList, error) {
	found, err := blocks(text, "CRL")
	if err != nil {
		return nil, err
	}
	var lists []*x509.RevocationList
	for _, block := range found {
		list, err := parseRevocationList(block.Bytes)
		if err != nil {
			return nil, err
		}
		lists = append(lists, list)
	}
	return lists, nil
}

// parseRevocationList also reads version 1, which `openssl ca -gencrl` writes by default
// and crypto/x509 refuses. It differs only in having no version field.
func parseRevocationList(der []byte) (*x509.RevocationList, error) {
	var outer struct{ Signed, Algorithm, Signature asn1.RawValue }
	if _, err := asn1.Unmarshal(der, &outer); err != nil {
		return nil, err
	}
	signed := outer.Signed
	if !bytes.HasPrefix(signed.Bytes, []byte{asn1.TagInteger}) {
		version2 := []byte{asn1.TagInteger, 1, 1}
		outer.Signed = asn1.RawValue{Tag: asn1.TagSequence, IsCompound: true, Bytes: slices.Concat(version2, signed.Bytes)}
	}
	der, err := asn1.Marshal(outer)
	if err != nil {
		return nil, err
	}
	list, err := x509.ParseRevocationList(der)
	if err != nil {
		return nil, err
	}
	list.RawTBSRevocationList = signed.FullBytes
	return list, nil
}
