// Package security is DDS-Security: authentication by certificate, access control by signed
// documents, and AES-GCM on the wire.
//
// Load a participant's folder, which `zdds keys`, package keystore or SROS 2 has made,
// and put the result in dds.Config.Security. A program that does not import this package
// links none of it.
package security

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/zdds-go/zdds/runtime/security/internal/access"
	"github.com/zdds-go/zdds/runtime/security/internal/manager"
	"github.com/zdds-go/zdds/runtime/security/internal/pki"
	"github.com/zdds-go/zdds/runtime/security/internal/smime"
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

const (
	maxFileSize = 16 << 20
	// maxCredentialsSize limits what a participant presents in a handshake: its certificates and permissions.
	maxCredentialsSize = 240 << 10
)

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

// Plugin is a value for dds.Config.Security. Any number of participants may share one.
type Plugin struct {
	dir    string
	aes128 bool

	credentials manager.Credentials
	governance  *access.Governance
}

// Load reads a folder in the layout of an SROS 2 enclave. An error names the file and the cause.
func Load(dir string) (*Plugin, error) {
	var files Files
	fields := files.ByName()
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		path := filepath.Join(dir, name)
		// A dangling link is a list that has gone missing, not one that was never there.
		if _, err := os.Lstat(path); name == RevocationListFile && errors.Is(err, fs.ErrNotExist) {
			continue
		}
		var err error
		*fields[name], err = readFile(path)
		if err != nil {
			return nil, fmt.Errorf("security: %w", err)
		}
	}
	return newPlugin(dir, files)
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

// New is like Load, for files that are already in memory.
func New(files Files) (*Plugin, error) { return newPlugin("", files) }

// WithAES128 returns a plugin that sends with 128-bit keys instead of 256-bit ones.
// Either accepts both.
func (p *Plugin) WithAES128() *Plugin {
	short := *p
	short.aes128 = true
	return &short
}

func newPlugin(dir string, files Files) (*Plugin, error) {
	p := &Plugin{dir: dir, credentials: manager.Credentials{Permissions: smime.Canonical(files.Permissions)}}
	if len(files.Certificate)+len(p.credentials.Permissions) > maxCredentialsSize {
		return nil, p.fault(PermissionsFile, fmt.Errorf("with %s, larger than %d KiB", CertificateFile, maxCredentialsSize>>10))
	}
	now := time.Now()
	if err := p.readIdentity(files, now); err != nil {
		return nil, err
	}
	if err := p.readGovernance(files, now); err != nil {
		return nil, err
	}
	if _, err := p.ownRights(now); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Plugin) fault(file string, cause error) error {
	return fmt.Errorf("security: %s: %w", filepath.Join(p.dir, file), cause)
}

func (p *Plugin) readIdentity(files Files, now time.Time) error {
	c := &p.credentials
	roots, err := pki.ParseCertificates(files.IdentityCA)
	if err != nil {
		return p.fault(IdentityCAFile, err)
	}
	c.Authority = pki.NewAuthority(roots)
	c.Identity.Chain, err = pki.ParseCertificates(files.Certificate)
	if err != nil {
		return p.fault(CertificateFile, err)
	}
	c.Identity.Key, err = pki.ParsePrivateKey(files.PrivateKey, c.Identity.Chain[0])
	if err != nil {
		return p.fault(PrivateKeyFile, err)
	}
	if files.RevocationList == nil {
		return nil
	}
	lists, err := pki.ParseRevocationLists(files.RevocationList)
	for _, list := range lists {
		err = errors.Join(err, c.Authority.Revoke(list, c.Identity.Chain[1:], now))
	}
	if err != nil {
		return p.fault(RevocationListFile, err)
	}
	return nil
}

func (p *Plugin) readGovernance(files Files, now time.Time) (err error) {
	c := &p.credentials
	c.PermissionsCAs, err = pki.ParseCertificates(files.PermissionsCA)
	if err != nil {
		return p.fault(PermissionsCAFile, err)
	}
	text, _, err := smime.Verify(files.Governance, c.PermissionsCAs, now)
	if err == nil {
		p.governance, err = access.ParseGovernance(text)
	}
	if err != nil {
		return p.fault(GovernanceFile, err)
	}
	return nil
}
