package keystore_test

import (
	"bytes"
	"crypto/x509"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/security"
	"github.com/zdds-go/zdds/runtime/security/internal/pki"
	"github.com/zdds-go/zdds/runtime/security/keystore"
)

func filesIn(folder string) (files security.Files) {
	for name, contents := range files.ByName() {
		*contents, _ = os.ReadFile(filepath.Join(folder, name))
	}
	return files
}

// refused checks that files fail with the keystore's latest list.
func refused(t *testing.T, dir string, files security.Files, want string) {
	t.Helper()
	files.RevocationList, _ = os.ReadFile(filepath.Join(dir, "public", "crl.pem"))
	if _, err := security.New(files); !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func moveAway(t *testing.T, folder string) string {
	away := filepath.Join(t.TempDir(), "away")
	kit.Check(t, os.Rename(folder, away))
	return away
}

// canSign reports whether a participant's certificate is an S/MIME signer under its permissions CA.
func canSign(files security.Files) bool {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(files.PermissionsCA)
	_, err := kit.Must(pki.ParseCertificates(files.Certificate))[0].Verify(x509.VerifyOptions{Roots: roots, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageEmailProtection}})
	return err == nil
}

func TestANewKeystoreIsSROS2sAndHasTwoCAs(t *testing.T) {
	dir := create(t, keystore.Options{})
	files := filesIn(add(t, dir, keystore.Participant{Name: "/node"}))
	for _, role := range []string{"identity_ca", "permissions_ca"} {
		certificate := kit.Must(pki.ParseCertificates(read(t, dir, "public", role+".cert.pem")))[0]
		kit.Must(pki.ParsePrivateKey(read(t, dir, "private", role+".key.pem"), certificate))
	}
	// `ros2 security create_permission` names the subject so.
	if subject := kit.Must(pki.ParseCertificates(files.Certificate))[0].Subject.String(); subject != "CN=/node" {
		t.Errorf("the subject is %s", subject)
	}
	if bytes.Equal(files.IdentityCA, files.PermissionsCA) || canSign(files) || len(kit.Must(keystore.Upgrade(dir))) != 0 {
		t.Error("one CA has both roles")
	}
}

func TestRevokeCoversEveryCertificateOfAName(t *testing.T) {
	dir, laptop := create(t, keystore.Options{}), keystore.Participant{Name: "laptop"}
	issued := []security.Files{filesIn(moveAway(t, add(t, dir, laptop))), kit.Must(kit.Must(keystore.Open(dir)).Issue(laptop))}
	issued = append(issued, filesIn(add(t, dir, keystore.Participant{Name: "/laptop"})))
	issued = append(issued, filesIn(kit.Must(keystore.Renew(dir, "laptop", 0))))
	kit.Check(t, os.RemoveAll(filepath.Join(dir, "enclaves", "laptop")))
	kit.Check(t, keystore.Revoke(dir, "laptop"))
	for _, files := range issued {
		refused(t, dir, files, "revoked")
	}
	if _, err := keystore.Renew(dir, "laptop", 0); !strings.Contains(fmt.Sprint(err), "is revoked") {
		t.Errorf("Renew: %v", err)
	}
	if err := keystore.Revoke(dir, "lapdog"); !strings.Contains(fmt.Sprint(err), "no record") {
		t.Errorf("Revoke of an unknown name: %v", err)
	}
}

func TestOldPermissionsDoNotFitNewRights(t *testing.T) {
	wide, narrow := keystore.Participant{Name: "a", Publish: []string{"*"}}, keystore.Participant{Name: "a", Subscribe: []string{"Status"}}
	for name, change := range map[string]func(dir, folder string) string{
		"SetRights": func(dir, _ string) string { return kit.Must(keystore.SetRights(dir, narrow)) },
		"Revoke and Add": func(dir, folder string) string {
			kit.Check(t, keystore.Revoke(dir, "a"))
			kit.Check(t, os.RemoveAll(folder))
			return add(t, dir, narrow)
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := create(t, keystore.Options{})
			folder := add(t, dir, wide)
			old := filesIn(folder)
			files := filesIn(change(dir, folder))
			kit.Must(security.New(files))
			refused(t, dir, old, "revoked")
			files.Permissions = old.Permissions
			refused(t, dir, files, `there are grants for ["CN=a"]`)
		})
	}
}

func TestRenewKeepsTheKeyAndTheRightsOfAFolderThatHasGone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := create(t, keystore.Options{})
		away := moveAway(t, add(t, dir, keystore.Participant{Name: "a", Publish: []string{"x&y"}, ValidFor: 48 * time.Hour}))
		time.Sleep(72 * time.Hour)
		folder := kit.Must(keystore.Renew(dir, "a", 0))
		files := filesIn(folder)
		if files.PrivateKey != nil || !bytes.Contains(read(t, folder, "permissions.xml"), []byte("<topic>x&amp;y</topic>")) {
			t.Errorf("renewed as %s", read(t, folder, "permissions.xml"))
		}
		files.PrivateKey = filesIn(away).PrivateKey
		kit.Must(security.New(files))
		if m := kit.Must(keystore.Open(dir)).Members(); len(m) != 1 || time.Until(m[0].Expiry) != 48*time.Hour {
			t.Errorf("members: %v", m)
		}
	})
}

