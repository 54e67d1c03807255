package keystore_test

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/zdds-go/zdds/runtime/security"
	"github.com/zdds-go/zdds/runtime/security/keystore"
)

func create(t *testing.T, o keystore.Options) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "keys")
	if err := keystore.Create(dir, o); err != nil {
		t.Fatal(err)
	}
	return dir
}

func add(t *testing.T, dir string, p keystore.Participant) string {
	t.Helper()
	folder, err := keystore.Add(dir, p)
	if err != nil {
		t.Fatal(err)
	}
	return folder
}

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	b, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func TestFoldersLoad(t *testing.T) {
	for _, useRSA := range []bool{false, true} {
		folder := add(t, create(t, keystore.Options{RSA: useRSA}), keystore.Participant{Name: "/robot/arm", Publish: []string{"a<b>&c"}})
		if _, err := security.Load(folder); err != nil {
			t.Error(err)
		}
		text := string(read(t, folder, "permissions.xml"))
		if !strings.Contains(text, "<topic>a&lt;b&gt;&amp;c</topic>") || strings.Contains(text, "subscribe") || strings.Contains(text, "partition") {
			t.Errorf("permissions grant more or less than was asked:\n%s", text)
		}
	}
}

func TestKeysAreOwnerOnlyAndNeverOverwritten(t *testing.T) {
	dir := create(t, keystore.Options{})
	folder := add(t, dir, keystore.Participant{Name: "a"})
	keys := []string{filepath.Join(dir, "private", "ca.key.pem"), filepath.Join(folder, "key.pem")}
	before := [][]byte{read(t, keys[0]), read(t, keys[1])}
	if err := keystore.Create(dir, keystore.Options{}); !errors.Is(err, fs.ErrExist) {
		t.Errorf("a second Create: %v", err)
	}
	if _, err := keystore.Add(dir, keystore.Participant{Name: "a"}); !errors.Is(err, fs.ErrExist) {
		t.Errorf("a second Add: %v", err)
	}
	for i, path := range keys {
		if !bytes.Equal(read(t, path), before[i]) {
			t.Errorf("%s changed", path)
		}
		if info, _ := os.Stat(path); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
	}
	if _, err := security.Load(folder); err != nil {
		t.Error(err)
	}
}

func TestRevocationsAddUp(t *testing.T) {
	dir := create(t, keystore.Options{})
	folders := map[string]string{}
	for _, name := range []string{"a", "b", "c"} {
		folders[name] = add(t, dir, keystore.Participant{Name: name})
	}
	if err := errors.Join(keystore.Revoke(dir, "a"), keystore.Revoke(dir, "b")); err != nil {
		t.Fatal(err)
	}
	folders["d"] = add(t, dir, keystore.Participant{Name: "d"})
	for name, folder := range folders {
		_, err := security.Load(folder)
		if revoked := err != nil && strings.Contains(err.Error(), "revoked"); revoked != (name < "c") || !revoked && err != nil {
			t.Errorf("%s: %v", name, err)
		}
		if !bytes.Equal(read(t, folder, "crl.pem"), read(t, dir, "public", "crl.pem")) {
			t.Errorf("%s has an old list", name)
		}
	}
}

func TestBadRequests(t *testing.T) {
	dir := create(t, keystore.Options{})
	for want, p := range map[string]keystore.Participant{
		`name ""`:          {},
		"64 letters":       {Name: strings.Repeat("a", 65)},
		`name "../up"`:     {Name: "../up"},
		`name "a,O=other"`: {Name: "a,O=other"},
		`expression "["`:   {Name: "a", Publish: []string{"["}},
		"no name":          {Name: "a", Subscribe: []string{""}},
		"domain 231":       {Name: "a", Domains: []int{231}},
		"ValidFor":         {Name: "a", ValidFor: -1},
	} {
		if _, err := keystore.Add(dir, p); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if _, err := keystore.Add(t.TempDir(), keystore.Participant{Name: "a"}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("Add with no authority: %v", err)
	}
	if err := keystore.Create(t.TempDir(), keystore.Options{Governance: []byte("<dds/>")}); err == nil {
		t.Error("Create took governance with no rules")
	}
}
