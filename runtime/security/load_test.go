package security_test

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/security"
	"github.com/zdds-go/zdds/runtime/security/keystore"
)

func save(t *testing.T, files security.Files) string {
	t.Helper()
	dir := t.TempDir()
	for name, contents := range files.ByName() {
		if *contents != nil {
			kit.Check(t, os.WriteFile(filepath.Join(dir, name), *contents, 0o600))
		}
	}
	return dir
}

func TestLoadNamesTheFileAndTheCause(t *testing.T) {
	ca, other := kit.Must(keystore.NewAuthority(keystore.Options{})), kit.Must(keystore.NewAuthority(keystore.Options{}))
	good, neighbour := kit.Must(ca.Issue(keystore.Participant{Name: "a"})), kit.Must(ca.Issue(keystore.Participant{Name: "b"}))
	foreign := kit.Must(other.Issue(keystore.Participant{Name: "a"}))
	ownRevoked, err := ca.Revoke(good.Certificate)
	kit.Check(t, err)
	foreignList, err := other.Revoke(foreign.Certificate)
	kit.Check(t, err)
	noRules, err := ca.Sign([]byte("<dds/>"))
	kit.Check(t, err)
	for _, c := range []struct {
		file          string
		contents      []byte
		blamed, cause string
	}{
		{"key.pem", nil, "key.pem", ""},
		{"key.pem", neighbour.PrivateKey, "key.pem", "not the key of"},
		{"key.pem", pem.EncodeToMemory(&pem.Block{Type: "ENCRYPTED PRIVATE KEY"}), "key.pem", "password"},
		{"cert.pem", good.PrivateKey, "cert.pem", "no PEM certificate"},
		{"identity_ca.cert.pem", []byte{}, "identity_ca.cert.pem", "no PEM certificate"},
		{"identity_ca.cert.pem", foreign.IdentityCA, "cert.pem", "unknown authority"},
		{"permissions_ca.cert.pem", foreign.IdentityCA, "governance.p7s", "not signed by the permissions CA"},
		{"governance.p7s", bytes.Replace(good.Governance, []byte("ENCRYPT"), []byte("NONE"), 1), "governance.p7s", "altered"},
		{"governance.p7s", noRules, "governance.p7s", "<domain_access_rules> is missing"},
		{"permissions.p7s", []byte("<dds/>"), "permissions.p7s", "not a signed S/MIME document"},
		{"permissions.p7s", neighbour.Permissions, "permissions.p7s", `no grant for "CN=a"`},
		{"permissions.p7s", bytes.Repeat([]byte("x"), 1<<20), "permissions.p7s", "larger than"},
		{"crl.pem", ownRevoked, "cert.pem", "revoked"},
		{"crl.pem", foreignList, "crl.pem", "not signed by the identity CA"},
		{"crl.pem", []byte{}, "crl.pem", "no PEM revocation list"},
	} {
		files := good
		*files.ByName()[c.file] = c.contents
		dir := save(t, files)
		p, err := security.Load(dir)
		if p != nil || err == nil || !strings.Contains(err.Error(), filepath.Join(dir, c.blamed)) || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("got %v, want %s: %s", err, c.blamed, c.cause)
		}
	}
}

func TestLoadTakesFilesAsWindowsSavesThem(t *testing.T) {
	files := newWorld(t, "").issue(anything("a"))
	for _, contents := range files.ByName() {
		if *contents != nil {
			*contents = slices.Concat([]byte("\ufeff"), bytes.ReplaceAll(*contents, []byte("\n"), []byte("\r\n")))
		}
	}
	_, err := security.Load(save(t, files))
	kit.Check(t, err)
}

func TestARevocationListIsObeyedOrRefusedWhereverItIs(t *testing.T) {
	w := newWorld(t, "")
	good, other := w.issue(anything("a")), w.issue(anything("b"))
	earlier := kit.Must(w.ca.Revoke(other.Certificate))
	list := kit.Must(w.ca.Revoke(good.Certificate))
	block, _ := pem.Decode(list)
	for _, file := range []string{"crl.pem", "identity_ca.cert.pem", "permissions_ca.cert.pem", "cert.pem", "key.pem"} {
		for _, c := range []struct {
			added []byte
			want  string
		}{
			{list, "revoked"},
			{slices.Concat([]byte("\ufeff"), list), "revoked"},
			{list[:len(list)-12], file + ": a PEM block is damaged"},
			{list[:7], file + ": a PEM block is damaged"},
			{list[7:], file + ": a PEM block is damaged"},
			{slices.Concat(list[:100], []byte("?"), list[100:]), file + ": a PEM block is damaged"},
			{block.Bytes, file + ": it holds binary data"},
		} {
			files := good
			files.RevocationList = earlier
			*files.ByName()[file] = slices.Concat(*files.ByName()[file], c.added)
			if _, err := security.New(files); !strings.Contains(fmt.Sprint(err), c.want) {
				t.Errorf("in %s: got %v, want %s", file, err, c.want)
			}
		}
	}
}

func TestWeakCAsAreRefused(t *testing.T) {
	strong, short := kit.Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)), kit.Must(rsa.GenerateKey(rand.Reader, 1024))
	selfSigned := func(key crypto.Signer, algorithm x509.SignatureAlgorithm) []byte {
		template := &x509.Certificate{IsCA: true, BasicConstraintsValid: true, NotAfter: time.Now().Add(time.Hour), SignatureAlgorithm: algorithm}
		return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: kit.Must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))})
	}
	good := newWorld(t, "").issue(anything("a"))
	for want, weak := range map[string][]byte{"has 1024 bits": selfSigned(short, x509.SHA256WithRSA), "ECDSA-SHA1": selfSigned(strong, x509.ECDSAWithSHA1)} {
		for _, file := range []string{"identity_ca.cert.pem", "permissions_ca.cert.pem", "cert.pem"} {
			files := good
			*files.ByName()[file] = slices.Concat(*files.ByName()[file], weak)
			if _, err := security.New(files); !strings.Contains(fmt.Sprint(err), file) || !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("in %s: got %v, want %s", file, err, want)
			}
		}
	}
}
