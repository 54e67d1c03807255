package smime

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/smallstep/pkcs7"

	"github.com/zdds-go/zdds/runtime/security/internal/pki/pkitest"
)

const text = "<dds>\n  <grant/>\n</dds>\n"

func signedBy(t testing.TB, signer *pkitest.Holder) []byte {
	t.Helper()
	document, err := Sign([]byte(text), signer.Chain[0], signer.Key)
	if err != nil {
		t.Fatal(err)
	}
	return document
}

func TestDocumentSurvivesEditorsAndPeers(t *testing.T) {
	ca := pkitest.NewCA("ca")
	document := signedBy(t, ca)
	for name, saved := range map[string][]byte{
		"as made": document,
		"LF":      bytes.ReplaceAll(document, []byte("\r"), nil),
		"CRLF":    bytes.ReplaceAll(document, []byte("\n"), []byte("\r\n")),
		"BOM":     slices.Concat([]byte("\ufeff"), document),
		"NUL":     slices.Concat(document, []byte{0}),
	} {
		if got, _, err := Verify(saved, ca.Chain, time.Now()); err != nil || !bytes.Equal(got, Canonical([]byte(text))) {
			t.Errorf("%s: %q, %v", name, got, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	ca := pkitest.NewCA("ca")
	good := signedBy(t, ca)
	for _, c := range []struct {
		document []byte
		want     string
	}{
		{bytes.Replace(good, []byte("grant"), []byte("Grant"), 1), "altered"},
		{signedBy(t, pkitest.NewCA("ca")), "not signed by the permissions CA"},
		{signedBy(t, ca.Issue("participant")), "not signed by the permissions CA"},
		{good[:len(good)-60], "two complete parts"},
		{[]byte(text), "not a signed S/MIME document"},
		{nil, "not a signed S/MIME document"},
	} {
		if _, _, err := Verify(c.document, ca.Chain, time.Now()); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
	if _, _, err := Verify(good, ca.Chain, time.Now().Add(48*time.Hour)); err == nil {
		t.Error("an expired CA is believed")
	}
}

func FuzzVerify(f *testing.F) {
	ca := pkitest.NewCA("ca")
	document := signedBy(f, ca)
	f.Add(document)
	f.Fuzz(func(t *testing.T, document []byte) {
		if got, _, err := Verify(document, ca.Chain, time.Now()); err == nil && !bytes.Equal(got, Canonical([]byte(text))) {
			t.Fatalf("forged %q", got)
		}
	})
}

func TestSHA1IsRefused(t *testing.T) {
	ca := pkitest.NewCA("ca")
	content := []byte("Content-Type: text/plain\r\n\r\n<dds/>")
	signed, _ := pkcs7.NewSignedData(content)
	signed.SetDigestAlgorithm(pkcs7.OIDDigestAlgorithmSHA1)
	if err := signed.AddSigner(ca.Chain[0], ca.Key, pkcs7.SignerInfoConfig{}); err != nil {
		t.Fatal(err)
	}
	signed.Detach()
	der, _ := signed.Finish()
	document := fmt.Appendf(nil, layout, "b", content, base64.StdEncoding.EncodeToString(der))
	if _, _, err := Verify(document, ca.Chain, time.Now()); !strings.Contains(fmt.Sprint(err), "SHA-1") {
		t.Errorf("got %v", err)
	}
}
