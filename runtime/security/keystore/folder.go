package keystore

import (
	"bytes"
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/zdds-go/zdds/runtime/security"
	"github.com/zdds-go/zdds/runtime/security/internal/pki"
)

// The layout of a keystore. The revocation list, the record and the lock are additions to SROS 2's.
const (
	enclaves          = "enclaves"
	governancePath    = enclaves + "/" + security.GovernanceFile
	governanceXMLPath = enclaves + "/governance.xml"
	revokedPath       = "public/" + security.RevocationListFile
	recordPath        = "private/issued.json"
	lockPath          = "private/lock"
	permissionsXML    = "permissions.xml"
)

// caFiles names the certificate and the key of a CA.
type caFiles string

const (
	identityCA    caFiles = "identity_ca"
	permissionsCA caFiles = "permissions_ca"
	// firstCA is what the other two are made from, in a keystore that lacks them.
	firstCA caFiles = "ca"
)

func (f caFiles) certificate() string { return "public/" + string(f) + ".cert.pem" }
func (f caFiles) key() string         { return "private/" + string(f) + ".key.pem" }

func (a *Authority) path(parts ...string) string {
	return filepath.Join(a.dir, filepath.Join(parts...))
}

// Create makes a new authority in dir. It fails if dir holds one already.
func Create(dir string, o Options) (err error) {
	a, err := NewAuthority(o)
	if err != nil {
		return err
	}
	defer addPrefix(&err)
	a.dir = cmp.Or(dir, ".")
	if err := os.MkdirAll(filepath.Dir(a.path(lockPath)), 0o755); err != nil {
		return err
	}
	unlock, err := lock(a.path(lockPath))
	if err != nil {
		return err
	}
	defer unlock()
	for _, f := range []caFiles{firstCA, identityCA, permissionsCA} {
		if err := refuseKey(a.path(f.key())); err != nil {
			return err
		}
	}
	// Its keys may have been put away for safety.
	earlier := &Authority{dir: a.dir}
	if _, err := earlier.readRecord(); err != nil {
		return err
	}
	if folders, _ := earlier.folders(); len(folders)+len(earlier.record.Entries) > 0 {
		return fmt.Errorf("%s has participants already: %w", a.dir, fs.ErrExist)
	}
	// The keys come last, so that a failure before them can be tried again.
	if err := errors.Join(a.saveRecord(), a.writeGovernance(o.governance())); err != nil {
		return err
	}
	return errors.Join(a.writeCA(permissionsCA, a.permissions), a.writeCA(identityCA, a.identity), a.writeCA(firstCA, a.identity))
}

func refuseKey(path string) error {
	if exists(path) {
		return fmt.Errorf("a private key is never overwritten: %s: %w", path, fs.ErrExist)
	}
	return nil
}

// Open reads the authority in dir. What it issues and revokes is recorded there.
func Open(dir string) (_ *Authority, err error) {
	defer addPrefix(&err)
	a := &Authority{dir: cmp.Or(dir, ".")}
	if err := a.read(); err != nil {
		return nil, err
	}
	return a, nil
}

func (a *Authority) read() (err error) {
	a.identity, err = a.readCA(identityCA)
	if err != nil {
		return err
	}
	a.permissions, err = a.readCA(permissionsCA)
	if err != nil {
		return err
	}
	a.governance, err = os.ReadFile(a.path(governancePath))
	if err != nil {
		return err
	}
	if exists(a.path(revokedPath)) {
		list, err := os.ReadFile(a.path(revokedPath))
		if err != nil {
			return err
		}
		a.revoked, err = parseRevocations(list, a.identity.certificate)
		if err != nil {
			return fmt.Errorf("%s: %w", a.path(revokedPath), err)
		}
	}
	found, err := a.readRecord()
	if err != nil {
		return err
	}
	if !found {
		// SROS 2 keeps its folders. Those of an older zdds were meant to be carried off.
		a.record.Incomplete = !exists(a.path(identityCA.key())) || a.revoked.pem != nil
	}
	if err := a.adoptFolders(); err != nil {
		return err
	}
	return a.adoptLists()
}

func (a *Authority) readCA(f caFiles) (ca, error) {
	if !exists(a.path(f.key())) && exists(a.path(firstCA.key())) {
		only, err := a.readCAFiles(firstCA)
		// If it has a certificate of its own, its key has been put away, and no other will do.
		if text, missing := os.ReadFile(a.path(f.certificate())); err != nil || missing != nil || bytes.Equal(text, only.pem()) {
			return only, err
		}
	}
	return a.readCAFiles(f)
}

