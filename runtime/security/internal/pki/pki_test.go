package pki_test

import (
	"crypto/rand"
	"crypto/x509"
	"errors"
	"math/big"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/security/internal/pki"
	"github.com/zdds-go/zdds/runtime/security/internal/pki/pkitest"
)

func TestChains(t *testing.T) {
	root := pkitest.NewCA("root")
	middle := root.Intermediate("middle")
	leaf, authority, now := middle.Issue("leaf"), pki.NewAuthority(root.Chain), time.Now()
	if expiry, err := authority.Verify(leaf.Chain, now); err != nil || !expiry.Equal(middle.Chain[0].NotAfter) {
		t.Errorf("expires %v, %v; want the intermediate's end", expiry, err)
	}
	for name, chain := range map[string][]*x509.Certificate{
		"no intermediate":          leaf.Chain[:1],
		"a root of the same name":  pkitest.NewCA("root").Issue("leaf").Chain,
		"its own root":             append(pkitest.NewCA("other").Chain, root.Chain...),
		"issued by a participant":  leaf.Issue("child").Chain,
		"a chain that is too long": append(leaf.Chain, make([]*x509.Certificate, 7)...),
	} {
		if _, err := authority.Verify(chain, now); err == nil {
			t.Errorf("%s: accepted", name)
		}
	}
	for _, at := range []time.Duration{-time.Hour, 90 * time.Minute} {
		if _, err := authority.Verify(leaf.Chain, now.Add(at)); err == nil {
			t.Errorf("accepted at %v", at)
		}
	}
}

func revocation(t *testing.T, issuer, revoked *pkitest.Holder) *x509.RevocationList {
	t.Helper()
	der, err := x509.CreateRevocationList(rand.Reader, &x509.RevocationList{
		Number: big.NewInt(1), ThisUpdate: time.Now(), NextUpdate: time.Now().Add(time.Hour),
		RevokedCertificateEntries: []x509.RevocationListEntry{{SerialNumber: revoked.Chain[0].SerialNumber, RevocationTime: time.Now()}},
	}, issuer.Chain[0], issuer.Key)
	if err != nil {
		t.Fatal(err)
	}
	list, err := x509.ParseRevocationList(der)
	if err != nil {
		t.Fatal(err)
	}
	return list
}

func TestRevocation(t *testing.T) {
	root := pkitest.NewCA("root")
	middle, direct := root.Intermediate("middle"), root.Issue("direct")
	authority, now := pki.NewAuthority(root.Chain), time.Now()
	if authority.Revoke(revocation(t, pkitest.NewCA("root"), direct), nil, now) == nil {
		t.Error("took another CA's list")
	}
	if authority.Revoke(revocation(t, root, direct), nil, now.Add(2*time.Hour)) == nil {
		t.Error("took a stale list")
	}
	if err := authority.Revoke(revocation(t, root, middle), nil, now); err != nil {
		t.Fatal(err)
	}
	if _, err := authority.Verify(middle.Issue("leaf").Chain, now); !errors.Is(err, pki.ErrRevoked) {
		t.Errorf("under a revoked intermediate: %v", err)
	}
	if _, err := authority.Verify(direct.Chain, now); err != nil {
		t.Error(err)
	}
}

func TestPrefix(t *testing.T) {
	ca := pkitest.NewCA("ca")
	a, b := ca.Issue("a").Chain[0], ca.Issue("b").Chain[0]
	first, second := pki.Prefix(a, wire.GUIDPrefix{1}), pki.Prefix(a, wire.GUIDPrefix{2})
	if first == second || !pki.Owns(a, first) || !pki.Owns(a, second) || pki.Owns(b, first) {
		t.Errorf("prefixes %v and %v", first, second)
	}
}
