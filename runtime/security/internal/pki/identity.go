package pki

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"errors"
)

// Identity is a certificate, its intermediates and its private key.
type Identity struct {
	Chain []*x509.Certificate
	Key   crypto.Signer
}

// SignatureName returns DDS-Security 1.1's name for the signatures of a certificate's key.
func SignatureName(c *x509.Certificate) (string, error) {
	switch key := c.PublicKey.(type) {
	case *ecdsa.PublicKey:
		if key.Curve == elliptic.P256() {
			return "ECDSA-SHA256", nil
		}
	case *rsa.PublicKey:
		if key.N.BitLen() >= minRSABits {
			return "RSASSA-PSS-SHA256", nil
		}
	}
	return "", errors.New("the key is neither P-256 nor RSA of 2048 bits or more")
}

// Sign signs a handshake's transcript.
func (id *Identity) Sign(transcript []byte) ([]byte, error) {
	digest := sha256.Sum256(transcript)
	var options crypto.SignerOpts = crypto.SHA256
	if _, ok := id.Key.Public().(*rsa.PublicKey); ok {
		options = &rsa.PSSOptions{SaltLength: rsa.PSSSaltLengthEqualsHash, Hash: crypto.SHA256}
	}
	return id.Key.Sign(rand.Reader, digest[:], options)
}

// Signed reports whether the owner of c signed transcript. The key decides the algorithm,
// since Fast DDS names the wrong one for a mixed chain, and RSA may use any length of salt.
func Signed(c *x509.Certificate, transcript, signature []byte) bool {
	digest := sha256.Sum256(transcript)
	switch key := c.PublicKey.(type) {
	case *ecdsa.PublicKey:
		return ecdsa.VerifyASN1(key, digest[:], signature)
	case *rsa.PublicKey:
		return rsa.VerifyPSS(key, crypto.SHA256, digest[:], signature, nil) == nil
	}
	return false
}
