package keystore

import (
	"bytes"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/zdds-go/zdds/runtime/security"
	"github.com/zdds-go/zdds/runtime/security/internal/smime"
)

func (a *Authority) hasOneCA() bool {
	return bytes.Equal(a.identity.certificate.RawSubjectPublicKeyInfo, a.permissions.certificate.RawSubjectPublicKeyInfo)
}

// maySignMail reports whether OpenSSL takes c for an S/MIME signer.
func maySignMail(c *x509.Certificate) bool {
	anyUse := len(c.ExtKeyUsage)+len(c.UnknownExtKeyUsage) == 0
	return time.Now().Before(c.NotAfter) && (anyUse || slices.Contains(c.ExtKeyUsage, x509.ExtKeyUsageEmailProtection))
}

// Upgrade gives a permissions CA of its own to a keystore in which one CA has both roles, as in
// SROS 2's, so that no participant's key can sign permissions. Keys, certificates and rights stay.
//
// Every document is signed again, and participants with the old ones cannot talk to those with
// the new. It returns the names that need the new files from their folders: none, if the keystore
// had two CAs already.
func Upgrade(dir string) (names []string, err error) {
	err = changeFolder(dir, func(a *Authority) error {
		if !a.hasOneCA() {
			return nil
		}
		old := a.permissions
		governance, err := signedText(a.path(governancePath), old)
		if err != nil {
			return err
		}
		a.permissions, err = newCA("permissions", old.usesRSA(), old.certificate.NotAfter)
		if err != nil {
			return err
		}
		if err := a.setGovernance(governance); err != nil {
			return err
		}
		// Everything is signed before anything is written, so that a refusal changes nothing.
		folders, err := a.signAgain(old)
		if err != nil {
			return err
		}
		if err := errors.Join(a.writeCA(permissionsCA, a.permissions), writeFile(a.path(governancePath), a.governance, publicMode)); err != nil {
			return err
		}
		for folder, files := range folders {
			err = errors.Join(err, a.writeFolder(a.path(enclaves, folder), files, nil))
		}
		for _, m := range a.Members() {
			if !m.Revoked {
				names = append(names, m.Name)
			}
		}
		return err
	})
	return names, err
}

// signAgain returns the new files of each folder. One that is in the keystore keeps its
// permissions word for word, and one that has been moved away gets them from the record.
func (a *Authority) signAgain(old ca) (map[string]security.Files, error) {
	folders := map[string]security.Files{}
	present, err := a.folders()
	if err != nil {
		return nil, err
	}
	for _, folder := range present {
		if entries := a.record.of(folder); len(entries) > 0 && a.revoked.has(entries[len(entries)-1].Certificate.Certificate) {
			continue
		}
		text, err := signedText(a.path(enclaves, folder, security.PermissionsFile), old)
		if err != nil {
			return nil, err
		}
		files := a.sharedFiles()
		files.Permissions, err = a.Sign(text)
		if err != nil {
			return nil, err
		}
		folders[folder] = files
	}
	for _, m := range a.Members() {
		e, revoked := a.current(m.Name)
		if revoked != nil || exists(a.path(enclaves, m.Name, security.CertificateFile)) {
			continue
		}
		files, _, err := a.publicFiles(e)
		if err != nil {
			return nil, err
		}
		folders[folderOf(m.Name)] = files
	}
	return folders, nil
}

func signedText(path string, signer ca) ([]byte, error) {
	signed, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text, _, err := smime.Verify(signed, []*x509.Certificate{signer.certificate}, time.Now())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}
