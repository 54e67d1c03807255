package keystore

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/zdds-go/zdds/runtime/security"
	"github.com/zdds-go/zdds/runtime/security/internal/pki"
)

const reasonUnspecified = 0

// revocations is the authority's revocation list.
type revocations struct {
	pem     []byte                              // nil if there is none
	entries map[string]x509.RevocationListEntry // by serial number
}

func (r *revocations) has(c *x509.Certificate) bool {
	_, found := r.entries[c.SerialNumber.String()]
	return found
}

// parseRevocations refuses what a new list could not carry over.
func parseRevocations(text []byte, issuer *x509.Certificate) (revocations, error) {
	r := revocations{pem: text, entries: map[string]x509.RevocationListEntry{}}
	lists, err := pki.ParseRevocationLists(text)
	if err == nil && len(lists) == 0 {
		err = errors.New("no PEM revocation list")
	}
	for _, list := range lists {
		if list.CheckSignatureFrom(issuer) != nil {
			return r, fmt.Errorf("the list of %q is not signed by the identity CA", list.Issuer)
		}
		for _, e := range list.RevokedCertificateEntries {
			r.entries[e.SerialNumber.String()] = e
		}
	}
	return r, err
}

// revoke makes a new list, and puts it in every folder of the keystore, if there is one.
func (a *Authority) revoke(reason int, certificates ...*x509.Certificate) error {
	entries := map[string]x509.RevocationListEntry{}
	for _, c := range certificates {
		entries[c.SerialNumber.String()] = x509.RevocationListEntry{SerialNumber: c.SerialNumber, RevocationTime: time.Now(), ReasonCode: reason}
	}
	for serial, earlier := range a.revoked.entries {
		if _, again := entries[serial]; !again || earlier.ReasonCode != pki.ReasonSuperseded {
			entries[serial] = earlier
		}
	}
	list, err := a.identity.signList(slices.Collect(maps.Values(entries)))
	if err != nil {
		return err
	}
	a.revoked = revocations{list, entries}
	if a.dir == "" {
		return nil
	}
	if err := a.saveList(); err != nil {
		return err
	}
	return a.distribute(security.Files{RevocationList: list})
}

func (a *Authority) saveList() error {
	if a.revoked.pem == nil {
		return nil
	}
	return writeFile(a.path(revokedPath), a.revoked.pem, publicMode)
}

// adoptLists takes in what the identity CA has revoked in the folders' own lists, which its next
// list replaces. SROS 2 has no list but those.
func (a *Authority) adoptLists() error {
	folders, err := a.folders()
	if err != nil {
		return err
	}
	entries, seen := map[string]x509.RevocationListEntry{}, map[string]bool{string(a.revoked.pem): true}
	for _, folder := range folders {
		for _, name := range []string{security.RevocationListFile, security.IdentityCAFile} {
			// A missing or damaged list must not hold up a revocation.
			text, _ := os.ReadFile(a.path(enclaves, folder, name))
			if seen[string(text)] {
				continue
			}
			seen[string(text)] = true
			own, _ := parseRevocations(signedBy([]*x509.Certificate{a.identity.certificate}, text), a.identity.certificate)
			maps.Copy(entries, own.entries)
		}
	}
	maps.Copy(entries, a.revoked.entries)
	if len(entries) == len(a.revoked.entries) {
		return nil
	}
	a.revoked.entries = entries
	a.revoked.pem, err = a.identity.signList(slices.Collect(maps.Values(entries)))
	return err
}

// signedBy returns those of the PEM lists in text that one of the CAs has signed.
func signedBy(cas []*x509.Certificate, text []byte) (found []byte) {
	text = bytes.ReplaceAll(text, []byte("\ufeff"), nil)
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		one := pem.EncodeToMemory(block)
		lists, _ := pki.ParseRevocationLists(one) // none, if it is something else
		if len(lists) == 1 && slices.ContainsFunc(cas, func(c *x509.Certificate) bool { return lists[0].CheckSignatureFrom(c) == nil }) {
			found = append(found, one...)
		}
	}
	return found
}
