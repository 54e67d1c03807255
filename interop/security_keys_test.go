//go:build interop

package interop

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zdds-go/zdds/interop/harness"
	"github.com/zdds-go/zdds/interop/peers/probe"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/security"
	"github.com/zdds-go/zdds/runtime/security/keystore"
)

// opensslFolders makes participants as most guides do, with nothing of ours: an RSA CA, keys
// of both kinds in their traditional forms, and a version 1 revocation list that names c.
const opensslFolders = `
openssl req -x509 -newkey rsa:2048 -nodes -keyout ca.key -out ca.pem -days 30 -subj /O=Example/CN=ca
openssl ecparam -name prime256v1 -genkey -out a.key
openssl genrsa -traditional -out b.key 2048
cp a.key c.key
openssl smime -sign -text -in governance.xml -out governance.p7s -signer ca.pem -inkey ca.key
for p in a b c; do
	mkdir $p
	openssl req -new -key $p.key -subj "/C=NZ/O=Example Ltd/CN=$p/emailAddress=$p@example.org" |
		openssl x509 -req -CA ca.pem -CAkey ca.key -CAcreateserial -days 30 -out $p/cert.pem
	cat > permissions.xml <<-END
		<dds><permissions><grant name="$p">
		<subject_name>emailAddress=$p@example.org,CN=$p,O=Example Ltd,C=NZ</subject_name>
		<validity><not_before>2020-01-01T00:00:00</not_before><not_after>2037-01-01T00:00:00</not_after></validity>
		<allow_rule><domains><id>0</id></domains>
		<publish><topics><topic>P*</topic></topics></publish><subscribe><topics><topic>P*</topic></topics></subscribe>
		</allow_rule><default>DENY</default></grant></permissions></dds>
	END
	openssl smime -sign -text -in permissions.xml -out $p/permissions.p7s -signer ca.pem -inkey ca.key
	ln -s ../$p.key $p/key.pem
	ln -s ../ca.pem $p/identity_ca.cert.pem
	ln -s ../ca.pem $p/permissions_ca.cert.pem
	ln -s ../governance.p7s $p
done
touch index
printf '[ca]\ndefault_ca=d\n[d]\ndatabase=index\ndefault_md=sha256\ndefault_crl_days=30\n' > ca.conf
openssl ca -config ca.conf -keyfile ca.key -cert ca.pem -revoke c/cert.pem
openssl ca -config ca.conf -keyfile ca.key -cert ca.pem -gencrl -out a/crl.pem
`

func TestSecurityWithOpenSSLFiles(t *testing.T) {
	t.Parallel()
	dir, p := t.TempDir(), mainProtections[1]
	if err := os.WriteFile(filepath.Join(dir, "governance.xml"), p.governance(t), 0o600); err != nil {
		t.Fatal(err)
	}
	script := exec.Command("sh", "-ec", opensslFolders)
	script.Dir = dir
	if output, err := script.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	ours := filepath.Join(dir, "a")
	harness.Each(t, harness.Pairs, func(t *testing.T, pair harness.Pair) { p.exchange(t, pair, ours, filepath.Join(dir, "b")) })

	revoked := filepath.Join(dir, "c")
	if err := os.Symlink(filepath.Join(ours, "crl.pem"), filepath.Join(revoked, "crl.pem")); err != nil {
		t.Fatal(err)
	}
	if _, err := security.Load(revoked); err == nil || !strings.Contains(err.Error(), "revoked") {
		t.Errorf("the revoked participant loads with %v", err)
	}
}

func TestSecurityWithShortKeys(t *testing.T) {
	t.Parallel()
	for _, peer := range []harness.Implementation{harness.Cyclone, harness.FastDDS} {
		for _, p := range []protection{mainProtections[0], mainProtections[2]} {
			t.Run(peer.String()+"/"+p.name, func(t *testing.T) {
				t.Parallel()
				harness.Inside(t, harness.Link{}, func(host *harness.Host) { sendWithShortKeys(t, host, peer, p) })
			})
		}
	}
}

func sendWithShortKeys(t *testing.T, host *harness.Host, peer harness.Implementation, p protection) {
	ours, theirs := secureFolders(t, keystore.Options{Governance: p.governance(t)})
	sub := host.Sub(peer, harness.Options{Security: theirs})
	plugin, err := security.Load(ours)
	if err != nil {
		t.Fatal(err)
	}
	participant, err := dds.NewParticipant(dds.Config{Security: plugin.WithAES128()})
	if err != nil {
		t.Fatal(err)
	}
	defer participant.Close()
	w, err := probe.NewKeyedSeqWriter(participant, "Probe", qos.Writer{})
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
	defer cancel()
	if err := errors.Join(w.WaitMatched(ctx, 1), w.Write(ctx, &probe.KeyedSeq{Keyval: 1, Seq: 7})); err != nil {
		t.Fatal(err)
	}
	sub.AwaitSample(1, 7, 12)
}
