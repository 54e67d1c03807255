//go:build interop

package interop

import (
	"bytes"
	"crypto/md5"
	"crypto/sha256"
	"crypto/x509"
	"encoding/binary"
	"encoding/pem"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/zdds-go/zdds/interop/harness"
	"github.com/zdds-go/zdds/runtime/security"
	"github.com/zdds-go/zdds/runtime/security/keystore"
)

// protection is the governance kinds for messages, discovery and liveliness, submessages, and payloads.
type protection struct{ name, message, builtin, submessage, payload string }

const withOrigin = "_WITH_ORIGIN_AUTHENTICATION"

var mainProtections = []protection{
	{"sign", "SIGN", "SIGN", "SIGN", "SIGN"},
	{"encrypt", "ENCRYPT", "ENCRYPT", "ENCRYPT", "ENCRYPT"},
	{"origin", "SIGN" + withOrigin, "ENCRYPT" + withOrigin, "ENCRYPT" + withOrigin, "ENCRYPT"},
}

func (p protection) governance(t *testing.T) []byte {
	text, err := os.ReadFile("../runtime/security/keystore/governance.xml")
	if err != nil {
		t.Fatal(err)
	}
	for element, kind := range map[string]string{"rtps": p.message, "(?:discovery|liveliness)": p.builtin, "metadata": p.submessage, "data": p.payload} {
		text = regexp.MustCompile(`(<`+element+`_protection_kind>)\w*`).ReplaceAll(text, []byte("${1}"+kind))
	}
	if p.builtin == "NONE" {
		text = regexp.MustCompile(`(<enable_\w*_protection>)true`).ReplaceAll(text, []byte("${1}false"))
	}
	return text
}

// secureFolders makes two participants that may use only the peers' topic. The first initiates the handshake.
func secureFolders(t *testing.T, o keystore.Options) (initiator, replier string) {
	dir := t.TempDir()
	if err := keystore.Create(dir, o); err != nil {
		t.Fatal(err)
	}
	var folders [2]string
	var guids [2][]byte
	for i, name := range []string{"a", "/robot/b"} {
		folder := addProbeMember(t, dir, name)
		folders[i], guids[i] = folder, subjectHash(t, folder)
	}
	if bytes.Compare(guids[0], guids[1]) > 0 {
		return folders[1], folders[0]
	}
	return folders[0], folders[1]
}

// addProbeMember returns the folder of a new participant that may use only the peers' topic.
func addProbeMember(t *testing.T, dir, name string) string {
	folder, err := keystore.Add(dir, keystore.Participant{Name: name, Publish: []string{"Probe"}, Subscribe: []string{"Probe"}})
	if err != nil {
		t.Fatal(err)
	}
	return folder
}

// subjectHash orders participants as their GUIDs do.
func subjectHash(t *testing.T, folder string) []byte {
	text, err := os.ReadFile(filepath.Join(folder, security.CertificateFile))
	if err != nil {
		t.Fatal(err)
	}
	block, _ := pem.Decode(text)
	certificate, err := x509.ParseCertificate(block.Bytes)
	if err != nil {
		t.Fatal(err)
	}
	sum := sha256.Sum256(certificate.RawSubject)
	return sum[:]
}

// exchange sends a small sample, a large one and a disposal from one implementation to the other.
func (p protection) exchange(t *testing.T, pair harness.Pair, ours, theirs string) {
	folder := func(i harness.Implementation) harness.Options {
		if i.Vendor == harness.VendorZDDS {
			return harness.Options{Security: ours}
		}
		return harness.Options{Security: theirs}
	}
	host := harness.Loopback(t, harness.Link{})
	sub := host.Sub(pair.Sub.Tuned("udp", "buffers", "timers"), folder(pair.Sub))
	pub := host.Pub(pair.Pub.Tuned("udp", "buffers", "timers"), folder(pair.Pub))
	harness.AwaitMatch(pub, sub)
	for seq, size := range []int{64, 1 << 20, 13} {
		pub.Write(1, seq, size)
		sub.AwaitSample(1, seq, size)
	}
	pub.Do("dispose 1")
	key := uint32(1)
	if pair.Sub.Vendor == harness.VendorFastDDS && p.payload == "ENCRYPT" {
		hash := md5.Sum([]byte{0, 0, 0, 1}) // that peer prints the start of the key hash
		key = binary.BigEndian.Uint32(hash[:])
	}
	sub.Await(fmt.Sprintf("instance key=%d state=disposed", key))
	pub.Do("wait-acked")
}

