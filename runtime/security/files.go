package security

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// The names of the files in a participant's folder.
const (
	IdentityCAFile     = "identity_ca.cert.pem"
	CertificateFile    = "cert.pem"
	PrivateKeyFile     = "key.pem"
	PermissionsCAFile  = "permissions_ca.cert.pem"
	GovernanceFile     = "governance.p7s"
	PermissionsFile    = "permissions.p7s"
	RevocationListFile = "crl.pem"
)

// fileNames is the order in which files are read, and so in which faults are found.
var fileNames = []string{CertificateFile, PrivateKeyFile, IdentityCAFile, PermissionsCAFile, GovernanceFile, PermissionsFile, RevocationListFile}

// Files are the contents of a participant's folder.
type Files struct {
	// IdentityCA holds the PEM certificates of the authorities that vouch for participants.
	IdentityCA []byte
	// Certificate is the participant's own, in PEM, followed by any intermediates.
	Certificate []byte
	// PrivateKey is P-256 or RSA, in PEM, with no password.
	PrivateKey []byte
	// PermissionsCA holds the PEM certificates whose keys may sign the two documents.
	PermissionsCA []byte
	// Governance says what is protected and how. It is signed XML, in S/MIME.
	Governance []byte
	// Permissions says what the participant may do. It is signed XML, in S/MIME.
	Permissions []byte
	// RevocationList is optional. It holds PEM lists of certificates to refuse.
	// A list that is in one of the other PEM files counts too.
	RevocationList []byte
}

// ByName returns the fields of f by the names of their files.
func (f *Files) ByName() map[string]*[]byte {
	return map[string]*[]byte{
		IdentityCAFile: &f.IdentityCA, CertificateFile: &f.Certificate, PrivateKeyFile: &f.PrivateKey,
		PermissionsCAFile: &f.PermissionsCA, GovernanceFile: &f.Governance, PermissionsFile: &f.Permissions,
		RevocationListFile: &f.RevocationList,
	}
}

// folder is the path of a participant's files, or empty if they came from memory.
type folder string

func (dir folder) path(file string) string { return filepath.Join(string(dir), file) }

func (dir folder) fault(file string, cause error) error {
	return fmt.Errorf("security: %s: %w", dir.path(file), cause)
}

// read returns the files that it can read, and the first error.
func (dir folder) read() (files Files, first error) {
	fields := files.ByName()
	for _, name := range fileNames {
		// A dangling link is a list that has gone missing, not one that was never there.
		if _, err := os.Lstat(dir.path(name)); name == RevocationListFile && errors.Is(err, fs.ErrNotExist) {
			continue
		}
		contents, err := readFile(dir.path(name))
		if err != nil && first == nil {
			first = fmt.Errorf("security: %w", err)
		}
		*fields[name] = contents
	}
	return files, first
}

func readFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	b, err := io.ReadAll(io.LimitReader(f, maxFileSize+1))
	if len(b) > maxFileSize {
		return nil, fmt.Errorf("%s: larger than %d MiB", path, maxFileSize>>20)
	}
	return b, err
}

// stamps tell whether a folder has changed, without reading it. A missing file's is nil.
type stamps []fs.FileInfo

func (dir folder) stamps() (s stamps) {
	for _, name := range fileNames {
		info, _ := os.Stat(dir.path(name)) // reading it says what is wrong
		s = append(s, info)
	}
	return s
}

func (s stamps) equal(other stamps) bool {
	return slices.EqualFunc(s, other, func(a, b fs.FileInfo) bool {
		if a == nil || b == nil {
			return a == b
		}
		return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
	})
}
