//go:build interop

package interop

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/zdds-go/zdds/interop/harness"
	"github.com/zdds-go/zdds/interop/peers/probe"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/security"
	"github.com/zdds-go/zdds/runtime/security/keystore"
)

// keys is a keystore's folder.
type keys struct {
	*testing.T
	dir string
}

func newKeys(t *testing.T) keys {
	k := keys{t, t.TempDir()}
	k.check(keystore.Create(k.dir, keystore.Options{}))
	return k
}

func (k keys) check(err error) {
	k.Helper()
	if err != nil {
		k.Fatal(err)
	}
}

func (k keys) folder(folder string, err error) string {
	k.Helper()
	k.check(err)
	return folder
}

func rightsTo(topic, name string) keystore.Participant {
	return keystore.Participant{Name: name, Publish: []string{topic}, Subscribe: []string{topic}}
}

func (k keys) add(p keystore.Participant) string { return k.folder(keystore.Add(k.dir, p)) }

func (k keys) shell(dir, script string) string {
	k.Helper()
	command := exec.Command("sh", "-ec", script)
	command.Dir = dir
	output, err := command.CombinedOutput()
	if err != nil {
		k.Fatalf("%v: %s", err, output)
	}
	return string(output)
}

func eachOtherVendor(t *testing.T, test func(t *testing.T, peer harness.Implementation)) {
	t.Parallel()
	for _, peer := range []harness.Implementation{harness.Cyclone, harness.FastDDS} {
		t.Run(peer.String(), func(t *testing.T) {
			t.Parallel()
			test(t, peer)
		})
	}
}

// oneCA makes the identity CA sign permissions too, as in SROS 2's keystores.
const oneCA = `
cp public/ca.cert.pem public/permissions_ca.cert.pem
cp private/ca.key.pem private/permissions_ca.key.pem
openssl smime -sign -text -in enclaves/governance.xml -out enclaves/governance.p7s -signer public/ca.cert.pem -inkey private/ca.key.pem
`

// unrestricted replaces a certificate by one that names no uses, as SROS 2 makes them.
const unrestricted = `
openssl req -new -key key.pem -subj /CN=cheat | openssl x509 -req -CA ../../public/ca.cert.pem -CAkey ../../private/ca.key.pem -days 30 -out cert.pem
`

// selfSigned widens a participant's permissions with its own key. It trusts that key, so that it starts.
const selfSigned = `
sed s/Other/Probe/ permissions.xml | openssl smime -sign -text -out permissions.p7s -signer cert.pem -inkey key.pem
cat cert.pem >> permissions_ca.cert.pem
`

func TestSecurityPermissionsSignedByAMember(t *testing.T) {
	for _, c := range []struct {
		name, keystore, certificate string
		upgrade                     bool
	}{
		{name: "two CAs"},
		{name: "two CAs and an unrestricted certificate", certificate: unrestricted},
		{name: "one CA", keystore: oneCA},
		{name: "one CA and an unrestricted certificate, upgraded", keystore: oneCA, certificate: unrestricted, upgrade: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			eachOtherVendor(t, func(t *testing.T, peer harness.Implementation) {
				k := newKeys(t)
				k.shell(k.dir, c.keystore)
				cheat, honest, theirs := k.add(rightsTo("Other", "cheat")), k.add(rightsTo("Probe", "honest")), k.add(rightsTo("Probe", "theirs"))
				k.shell(cheat, c.certificate)
				if c.upgrade {
					_, err := keystore.Upgrade(k.dir)
					k.check(err)
				}
				k.shell(cheat, selfSigned)
				host := harness.Loopback(t, harness.Link{})
				sub := host.Sub(peer, harness.Options{Security: theirs})
				host.Pub(harness.ZDDS, harness.Options{Security: cheat})
				meet(host.Pub(harness.ZDDS, harness.Options{Security: honest}), sub)
				sub.Never(2*time.Second, "matched count=2")
			})
		})
	}
}

// This is why keystores have two CAs, and it shows that the forgery above is a good one.
func TestSecurityUnderOneCAPeersTakeAMembersSignature(t *testing.T) {
	eachOtherVendor(t, func(t *testing.T, peer harness.Implementation) {
		k := newKeys(t)
		k.shell(k.dir, oneCA)
		cheat := k.add(rightsTo("Other", "cheat"))
		k.shell(cheat, unrestricted+selfSigned)
		host := harness.Loopback(t, harness.Link{})
		sub := host.Sub(peer, harness.Options{Security: k.add(rightsTo("Probe", "theirs"))})
		meet(host.Pub(harness.ZDDS, harness.Options{Security: cheat}), sub)
	})
}

func TestSecurityAfterAChangeOfRights(t *testing.T) {
	t.Parallel()
	k := newKeys(t)
	var folders [2]string
	for i, name := range []string{"a", "/robot/b"} {
		k.add(rightsTo("Other", name))
		folders[i] = k.folder(keystore.SetRights(k.dir, rightsTo("Probe", name)))
	}
	harness.Each(t, harness.Pairs, func(t *testing.T, pair harness.Pair) { mainProtections[1].exchange(t, pair, folders[0], folders[1]) })
}

