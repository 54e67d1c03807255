package keystore

import (
	"cmp"
	"crypto/x509"
	"fmt"
	"slices"
	"time"

	"github.com/zdds-go/zdds/runtime/security"
	"github.com/zdds-go/zdds/runtime/security/internal/pki"
)

// Add makes a participant in the keystore dir, and returns its folder, for security.Load.
// It fails if that holds a key already. The folder has no links, so it can be moved anywhere.
func Add(dir string, p Participant) (folder string, err error) {
	err = changeFolder(dir, func(a *Authority) error {
		if err := p.check(); err != nil {
			return err
		}
		if err := refuseKey(a.path(enclaves, p.Name, security.PrivateKeyFile)); err != nil {
			return err
		}
		files, permissions, err := a.issue(p)
		if err != nil {
			return err
		}
		folder = a.path(enclaves, p.Name)
		return a.writeFolder(folder, files, permissions)
	})
	return folder, err
}

// Renew gives a participant a new certificate and permissions, with the same key, subject and
// rights, and returns its folder. They last for validFor, or if that is zero, as long as the last did.
// If the folder has been moved away, it is made again with every file but the key.
func Renew(dir, name string, validFor time.Duration) (folder string, err error) {
	err = changeFolder(dir, func(a *Authority) error {
		if validFor < 0 {
			return fmt.Errorf("validFor is %v", validFor)
		}
		last, err := a.current(name)
		if err != nil {
			return err
		}
		renewed, old := *last, last.Certificate
		a.readGrant(&renewed, folderOf(name))
		template := &x509.Certificate{RawSubject: old.RawSubject, URIs: old.URIs}
		renewed.Certificate.Certificate, err = a.certify(template, old.PublicKey, cmp.Or(validFor, last.validFor()))
		if err != nil {
			return err
		}
		folder, err = a.install(&renewed)
		return err
	})
	return folder, err
}

// SetRights replaces the rights of the participant p.Name, and returns its folder as Renew does.
// A signed document cannot be withdrawn, so the participant's key gets a certificate with a new
// subject, its earlier ones are revoked, and the new list goes in every folder.
// Zero p.ValidFor means as long as the last certificate lasted.
func SetRights(dir string, p Participant) (folder string, err error) {
	err = changeFolder(dir, func(a *Authority) error {
		if err := p.check(); err != nil {
			return err
		}
		last, err := a.current(p.Name)
		if err != nil {
			return err
		}
		earlier := certificates(a.record.of(p.Name))
		p.Name, p.ValidFor = last.Name, cmp.Or(p.ValidFor, last.validFor())
		e, err := a.certifyAnew(p, last.Certificate.PublicKey)
		if err != nil {
			return err
		}
		folder, err = a.install(e)
		if err != nil {
			return err
		}
		return a.revoke(pki.ReasonSuperseded, earlier...)
	})
	return folder, err
}

// Revoke revokes every certificate that the keystore dir has issued to a name, and puts the new
// list in every participant's folder there.
func Revoke(dir, name string) error {
	return changeFolder(dir, func(a *Authority) error {
		entries, err := a.entriesOf(name)
		if err != nil {
			return err
		}
		return a.revoke(reasonUnspecified, certificates(entries)...)
	})
}

// SetGovernance signs the XML of a governance document, and puts it in every participant's folder
// in the keystore dir. A participant applies it when it next starts.
func SetGovernance(dir string, xml []byte) error {
	return changeFolder(dir, func(a *Authority) error {
		if err := checkGovernance(xml); err != nil {
			return fmt.Errorf("governance: %w", err)
		}
		if err := a.setGovernance(xml); err != nil {
			return err
		}
		if err := a.writeGovernance(xml); err != nil {
			return err
		}
		return a.distribute(security.Files{Governance: a.governance})
	})
}

// Member is what a keystore knows of one name.
type Member struct {
	Name string
	// Expiry is that of its latest certificate.
	Expiry time.Time
	// Revoked says that all its certificates are.
	Revoked bool
	// CanSign says that Cyclone DDS 0.10 and Fast DDS 2.9 accept permissions that are signed with
	// a key of its, even one that is revoked. [Upgrade] ends that.
	CanSign bool
}

// Members lists those to whom the authority has issued a certificate, by name.
func (a *Authority) Members() (members []Member) {
	index := map[string]int{}
	for _, e := range a.record.Entries {
		i, seen := index[folderOf(e.Name)]
		if !seen {
			i = len(members)
			index[folderOf(e.Name)] = i
			members = append(members, Member{Revoked: true})
		}
		m, c := &members[i], e.Certificate.Certificate
		m.Name, m.Expiry = e.Name, c.NotAfter
		m.Revoked = m.Revoked && a.revoked.has(c)
		m.CanSign = m.CanSign || a.hasOneCA() && maySignMail(c)
	}
	slices.SortFunc(members, func(a, b Member) int { return cmp.Compare(a.Name, b.Name) })
	return members
}

// Incomplete reports whether the keystore is older than its record. Then it knows nothing of a
// folder that was moved away before, until that is put back.
func (a *Authority) Incomplete() bool { return a.record.Incomplete }

func (a *Authority) entriesOf(name string) ([]*entry, error) {
	entries := a.record.of(name)
	if len(entries) == 0 {
		return nil, fmt.Errorf("%s has no record of a participant %q; if its folder was moved away, put that back", a.dir, name)
	}
	return entries, nil
}

// current returns the latest entry of a name, unless that is revoked.
func (a *Authority) current(name string) (*entry, error) {
	entries, err := a.entriesOf(name)
	if err != nil {
		return nil, err
	}
	last := entries[len(entries)-1]
	if a.revoked.has(last.Certificate.Certificate) {
		return nil, fmt.Errorf("%q is revoked, so its key is not certified again; remove its key.pem and add it", name)
	}
	return last, nil
}

// install records an entry and writes its folder, all but the key.
func (a *Authority) install(e *entry) (folder string, err error) {
	files, permissions, err := a.publicFiles(e)
	if err != nil {
		return "", err
	}
	if err := a.addEntry(e); err != nil {
		return "", err
	}
	folder = a.path(enclaves, e.Name)
	return folder, a.writeFolder(folder, files, permissions)
}

// validFor is how long the certificate was meant to last.
func (e *entry) validFor() time.Duration {
	whole := e.Certificate.NotAfter.Sub(e.Certificate.NotBefore)
	if whole <= backdating { // another program made it
		return whole
	}
	return whole - backdating
}

func certificates(entries []*entry) (list []*x509.Certificate) {
	for _, e := range entries {
		list = append(list, e.Certificate.Certificate)
	}
	return list
}