func (a *Authority) readCAFiles(f caFiles) (ca, error) {
	certificate, certificateErr := os.ReadFile(a.path(f.certificate()))
	key, keyErr := os.ReadFile(a.path(f.key()))
	if err := cmp.Or(certificateErr, keyErr); err != nil {
		return ca{}, err
	}
	chain, err := pki.ParseCAs(certificate)
	if err != nil {
		return ca{}, fmt.Errorf("%s: %w", a.path(f.certificate()), err)
	}
	signer, err := pki.ParsePrivateKey(key, chain[0])
	if err != nil {
		return ca{}, fmt.Errorf("%s: %w", a.path(f.key()), err)
	}
	return ca{chain[0], signer}, nil
}

func (a *Authority) writeCA(f caFiles, c ca) error {
	key, err := encodeKey(c.key)
	if err != nil {
		return err
	}
	if err := writeFile(a.path(f.certificate()), c.pem(), publicMode); err != nil {
		return err
	}
	return writeFile(a.path(f.key()), key, privateMode)
}

func (a *Authority) writeGovernance(xml []byte) error {
	return errors.Join(writeFile(a.path(governanceXMLPath), xml, publicMode), writeFile(a.path(governancePath), a.governance, publicMode))
}

// change calls f. For an authority in a folder, it holds the lock meanwhile, and first reads
// the folder again and gives it whatever of the layout it lacks.
func (a *Authority) change(f func() error) (err error) {
	defer addPrefix(&err)
	if a.dir == "" {
		return f()
	}
	unlock, err := lock(a.path(lockPath))
	if err != nil {
		return err
	}
	defer unlock()
	if err := a.read(); err != nil {
		return err
	}
	if err := a.saveRecord(); err != nil {
		return err
	}
	if err := a.saveList(); err != nil {
		return err
	}
	for files, c := range map[caFiles]ca{identityCA: a.identity, permissionsCA: a.permissions} {
		if exists(a.path(files.key())) {
			continue
		}
		if err := a.writeCA(files, c); err != nil {
			return err
		}
	}
	return f()
}

// changeFolder is change, for the authority in dir.
func changeFolder(dir string, f func(*Authority) error) error {
	a := &Authority{dir: cmp.Or(dir, ".")}
	return a.change(func() error { return f(a) })
}

// folders lists the participants' folders, as paths below enclaves.
func (a *Authority) folders() (list []string, err error) {
	err = fs.WalkDir(os.DirFS(a.path(enclaves)), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == security.CertificateFile && !entry.IsDir() {
			list = append(list, filepath.ToSlash(filepath.Dir(path)))
		}
		return err
	})
	return list, err
}

// distribute puts files in every participant's folder.
func (a *Authority) distribute(files security.Files) error {
	folders, err := a.folders()
	for _, folder := range folders {
		err = errors.Join(err, a.writeFolder(a.path(enclaves, folder), files, nil))
	}
	return err
}

// writeFolder writes those of the files that are set. It keeps the CAs and the lists that the folder
// has besides the authority's.
func (a *Authority) writeFolder(folder string, files security.Files, permissions []byte) error {
	identityCAs := certificatesIn(filepath.Join(folder, security.IdentityCAFile))
	if slices.ContainsFunc(identityCAs, a.identity.certificate.Equal) {
		files.IdentityCA = nil
		if files.RevocationList != nil {
			others := slices.DeleteFunc(identityCAs, a.identity.certificate.Equal)
			present, _ := os.ReadFile(filepath.Join(folder, security.RevocationListFile)) // it is optional
			files.RevocationList = slices.Concat(files.RevocationList, signedBy(others, present))
		}
	}
	if slices.ContainsFunc(certificatesIn(filepath.Join(folder, security.PermissionsCAFile)), a.permissions.certificate.Equal) {
		files.PermissionsCA = nil
	}
	all := files.ByName()
	all[permissionsXML] = &permissions
	for name, contents := range all {
		mode := publicMode
		if name == security.PrivateKeyFile {
			mode = privateMode
		}
		if *contents == nil {
			continue
		}
		if err := writeFile(filepath.Join(folder, name), *contents, mode); err != nil {
			return err
		}
	}
	return nil
}

// certificatesIn returns none for a file that is missing or damaged.
func certificatesIn(path string) []*x509.Certificate {
	text, _ := os.ReadFile(path)
	found, _ := pki.ParseCertificates(text)
	return found
}