func TestSecurity(t *testing.T) {
	t.Parallel()
	for _, p := range mainProtections {
		for key, useRSA := range map[string]bool{"ec": false, "rsa": true} {
			t.Run(p.name+"/"+key, func(t *testing.T) {
				t.Parallel()
				initiator, replier := secureFolders(t, keystore.Options{RSA: useRSA, Governance: p.governance(t)})
				t.Run("initiating", func(t *testing.T) {
					t.Parallel()
					harness.Each(t, harness.Pairs, func(t *testing.T, pair harness.Pair) { p.exchange(t, pair, initiator, replier) })
				})
				t.Run("replying", func(t *testing.T) {
					t.Parallel()
					harness.Each(t, harness.Pairs, func(t *testing.T, pair harness.Pair) { p.exchange(t, pair, replier, initiator) })
				})
			})
		}
	}
}

func TestSecurityOfOneLevel(t *testing.T) {
	t.Parallel()
	for _, p := range []protection{
		{"none", "NONE", "NONE", "NONE", "NONE"},
		{"message", "ENCRYPT" + withOrigin, "NONE", "NONE", "NONE"},
		{"submessage", "NONE", "SIGN" + withOrigin, "SIGN" + withOrigin, "NONE"},
		{"payload", "NONE", "ENCRYPT", "NONE", "ENCRYPT"},
	} {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			ours, theirs := secureFolders(t, keystore.Options{Governance: p.governance(t)})
			harness.Each(t, harness.Pairs, func(t *testing.T, pair harness.Pair) { p.exchange(t, pair, ours, theirs) })
		})
	}
}

// Neither peer expects to authenticate a participant twice.
func TestSecurityAfterALeaseThatOneSideLost(t *testing.T) {
	t.Parallel()
	initiator, replier := secureFolders(t, keystore.Options{})
	for role, folders := range map[string][2]string{"initiating": {initiator, replier}, "replying": {replier, initiator}} {
		for _, peer := range []harness.Implementation{harness.Cyclone, harness.FastDDS} {
			for _, loser := range []harness.Vendor{harness.VendorZDDS, peer.Vendor} {
				t.Run(fmt.Sprintf("%s/%v/lost-by-%s", role, peer, loser), func(t *testing.T) {
					t.Parallel()
					here, there := cable(t, "10.1.0.1/24", "10.1.0.2/24")
					pub := here.Pub(harness.ZDDS, harness.Options{Security: folders[0], ParticipantLease: time.Second})
					sub := there.Sub(peer, harness.Options{Security: folders[1], ParticipantLease: time.Second})
					meet(pub, sub)
					deaf, forgetful := here, pub
					if loser != harness.VendorZDDS {
						deaf, forgetful = there, sub
					}
					hear := dropArrivals(deaf, "iifname eth0 ip protocol udp")
					forgetful.Await("matched count=0")
					hear()
					meet(pub, sub)
				})
			}
		}
	}
}

// Cyclone sends the last message of its handshake once, and then takes us for authenticated.
func TestSecurityAfterALostFinalMessage(t *testing.T) {
	t.Parallel()
	initiator, replier := secureFolders(t, keystore.Options{})
	host := harness.Loopback(t, harness.Link{})
	// Of Cyclone's handshake messages, only that one is neither short nor in fragments. It may follow
	// a heartbeat in its datagram, so it is known by not being an announcement, with or without INFO_DST.
	const fromCyclone, noAnnouncement = "@th,112,16 0x0110", " @th,416,32 != 0x000100c2 @th,544,32 != 0x000100c2"
	undo := dropArrivals(host, "udp length 400-1300 "+fromCyclone+noAnnouncement)
	sub := host.Sub(harness.Cyclone, harness.Options{Security: initiator})
	pub := host.Pub(harness.ZDDS.Tuned("udp"), harness.Options{Security: replier})
	pub.Never(time.Second, "matched count=1")
	undo()
	meet(pub, sub)
}
