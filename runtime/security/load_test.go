package security_test

import (
	"bytes"
	"encoding/pem"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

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
