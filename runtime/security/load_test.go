package security_test

import (
	"bytes"
	"encoding/pem"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/zdds-go/zdds/runtime/security"
	"github.com/zdds-go/zdds/runtime/security/keystore"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newAuthority(t testing.TB, o keystore.Options) *keystore.Authority {
	t.Helper()
	a, err := keystore.NewAuthority(o)
	check(t, err)
	return a
}

func issue(t testing.TB, a *keystore.Authority, p keystore.Participant) security.Files {
	t.Helper()
	files, err := a.Issue(p)
	check(t, err)
	return files
}

func save(t *testing.T, files security.Files) string {
	t.Helper()
	dir := t.TempDir()
	for name, contents := range files.ByName() {
		if *contents != nil {
			check(t, os.WriteFile(filepath.Join(dir, name), *contents, 0o600))
		}
	}
	return dir
}

func TestLoadNamesTheFileAndTheCause(t *testing.T) {
	ca, other := newAuthority(t, keystore.Options{}), newAuthority(t, keystore.Options{})
	good, neighbour := issue(t, ca, keystore.Participant{Name: "a"}), issue(t, ca, keystore.Participant{Name: "b"})
	foreign := issue(t, other, keystore.Participant{Name: "a"})
	ownRevoked, err := ca.Revoke(good.Certificate)
	check(t, err)
	foreignList, err := other.Revoke(foreign.Certificate)
	check(t, err)
	noRules, err := ca.Sign([]byte("<dds/>"))
	check(t, err)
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
	files := issue(t, newAuthority(t, keystore.Options{}), keystore.Participant{Name: "a"})
	for _, contents := range files.ByName() {
		if *contents != nil {
			*contents = slices.Concat([]byte("\ufeff"), bytes.ReplaceAll(*contents, []byte("\n"), []byte("\r\n")))
		}
	}
	_, err := security.Load(save(t, files))
	check(t, err)
}