func TestSecurityOldPermissionsDoNotFitNewRights(t *testing.T) {
	eachOtherVendor(t, func(t *testing.T, peer harness.Implementation) {
		k := newKeys(t)
		folder := k.add(rightsTo("Probe", "/robot/a"))
		k.shell(folder, "cp permissions.p7s old")
		k.folder(keystore.SetRights(k.dir, rightsTo("Other", "/robot/a")))
		k.shell(folder, "cp old permissions.p7s")
		host := harness.Loopback(t, harness.Link{})
		arguments := append([]string{"pub"}, harness.Options{Security: folder}.Args()...)
		ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
		defer cancel()
		output, err := host.Command(ctx, peer.Build(t, harness.PeerProgram), arguments...).CombinedOutput()
		refusal := map[harness.Vendor]string{harness.VendorCyclone: "Subject name", harness.VendorFastDDS: "Cannot create participant"}[peer.Vendor]
		if err == nil || !strings.Contains(string(output), refusal) {
			t.Errorf("%v: %s", err, output)
		}
	})
}

func TestSecurityOpenSSLReadsTheRevocationList(t *testing.T) {
	t.Parallel()
	k := newKeys(t)
	k.add(rightsTo("Probe", "kept"))
	k.add(rightsTo("Probe", "gone"))
	k.check(keystore.Revoke(k.dir, "gone"))
	said := k.shell(k.dir, "openssl verify -crl_check -CRLfile public/crl.pem -CAfile public/identity_ca.cert.pem enclaves/*/cert.pem || true")
	if !strings.Contains(said, "kept/cert.pem: OK") || !strings.Contains(said, "certificate revoked") {
		t.Error(said)
	}
}

func TestSecurityRenewalWhileRunning(t *testing.T) {
	eachOtherVendor(t, func(t *testing.T, peer harness.Implementation) {
		const life = 6 * time.Second
		peer.Build(t, harness.PeerProgram) // before the clock starts
		harness.ZDDS.Build(t, harness.PeerProgram)
		k, host := newKeys(t), harness.Loopback(t, harness.Link{})
		sub := host.Sub(peer, harness.Options{Security: k.add(rightsTo("Probe", "theirs"))})
		late := k.add(rightsTo("Probe", "late"))
		brief := rightsTo("Probe", "ours")
		brief.ValidFor = life
		pub := host.Pub(harness.ZDDS, harness.Options{Security: k.add(brief)})
		expired := time.After(life + time.Second)
		k.folder(keystore.Renew(k.dir, "ours", time.Hour))
		meet(pub, sub)
		<-expired
		repeatUntil(t, func() { pub.Write(2, 1, 64) }, sub, "sample key=2")

		newcomer := host.Sub(peer, harness.Options{Security: late})
		repeatUntil(t, func() { pub.Write(3, 1, 64) }, newcomer, "sample key=3")
	})
}

// joinInside makes a participant in a test that [harness.Inside] runs.
func (k keys) joinInside(config dds.Config, plugin *security.Plugin) *dds.Participant {
	config.Security = plugin
	p, err := dds.NewParticipant(config)
	k.check(err)
	k.Cleanup(func() { p.Close() })
	return p
}

func (k keys) reaches(p *dds.Participant, sub *harness.Peer) {
	k.Helper()
	w, err := probe.NewKeyedSeqWriter(p, "Probe", qos.Writer{})
	k.check(err)
	ctx, cancel := context.WithTimeout(k.Context(), harness.Patience)
	defer cancel()
	k.check(errors.Join(w.WaitMatched(ctx, 1), w.Write(ctx, &probe.KeyedSeq{Keyval: 1, Seq: 7})))
	sub.AwaitSample(1, 7, 12)
}

// Other vendors learn of new permissions only by a new handshake.
func TestSecurityNewPermissionsWhileRunning(t *testing.T) {
	eachOtherVendor(t, func(t *testing.T, peer harness.Implementation) {
		harness.Inside(t, harness.Link{}, func(host *harness.Host) {
			k := newKeys(t)
			ours := k.add(rightsTo("Other", "ours"))
			sub := host.Sub(peer, harness.Options{Security: k.add(rightsTo("Probe", "theirs"))})
			plugin, err := security.Load(ours)
			k.check(err)
			p := k.joinInside(dds.Config{}, plugin)
			await := func(what string, done func() bool) {
				for end := time.Now().Add(harness.Patience); !done(); time.Sleep(10 * time.Millisecond) {
					if time.Now().After(end) {
						t.Fatalf("no %s: %s", what, p.Diagnose())
					}
				}
			}
			await("peer", func() bool { return len(p.Diagnose().Peers) == 1 && p.Diagnose().Peers[0].Answered })

			text, err := os.ReadFile(filepath.Join(ours, "permissions.xml"))
			k.check(err)
			authority, err := keystore.Open(k.dir)
			k.check(err)
			signed, err := authority.Sign(bytes.ReplaceAll(text, []byte("Other"), []byte("Probe")))
			k.check(err)
			k.check(os.WriteFile(filepath.Join(ours, security.PermissionsFile), signed, 0o644))
			k.check(plugin.Reload())
			await("permission", func() bool {
				w, err := probe.NewKeyedSeqWriter(p, "Probe", qos.Writer{})
				return err == nil && w.Close() == nil
			})
			k.reaches(p, sub)
		})
	})
}

func TestSecurityWithADomainTag(t *testing.T) {
	t.Parallel()
	harness.Inside(t, harness.Link{}, func(host *harness.Host) {
		k := newKeys(t)
		tagged := harness.Cyclone.WithXML("<Discovery><Tag>red</Tag></Discovery>")
		sub := host.Sub(tagged, harness.Options{Security: k.add(rightsTo("Probe", "theirs"))})
		plugin, err := security.Load(k.add(rightsTo("Probe", "ours")))
		k.check(err)
		k.reaches(k.joinInside(dds.Config{DomainTag: "red"}, plugin), sub)
	})
}
