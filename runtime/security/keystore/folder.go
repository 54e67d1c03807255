package keystore

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/zdds-go/zdds/runtime/security"
	"github.com/zdds-go/zdds/runtime/security/internal/pki"
)

// The layout of a keystore.
const (
	caKeyPath         = "private/ca.key.pem"
	caCertificatePath = "public/ca.cert.pem"
	revokedPath       = "public/" + security.RevocationListFile
	enclaves          = "enclaves"
	governancePath    = enclaves + "/" + security.GovernanceFile
)

// Create makes a new authority in dir. It fails if dir holds one already.
func Create(dir string, o Options) error {
	a, err := NewAuthority(o)
	if err != nil {
		return err
	}
	key, err := encodeKey(a.key)
	if err != nil {
		return err
	}
	return writeWithKey(dir, caKeyPath, key, map[string][]byte{
		caCertificatePath:            pki.EncodeCertificates(a.certificate),
		governancePath:               a.governance,
		enclaves + "/governance.xml": o.governance(),
	})
}

// Open reads the authority in dir.
func Open(dir string) (*Authority, error) {
	certificate, certificateErr := os.ReadFile(filepath.Join(dir, caCertificatePath))
	key, keyErr := os.ReadFile(filepath.Join(dir, caKeyPath))
	governance, governanceErr := os.ReadFile(filepath.Join(dir, governancePath))
	revoked, revokedErr := os.ReadFile(filepath.Join(dir, revokedPath))
	if errors.Is(revokedErr, fs.ErrNotExist) {
		revokedErr = nil
	}
	if err := cmp.Or(certificateErr, keyErr, governanceErr, revokedErr); err != nil {
		return nil, fmt.Errorf("keystore: %w", err)
	}
	chain, err := pki.ParseCertificates(certificate)
	if err != nil {
		return nil, fmt.Errorf("keystore: %s: %w", filepath.Join(dir, caCertificatePath), err)
	}
	signer, err := pki.ParsePrivateKey(key, chain[0])
	if err != nil {
		return nil, fmt.Errorf("keystore: %s: %w", filepath.Join(dir, caKeyPath), err)
	}
	return &Authority{certificate: chain[0], key: signer, governance: governance, revoked: revoked}, nil
}

// Add makes a participant in the keystore dir, and returns its folder, for security.Load.
// It fails if that holds a key already. The folder has no links, so it can be copied anywhere.
func Add(dir string, p Participant) (folder string, err error) {
	a, err := Open(dir)
	if err != nil {
		return "", err
	}
	files, permissions, err := a.issue(p)
	if err != nil {
		return "", err
	}
	public := map[string][]byte{"permissions.xml": permissions}
	for name, contents := range files.ByName() {
		if *contents != nil && name != security.PrivateKeyFile {
			public[name] = *contents
		}
	}
	folder = filepath.Join(dir, enclaves, p.Name)
	return folder, writeWithKey(folder, security.PrivateKeyFile, files.PrivateKey, public)
}

// Revoke revokes the certificate of a participant in the keystore dir, and puts the new
// list in every participant's folder there. Each reads it when it next starts.
func Revoke(dir, name string) error {
	if err := checkName(name); err != nil {
		return fmt.Errorf("keystore: %w", err)
	}
	a, err := Open(dir)
	if err != nil {
		return err
	}
	certificate, err := os.ReadFile(filepath.Join(dir, enclaves, name, security.CertificateFile))
	if err != nil {
		return fmt.Errorf("keystore: %w", err)
	}
	list, err := a.Revoke(certificate)
	if err != nil {
		return err
	}
	if err := writePublic(filepath.Join(dir, revokedPath), list); err != nil {
		return err
	}
	return filepath.WalkDir(filepath.Join(dir, enclaves), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() != security.CertificateFile {
			return err
		}
		return writePublic(filepath.Join(filepath.Dir(path), security.RevocationListFile), list)
	})
}

// writeWithKey writes the key first, so that nothing that belongs with an older one is touched.
func writeWithKey(dir, keyName string, key []byte, public map[string][]byte) error {
	path := filepath.Join(dir, keyName)
	if err := writeKey(path, key); errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("keystore: a private key is never overwritten: %w", err)
	} else if err != nil {
		return fmt.Errorf("keystore: %w", err)
	}
	for name, contents := range public {
		if err := writePublic(filepath.Join(dir, name), contents); err != nil {
			return errors.Join(err, os.Remove(path))
		}
	}
	return nil
}

func writeKey(path string, key []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(key)
	err = errors.Join(err, f.Close())
	if err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

func writePublic(path string, contents []byte) error {
	err := os.MkdirAll(filepath.Dir(path), 0o755)
	if err == nil {
		err = os.WriteFile(path, contents, 0o644)
	}
	if err != nil {
		return fmt.Errorf("keystore: %w", err)
	}
	return nil
}
