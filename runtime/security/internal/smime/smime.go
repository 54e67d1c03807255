// Package smime signs and verifies documents as `openssl smime -text` does.
package smime

import (
	"bytes"
	"crypto"
	"crypto/rand"
	"crypto/x509"
	"encoding/asn1"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/mail"
	"slices"
	"strings"
	"time"

	"github.com/smallstep/pkcs7"
)

// Canonical undoes what an editor, Git or a peer may do to a text: it drops a byte order
// mark and a final NUL, and gives every line the ending that a signature covers.
func Canonical(text []byte) []byte {
	text = bytes.TrimRight(bytes.TrimPrefix(text, []byte("\ufeff")), "\x00")
	lines := bytes.Split(text, []byte("\n"))
	for i, line := range lines {
		lines[i] = bytes.TrimRight(line, "\r")
	}
	return bytes.Join(lines, []byte("\r\n"))
}

// Sign returns text with a detached signature. It embeds the signer's certificate, which older peers need.
func Sign(text []byte, signer *x509.Certificate, key crypto.Signer) ([]byte, error) {
	content := slices.Concat([]byte("Content-Type: text/plain\r\n\r\n"), Canonical(text))
	signed, err := pkcs7.NewSignedData(content)
	if err != nil {
		return nil, err
	}
	signed.SetDigestAlgorithm(pkcs7.OIDDigestAlgorithmSHA256)
	if err := signed.AddSigner(signer, key, pkcs7.SignerInfoConfig{}); err != nil {
		return nil, err
	}
	signed.Detach()
	der, err := signed.Finish()
	if err != nil {
		return nil, err
	}
	lines := slices.Collect(slices.Chunk(base64.StdEncoding.AppendEncode(nil, der), 64))
	return fmt.Appendf(nil, layout, rand.Text(), content, bytes.Join(lines, []byte("\n"))), nil
}

const layout = `MIME-Version: 1.0
Content-Type: multipart/signed; protocol="application/x-pkcs7-signature"; micalg="sha-256"; boundary="%[1]s"

--%[1]s
%[2]s
--%[1]s
Content-Type: application/x-pkcs7-signature; name="smime.p7s"
Content-Transfer-Encoding: base64

%[3]s

--%[1]s--
`

// digests are those that a signature may use.
var digests = []asn1.ObjectIdentifier{pkcs7.OIDDigestAlgorithmSHA256, pkcs7.OIDDigestAlgorithmSHA384, pkcs7.OIDDigestAlgorithmSHA512}

// Verify returns the text of a document, and which of signers signed it with its own key.
// A certificate that they merely issued will not do: one CA often issues identities as
// well, and every participant could then grant itself anything.
func Verify(document []byte, signers []*x509.Certificate, now time.Time) (text []byte, signer *x509.Certificate, err error) {
	signed, err := parse(Canonical(document))
	if err != nil {
		return nil, nil, fmt.Errorf("not a signed S/MIME document: %w", err)
	}
	signed.Certificates = signers
	signer = signed.GetOnlySigner()
	if signer == nil {
		return nil, nil, errors.New("not signed by the permissions CA")
	}
	if !slices.ContainsFunc(digests, signed.Signers[0].DigestAlgorithm.Algorithm.Equal) ||
		signed.Signers[0].DigestEncryptionAlgorithm.Algorithm.Equal(pkcs7.OIDDigestAlgorithmECDSASHA1) {
		return nil, nil, errors.New("signed with a weak digest, such as SHA-1; sign with `openssl smime -md sha256`")
	}
	var mismatch *pkcs7.MessageDigestMismatchError
	switch err := signed.Verify(); {
	case errors.As(err, &mismatch):
		return nil, nil, errors.New("altered since it was signed")
	case err != nil:
		return nil, nil, fmt.Errorf("not signed by the permissions CA: %w", err)
	case now.Before(signer.NotBefore) || now.After(signer.NotAfter):
		return nil, nil, fmt.Errorf("the permissions CA is valid only from %v to %v", signer.NotBefore, signer.NotAfter)
	}
	mediaType, _, text, err := entity(signed.Content)
	if err != nil || mediaType != "text/plain" {
		return nil, nil, errors.New("the signed part has no Content-Type: text/plain header; sign with `openssl smime -text`")
	}
	return text, signer, nil
}

func parse(document []byte) (*pkcs7.PKCS7, error) {
	mediaType, parameters, body, err := entity(document)
	switch {
	case err != nil:
		return nil, err
	case strings.HasSuffix(mediaType, "pkcs7-mime"):
		return parseSignature(body)
	case mediaType != "multipart/signed":
		return nil, fmt.Errorf("its type is %q", mediaType)
	}
	// mime/multipart does not give a part's header byte for byte, and the signature covers it.
	parts := bytes.Split(slices.Concat([]byte("\r\n"), body), []byte("\r\n--"+parameters["boundary"]))
	if len(parts) != 4 {
		return nil, errors.New("it does not have two complete parts")
	}
	_, _, signature, err := entity(bytes.TrimPrefix(parts[2], []byte("\r\n")))
	if err != nil {
		return nil, err
	}
	signed, err := parseSignature(signature)
	if err != nil {
		return nil, err
	}
	signed.Content = bytes.TrimPrefix(parts[1], []byte("\r\n"))
	return signed, nil
}

func parseSignature(text []byte) (*pkcs7.PKCS7, error) {
	der, err := base64.StdEncoding.AppendDecode(nil, text)
	if err != nil {
		return nil, err
	}
	return pkcs7.Parse(der)
}

func entity(b []byte) (mediaType string, parameters map[string]string, body []byte, err error) {
	message, err := mail.ReadMessage(bytes.NewReader(b))
	if err != nil {
		return "", nil, nil, errors.New("no MIME header")
	}
	mediaType, parameters, err = mime.ParseMediaType(message.Header.Get("Content-Type"))
	if err != nil {
		return "", nil, nil, err
	}
	body, err = io.ReadAll(message.Body)
	return mediaType, parameters, body, err
}
