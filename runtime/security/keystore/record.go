package keystore

import (
	"bytes"
	"cmp"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/zdds-go/zdds/runtime/security"
	"github.com/zdds-go/zdds/runtime/security/internal/access"
	"github.com/zdds-go/zdds/runtime/security/internal/pki"
	"github.com/zdds-go/zdds/runtime/security/internal/smime"
)

const recordVersion = 1

// record lists every certificate that the authority has issued, so that it can be renewed or
// revoked when its folder has gone.
type record struct {
	Version int `json:"version"`
	// Incomplete says that certificates may have been issued that it does not list.
	Incomplete bool     `json:"incomplete,omitempty"`
	Entries    []*entry `json:"certificates"` // oldest first
}

// entry is a certificate, and the grant that goes with it.
type entry struct {
	Name        string      `json:"name"`
	Certificate certificate `json:"certificate"`
	// Subject is written as the grant has it, since vendors differ in what they accept.
	Subject string `json:"subject,omitempty"`
	// Rules is the XML of the grant's rules and default. It is empty if they are not known.
	Rules string `json:"rules,omitempty"`
}

// certificate is stored as PEM.
type certificate struct{ *x509.Certificate }

func (c certificate) MarshalText() ([]byte, error) { return pki.EncodeCertificates(c.Certificate), nil }

func (c *certificate) UnmarshalText(text []byte) error {
	chain, err := pki.ParseCertificates(text)
	if err == nil {
		c.Certificate = chain[0]
	}
	return err
}

// folderOf returns where a name's folder is below enclaves. "a" and "/a" have the same.
func folderOf(name string) string { return strings.TrimPrefix(name, "/") }

// of returns the entries of a name, oldest first.
func (r *record) of(name string) (found []*entry) {
	for _, e := range r.Entries {
		if folderOf(e.Name) == folderOf(name) {
			found = append(found, e)
		}
	}
	return found
}

func (a *Authority) addEntry(e *entry) error {
	a.record.Entries = append(a.record.Entries, e)
	return a.saveRecord()
}

func (a *Authority) saveRecord() error {
	if a.dir == "" {
		return nil
	}
	a.record.Version = recordVersion
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(a.record); err != nil {
		return err
	}
	return writeFile(a.path(recordPath), text.Bytes(), publicMode)
}

func (a *Authority) readRecord() (found bool, err error) {
	a.record = record{}
	text, err := os.ReadFile(a.path(recordPath))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	err = json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &a.record)
	for _, e := range a.record.Entries {
		if e == nil || e.Certificate.Certificate == nil || !filepath.IsLocal(cmp.Or(folderOf(e.Name), ".")) {
			err = cmp.Or(err, errors.New("an entry has no certificate, or a name that leads out of the keystore"))
		}
	}
	if a.record.Version > recordVersion {
		err = fmt.Errorf("it has version %d, which needs a later zdds", a.record.Version)
	}
	if err != nil {
		return false, fmt.Errorf("%s: %w", a.path(recordPath), err)
	}
	return true, nil
}

// adoptFolders adds to the record the certificates that another program has put in the keystore.
func (a *Authority) adoptFolders() error {
	known := map[string]bool{}
	for _, e := range a.record.Entries {
		known[string(e.Certificate.Raw)] = true
	}
	folders, err := a.folders()
	for _, folder := range folders {
		text, err := os.ReadFile(a.path(enclaves, folder, security.CertificateFile))
		if err != nil {
			return err
		}
		e := &entry{Name: folder}
		// A damaged or foreign certificate admits nobody, and must not hold up a revocation.
		if e.Certificate.UnmarshalText(text) != nil || known[string(e.Certificate.Raw)] || e.Certificate.CheckSignatureFrom(a.identity.certificate) != nil {
			continue
		}
		if name := e.Certificate.Subject.CommonName; checkName(name) == nil {
			e.Name = name // the folder may have been renamed
		}
		a.readGrant(e, folder)
		if folderOf(e.Name) == folderOf(path.Clean("/"+folder)) {
			a.record.Entries = append(a.record.Entries, e)
		} else { // it has been set aside, so it is not the one to renew
			a.record.Entries = slices.Insert(a.record.Entries, 0, e)
		}
		known[string(e.Certificate.Raw)] = true
	}
	return err
}

// readGrant takes e's grant from the permissions in a folder, if they are the authority's and are
// for e. They may have been signed by hand, or by `ros2 security`. If the rights are due to change,
// they count as unknown: a renewal would make those of one period last.
func (a *Authority) readGrant(e *entry, folder string) {
	signed, _ := os.ReadFile(a.path(enclaves, folder, security.PermissionsFile)) // nothing verifies
	signers := []*x509.Certificate{a.permissions.certificate}
	if e.Rules == "" {
		signers = append(signers, a.identity.certificate) // the folder may have been away during an upgrade
	}
	text, _, err := smime.Verify(signed, signers, time.Now())
	if err != nil {
		return
	}
	document, err := access.ParsePermissions(text)
	if err != nil {
		return
	}
	grants, err := document.For(e.Certificate.Subject)
	if err != nil {
		return
	}
	last := slices.MaxFunc(grants, func(a, b access.Grant) int { return a.NotAfter.Compare(b.NotAfter.Time) })
	e.Subject, e.Rules = cmp.Or(string(last.Subject), e.Certificate.Subject.String()), last.RulesXML()
	if slices.ContainsFunc(grants, func(g access.Grant) bool { return g.NotAfter.After(time.Now()) && g.RulesXML() != e.Rules }) {
		e.Rules = ""
	}
}