func TestRenewKeepsPermissionsThatWereSignedByHand(t *testing.T) {
	dir := create(t, keystore.Options{})
	folder := add(t, dir, keystore.Participant{Name: "a", Publish: []string{"*"}})
	const denial = "<deny_rule><domains><id>0</id></domains><publish><topics><topic>Brakes</topic></topics></publish></deny_rule>"
	edited := strings.Replace(string(read(t, folder, "permissions.xml")), "<allow_rule>", denial+"<allow_rule>", 1)
	kit.Check(t, os.WriteFile(filepath.Join(folder, security.PermissionsFile), kit.Must(kit.Must(keystore.Open(dir)).Sign([]byte(edited))), 0o644))
	kit.Must(security.Load(kit.Must(keystore.Renew(dir, "a", time.Hour))))
	if !bytes.Contains(read(t, folder, security.PermissionsFile), []byte(denial)) {
		t.Errorf("renewed as %s", read(t, folder, "permissions.xml"))
	}
}

func TestSetGovernanceReachesEveryFolder(t *testing.T) {
	dir := create(t, keystore.Options{})
	before := add(t, dir, keystore.Participant{Name: "a"})
	if keystore.SetGovernance(dir, []byte("<dds/>")) == nil {
		t.Error("it signs governance with no rules")
	}
	open := bytes.Replace(read(t, "governance.xml"), []byte("participants>false"), []byte("participants>true"), 1)
	if err := keystore.SetGovernance(dir, open); !strings.Contains(fmt.Sprint(err), "needs rtps_protection_kind NONE") {
		t.Errorf("governance under which nobody can start: %v", err)
	}
	kit.Check(t, keystore.SetGovernance(dir, bytes.Replace(read(t, "governance.xml"), []byte(">SIGN<"), []byte(">NONE<"), 1)))
	for _, folder := range []string{before, add(t, dir, keystore.Participant{Name: "b"})} {
		kit.Must(security.Load(folder))
		if !bytes.Contains(read(t, folder, security.GovernanceFile), []byte(">NONE<")) {
			t.Errorf("%s has the old one", folder)
		}
	}
}

func TestChangesAtTheSameTimeAreAllRecorded(t *testing.T) {
	dir := create(t, keystore.Options{})
	var all sync.WaitGroup
	for i := range 6 {
		all.Go(func() {
			kit.Check(t, os.RemoveAll(kit.Must(keystore.Add(dir, keystore.Participant{Name: strconv.Itoa(i)}))+"/key.pem"))
			kit.Check(t, keystore.Revoke(dir, strconv.Itoa(i)))
		})
	}
	all.Wait()
	if m := kit.Must(keystore.Open(dir)).Members(); len(m) != 6 || slices.ContainsFunc(m, func(m keystore.Member) bool { return !m.Revoked }) {
		t.Errorf("members: %v", m)
	}
}

const firstRecord = `{
  "version": %d,
  "incomplete": true,
  "certificates": [{
    "name": "a",
    "certificate": %q,
    "subject": "CN=a",
    "rules": "<allow_rule><domains><id>7</id></domains></allow_rule><default>DENY</default>"
  }]
}`

func TestTheFirstVersionOfTheRecordOpens(t *testing.T) {
	dir := create(t, keystore.Options{})
	files := filesIn(moveAway(t, add(t, dir, keystore.Participant{Name: "a"})))
	write := func(version int) {
		kit.Check(t, os.WriteFile(filepath.Join(dir, "private", "issued.json"), fmt.Appendf(nil, firstRecord, version, files.Certificate), 0o644))
	}
	write(1)
	if text := read(t, kit.Must(keystore.Renew(dir, "a", 0)), "permissions.xml"); !bytes.Contains(text, []byte("<id>7</id>")) {
		t.Errorf("renewed as %s", text)
	}
	write(2)
	if _, err := keystore.Open(dir); !strings.Contains(fmt.Sprint(err), "needs a later zdds") {
		t.Errorf("a later version: %v", err)
	}
}

func TestRevokingACertificateCoversItsRenewals(t *testing.T) {
	dir := create(t, keystore.Options{})
	first := filesIn(add(t, dir, keystore.Participant{Name: "a"}))
	second, third := filesIn(kit.Must(keystore.Renew(dir, "a", 0))), filesIn(kit.Must(keystore.Renew(dir, "a", 0)))
	other := add(t, dir, keystore.Participant{Name: "b"})
	kit.Must(kit.Must(keystore.Open(dir)).Revoke(second.Certificate))
	for _, files := range []security.Files{first, second, third} {
		refused(t, dir, files, "revoked")
	}
	kit.Must(security.Load(other))
}

