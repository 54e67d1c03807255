package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/exit"
	"github.com/zdds-go/zdds/examples/ros2/msgs"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/runtime/security"
)

func (l lab) keystore() string {
	store := filepath.Join(l.TempDir(), "keys")
	l.start("keys", "init", store).ends(0)
	return store
}

func (l lab) addKeys(store, name string, rights ...string) (folder string) {
	return strings.TrimSpace(l.start(append([]string{"keys", "add", store, name}, rights...)...).ends(0))
}

// securedTalker latches a message on /chatter.
func (l lab) securedTalker(store string) *dds.Participant {
	p := l.join(dds.Config{Security: must(security.Load(l.addKeys(store, "talker", "--publish", "/chatter", "--subscribe", "/cmd*")))})
	l.check(must(ros2.NewWriter[msgs.StdMsgsString](p, "/chatter", ros2.Latched())).Write(l.Context(), &msgs.StdMsgsString{Data: "secret"}))
	return p
}

func TestKeysOpenASecuredDomainAsFarAsTheyAllow(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		store := l.keystore()
		r := must(ros2.NewReader[msgs.StdMsgsString](l.securedTalker(store), "/cmd_text", ros2.QoS{}))
		viewer, driver := l.addKeys(store, "viewer", "--subscribe", "*"), l.addKeys(store, "driver", "--publish", "/cmd_text")

		l.start("ls", "--keys", viewer).ends(0, "/chatter std_msgs/msg/String 1 0")
		l.start("type", "/chatter", "--keys", viewer).ends(0, "string data;")
		l.start("echo", "/chatter", "-n", "1", "--keys", viewer).ends(0, `{"data":"secret"}`)
		l.start("doctor", "--keys", viewer).ends(0, "1 participant", "0 problems")
		l.start("pub", "/cmd_text", `{"data":"stop"}`, "--keys", viewer).ends(exit.Failure, "rt/cmd_text")
		l.start("pub", "/cmd_text", `{"data":"go"}`, "--keys", driver).ends(0)
		var got msgs.StdMsgsString
		must(r.Take(l.Context(), &got))
		if got.Data != "go" {
			l.Errorf("took %q", got.Data)
		}
		l.start("ls", "--keys", store).ends(exit.Failure, ".pem")
		l.start("ls", "--keys", viewer, "--domain", "1").ends(exit.Failure, "domain 1")
	})
}

func TestKeysAreNeverOverwritten(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		store := l.keystore()
		l.start("keys", "init", store).ends(exit.Failure, "never overwritten")
		l.addKeys(store, "arm", "--publish", "T")
		l.start("keys", "add", store, "arm", "--publish", "T").ends(exit.Failure, "never overwritten")
	})
}

func TestDoctorShowsARefusedPeer(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		store := l.keystore()
		talker := l.securedTalker(store).Info().DiscoveryUnicast[0].AddrPort().Addr().String()
		stranger, viewer := l.addKeys(l.keystore(), "stranger", "--subscribe", "*"), l.addKeys(store, "viewer", "--subscribe", "*")
		time.Sleep(time.Second)
		l.start("doctor").ends(exit.Problems, "PROBLEM: participant", "--keys")
		l.start("doctor", "--keys", stranger, "--peers", talker).ends(exit.Problems, "kept out", "1 problem")
		l.start("ls", "--keys", stranger).ends(0, "the topics of 1 participant cannot be seen")
		l.start("keys", "revoke", store, "talker").ends(0)
		l.start("doctor", "--keys", viewer).ends(exit.Problems, "PROBLEM: participant", "revoked")
	})
}

func TestKeysOverAMembersLife(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		store := l.keystore()
		l.securedTalker(store)
		viewer := l.addKeys(store, "viewer", "--subscribe", "*", "--days", "40")
		time.Sleep(time.Second)
		l.start("keys", "list", store).ends(0, "viewer", "valid for 39 days")

		l.start("keys", "rights", store, "viewer", "--subscribe", "/other").ends(0, viewer)
		l.start("echo", "/chatter", "-n", "1", "--timeout", "5s", "--keys", viewer).ends(exit.Failure, "does not give out the type")
		l.start("keys", "rights", store, "viewer", "--subscribe", "/chatter").ends(0)
		l.start("echo", "/chatter", "-n", "1", "--keys", viewer).ends(0, "secret")

		l.start("keys", "governance", store, filepath.Join(store, "enclaves", "governance.xml")).ends(0, "restart them")
		l.start("keys", "upgrade", store).ends(0, "no participant in its record needs new files")
		l.start("keys", "revoke", store).ends(exit.BadCall, "either a name or --certificate")
		l.start("keys", "revoke", store, "--certificate", filepath.Join(viewer, "cert.pem")).ends(0)
		l.start("keys", "list", store).ends(0, "revoked")
	})
}

func TestDoctorWarnsOfExpiry(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		store := l.keystore()
		viewer := l.addKeys(store, "viewer", "--subscribe", "*", "--days", "100")
		time.Sleep(90 * day)
		l.securedTalker(store)
		l.start("doctor", "--keys", viewer).ends(0, "cert.pem", "it expires on", "in 9 days", "zdds keys renew")
		l.start("keys", "renew", store, "viewer").ends(0, viewer)
		if out := l.start("doctor", "--keys", viewer).ends(0); strings.Contains(out, "expires") {
			l.Errorf("after renewal: %s", out)
		}
		l.start("keys", "renew", store, "viewer", "--days", "9999").ends(0, "valid for 3559 days; no certificate outlives the CA")
	})
}

func TestKeysSayWhatTheRecordMayLack(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		store := l.keystore()
		l.addKeys(store, "a", "--publish", "T")
		l.check(os.Remove(filepath.Join(store, "private", "issued.json")))
		l.check(os.Remove(filepath.Join(store, "private", "identity_ca.key.pem"))) // 085895f made neither
		l.start("keys", "list", store).ends(0, "is not listed")
		l.start("keys", "upgrade", store).ends(0, "needs new files too")
		l.start("keys", "rights", store, "a", "--publish", "U").ends(0, "is still valid")
		l.start("keys", "revoke", store, "a").ends(0, "is still valid")
	})
}
