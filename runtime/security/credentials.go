package security

import (
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/zdds-go/zdds/runtime/security/internal/access"
	"github.com/zdds-go/zdds/runtime/security/internal/manager"
	"github.com/zdds-go/zdds/runtime/security/internal/pki"
	"github.com/zdds-go/zdds/runtime/security/internal/smime"
)

// parse checks each file, and that together they give the participant rights now. What earlier
// credentials, if any, had revoked stays revoked, so that a stale copy of a folder lets nobody back in.
func (dir folder) parse(files Files, earlier *manager.Credentials, now time.Time) (*manager.Credentials, error) {
	c := &manager.Credentials{Permissions: smime.Canonical(files.Permissions)}
	if len(files.Certificate)+len(c.Permissions) > maxCredentialsSize {
		return nil, dir.fault(PermissionsFile, fmt.Errorf("with %s, larger than %d KiB", CertificateFile, maxCredentialsSize>>10))
	}
	identityCAs, err := pki.ParseCAs(files.IdentityCA)
	if err != nil {
		return nil, dir.fault(IdentityCAFile, err)
	}
	c.Authority = pki.NewAuthority(identityCAs)
	if earlier != nil {
		c.Authority.Inherit(earlier.Authority)
	}
	c.Identity.Chain, err = pki.ParseCertificates(files.Certificate)
	if err != nil {
		return nil, dir.fault(CertificateFile, err)
	}
	c.Identity.Key, err = pki.ParsePrivateKey(files.PrivateKey, c.Identity.Chain[0])
	if err != nil {
		return nil, dir.fault(PrivateKeyFile, err)
	}
	c.PermissionsCAs, err = pki.ParseCAs(files.PermissionsCA)
	if err != nil {
		return nil, dir.fault(PermissionsCAFile, err)
	}
	lists, err := dir.applyRevocations(c, files, now)
	if err != nil {
		return nil, err
	}
	text, signer, err := smime.Verify(files.Governance, c.PermissionsCAs, now)
	if err == nil {
		c.Governance, err = access.ParseGovernance(text)
	}
	if err != nil {
		return nil, dir.fault(GovernanceFile, err)
	}
	rights, err := dir.ownRights(c, now)
	if err != nil {
		return nil, err
	}

	issuer := c.Identity.Chain[len(c.Identity.Chain)-1]
	identityCAs = slices.DeleteFunc(slices.Clone(identityCAs), func(ca *x509.Certificate) bool {
		return now.After(ca.NotAfter) || issuer.CheckSignatureFrom(ca) != nil
	})
	last := rights.Grants.Last(now)
	c.Lifetimes = slices.Concat(
		dir.lifetimes(IdentityCAFile, identityCAs...), dir.lifetimes(PermissionsCAFile, signer), dir.lifetimes(CertificateFile, c.Identity.Chain...),
		[]manager.Lifetime{dir.lifetime(PermissionsFile, last.NotBefore.Time, last.NotAfter.Time)}, lists)
	// Files that end together are renewed together, so one warning serves them.
	slices.SortStableFunc(c.Lifetimes, func(a, b manager.Lifetime) int { return a.End.Compare(b.End) })
	c.Lifetimes = slices.CompactFunc(c.Lifetimes, func(a, b manager.Lifetime) bool { return a.End.Equal(b.End) })
	return c, nil
}

// applyRevocations obeys the sound lists in every PEM file, since Fast DDS reads them from the CA's too.
func (dir folder) applyRevocations(c *manager.Credentials, files Files, now time.Time) (lifetimes []manager.Lifetime, faults error) {
	fields := files.ByName()
	for _, name := range []string{RevocationListFile, IdentityCAFile, PermissionsCAFile, CertificateFile, PrivateKeyFile} {
		lists, err := pki.ParseRevocationLists(*fields[name])
		if err == nil && name == RevocationListFile && files.RevocationList != nil && len(lists) == 0 {
			err = errors.New("no PEM revocation list")
		}
		for _, list := range lists {
			err = errors.Join(err, c.Authority.Revoke(list, c.Identity.Chain[1:], now))
			if !list.NextUpdate.IsZero() {
				lifetimes = append(lifetimes, dir.lifetime(name, list.ThisUpdate, list.NextUpdate))
			}
		}
		if err != nil {
			faults = errors.Join(faults, dir.fault(name, err))
		}
	}
	return lifetimes, faults
}

func (dir folder) ownRights(c *manager.Credentials, now time.Time) (*manager.Rights, error) {
	if _, err := c.Authority.Verify(c.Identity.Chain, now); err != nil {
		return nil, dir.fault(CertificateFile, err)
	}
	rights, err := c.RightsOf(c.Identity.Chain, c.Permissions, now)
	if err == nil {
		rights.Grant, err = rights.Grants.At(now)
	}
	if err != nil {
		return nil, dir.fault(PermissionsFile, err)
	}
	return rights, nil
}

func (dir folder) lifetime(file string, start, end time.Time) manager.Lifetime {
	return manager.Lifetime{File: dir.path(file), End: end, WarnFrom: end.Add(-min(end.Sub(start)/warningFraction, longestWarning))}
}

func (dir folder) lifetimes(file string, certificates ...*x509.Certificate) (list []manager.Lifetime) {
	for _, c := range certificates {
		list = append(list, dir.lifetime(file, c.NotBefore, c.NotAfter))
	}
	return list
}
