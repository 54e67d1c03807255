package keystore

import (
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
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
	if err := writeFile(a.path(revokedPath), list, publicMode); err != nil {
		return err
	}
	return a.distribute(security.Files{RevocationList: list})
}