func TestAFolderThatWasSetAsideIsNotTheOneRenewed(t *testing.T) {
	dir := create(t, keystore.Options{})
	folder := add(t, dir, keystore.Participant{Name: "a", Publish: []string{"*"}})
	old := filesIn(folder)
	kit.Check(t, os.Rename(folder, folder+".old"))
	add(t, dir, keystore.Participant{Name: "a", Subscribe: []string{"Status"}})
	kit.Check(t, os.Remove(filepath.Join(dir, "private", "issued.json"))) // other programs keep none
	kit.Must(security.Load(kit.Must(keystore.Renew(dir, "a", 0))))
	kit.Check(t, keystore.Revoke(dir, "a"))
	refused(t, dir, old, "revoked")
}

func TestRenewDoesNotMakeTemporaryRightsLast(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := create(t, keystore.Options{})
		folder := add(t, dir, keystore.Participant{Name: "a", Subscribe: []string{"Status"}})
		const forADay = `<grant name="repair"><subject_name>CN=a</subject_name><validity><not_before>2000-01-01T00:00:00</not_before>
			<not_after>2000-01-02T00:00:00</not_after></validity><default>ALLOW</default></grant>`
		edited := strings.Replace(string(read(t, folder, "permissions.xml")), "<grant", forADay+"<grant", 1)
		kit.Check(t, os.WriteFile(filepath.Join(folder, security.PermissionsFile), kit.Must(kit.Must(keystore.Open(dir)).Sign([]byte(edited))), 0o644))
		if _, err := keystore.Renew(dir, "a", 0); !strings.Contains(fmt.Sprint(err), "grants that differ") {
			t.Errorf("during the first grant: %v", err)
		}
		time.Sleep(25 * time.Hour)
		if text := read(t, kit.Must(keystore.Renew(dir, "a", 0)), "permissions.xml"); bytes.Contains(text, []byte("ALLOW")) {
			t.Errorf("renewed as %s", text)
		}
	})
}

func TestNothingThatAFolderRevokesIsLetBackIn(t *testing.T) {
	for _, file := range []string{security.RevocationListFile, security.IdentityCAFile} {
		dir := create(t, keystore.Options{})
		folder, gone := add(t, dir, keystore.Participant{Name: "a"}), filesIn(moveAway(t, add(t, dir, keystore.Participant{Name: "gone"})))
		add(t, dir, keystore.Participant{Name: "b"})
		kit.Check(t, keystore.Revoke(dir, "gone"))
		// As when it is made with OpenSSL, the list is only in one folder.
		list := read(t, dir, "public", "crl.pem")
		for _, holder := range []string{"public", "enclaves/a", "enclaves/b"} {
			kit.Check(t, os.Remove(filepath.Join(dir, holder, "crl.pem")))
		}
		kit.Check(t, os.WriteFile(filepath.Join(folder, file), slices.Concat(gone.IdentityCA, list), 0o644))

		kit.Check(t, keystore.Revoke(dir, "b"))
		refused(t, dir, gone, "revoked")
	}
}

func TestAFolderKeepsAnotherAuthorityAndItsList(t *testing.T) {
	dir, partner := create(t, keystore.Options{}), kit.Must(keystore.NewAuthority(keystore.Options{}))
	folder, theirs := add(t, dir, keystore.Participant{Name: "a"}), kit.Must(partner.Issue(keystore.Participant{Name: "theirs"}))
	add(t, dir, keystore.Participant{Name: "b"})
	additions := map[string][]byte{
		security.IdentityCAFile: theirs.IdentityCA, security.PermissionsCAFile: theirs.PermissionsCA,
		security.RevocationListFile: kit.Must(partner.Revoke(theirs.Certificate)),
	}
	files := filesIn(folder)
	for name, added := range additions {
		kit.Check(t, os.WriteFile(filepath.Join(folder, name), slices.Concat(*files.ByName()[name], added), 0o644))
	}
	kit.Check(t, keystore.Revoke(dir, "b"))
	kit.Must(security.Load(kit.Must(keystore.Renew(dir, "a", 0))))
	for name, added := range additions {
		if n := bytes.Count(read(t, folder, name), added); n != 1 {
			t.Errorf("%s has the addition %d times", name, n)
		}
	}
}

func TestCreateSparesAKeystoreWhoseKeysAreAway(t *testing.T) {
	for _, away := range []string{"private", "private/*.pem enclaves/a"} {
		dir := create(t, keystore.Options{})
		files := filesIn(add(t, dir, keystore.Participant{Name: "a"}))
		for pattern := range strings.FieldsSeq(away) {
			for _, path := range kit.Must(filepath.Glob(filepath.Join(dir, pattern))) {
				moveAway(t, path)
			}
		}
		if keystore.Create(dir, keystore.Options{}) == nil || !bytes.Equal(read(t, dir, "public", "identity_ca.cert.pem"), files.IdentityCA) {
			t.Errorf("without %s, it is overwritten", away)
		}
	}
}
