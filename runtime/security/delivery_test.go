package security_test

import (
	"bytes"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/security"
	"github.com/zdds-go/zdds/runtime/security/keystore"
)

const (
	signOrigin    = "SIGN_WITH_ORIGIN_AUTHENTICATION"
	encryptOrigin = "ENCRYPT_WITH_ORIGIN_AUTHENTICATION"
	plainTopics   = "enable_discovery=false enable_liveliness=false metadata=NONE data=NONE "
)

func everywhere(kind, payload string) string {
	return fmt.Sprintf("rtps=%[1]s discovery=%[1]s liveliness=%[1]s metadata=%[1]s data=%[2]s", kind, payload)
}

func TestEveryProtectionDelivers(t *testing.T) {
	for name, changes := range map[string]string{
		"default":             "",
		"sign":                everywhere("SIGN", "SIGN"),
		"encrypt":             everywhere("ENCRYPT", "ENCRYPT"),
		"sign with origin":    everywhere(signOrigin, "SIGN"),
		"encrypt with origin": everywhere(encryptOrigin, "ENCRYPT"),
		"payload only":        everywhere("NONE", "ENCRYPT"),
		"message only":        plainTopics + "rtps=ENCRYPT",
		"authentication only": plainTopics + everywhere("NONE", "NONE"),
	} {
		run(t, name, changes, func(w *world) {
			a, b := w.member("a"), w.join(kit.Must(security.New(w.issue(anything("b")))).WithAES128())
			recording := w.record()
			back := w.connect(b, a)
			back.flows(64)
			kit.Check(w, errors.Join(back.writer.Close(), back.reader.Close()))
			s := w.connect(a, b)
			s.flows(0, 1, 64, 1100, 1200, 1300, 100_000)
			others := []*dds.Reader[kit.Reading]{a.reader(qos.Reader{}), b.reader(qos.Reader{}), w.member("c").reader(qos.Reader{})}
			kit.Check(w, s.writer.WaitMatched(kit.Within(w, time.Second), 4))
			s.flows(5000)
			for _, r := range others {
				if _, ok := r.TryTake(new(kit.Reading)); !ok {
					w.Error("a further reader has no sample")
				}
			}
			for _, d := range recording() {
				if len(d.Data) > 1472 && d.Sender != d.Receiver {
					w.Fatalf("a datagram of %d bytes exceeds the MTU", len(d.Data))
				}
			}
			if a.count("security_forged")+b.count("security_forged")+a.count("security_malformed") != 0 || a.log.String() != "" {
				w.Errorf("an honest run counts %v and logs %s", a.Stats().Drops, a.log)
			}
		})
	}
}

func TestCaptureShowsNoPayloadTopicOrType(t *testing.T) {
	marker := []byte("the launch code is 0000 ")
	for name, hidden := range map[string]bool{"": true, plainTopics + "discovery=NONE": false} {
		run(t, name, name, func(w *world) {
			recording := w.record()
			named := keystore.Participant{Name: "a", Publish: []string{topic}, Subscribe: []string{topic}}
			a, b := w.joinWith(w.issue(named)), w.member("b")
			s := w.connect(a, b)
			for _, repeats := range []int{1, 1000} {
				kit.Check(w, s.writer.Write(w.Context(), &kit.Reading{Data: bytes.Repeat(marker, repeats)}))
			}
			kit.Check(w, s.writer.WaitAcked(w.Context()))
			// A participant with no such type has to ask for it.
			_, err := w.member("c").FetchType(kit.Within(w, 5*time.Second), topic)
			kit.Check(w, err)
			kit.Check(w, a.Close())

			seen := map[string]bool{}
			for _, d := range recording() {
				for _, secret := range []string{string(marker), topic, "Reading", "sensor"} {
					if bytes.Contains(d.Data, []byte(secret)) && !isHandshake(d.Data) {
						seen[secret] = true
					}
				}
			}
			if hidden && len(seen) != 0 || !hidden && len(seen) != 4 {
				w.Errorf("the capture shows %v", seen)
			}
		})
	}
}

func TestShortKeysAreHashedUnderAnEncryptedPayload(t *testing.T) {
	run(t, "", everywhere("NONE", "ENCRYPT"), func(w *world) {
		s := w.connect(w.member("a"), w.member("b"))
		recording, v := w.record(), kit.Reading{Sensor: 0x5ec2e7a1}
		kit.Check(w, s.writer.Write(w.Context(), &v))
		kit.Check(w, s.writer.Dispose(w.Context(), &v))
		first := kit.Must(s.reader.Take(w.Context(), &v))
		if second := kit.Must(s.reader.Take(w.Context(), &v)); second.Valid || second.Instance != first.Instance || v.Sensor != 0x5ec2e7a1 {
			w.Errorf("the disposal is %+v of %+v", second, v)
		}
		for _, d := range recording() {
			if bytes.Contains(d.Data, []byte{0x5e, 0xc2, 0xe7, 0xa1}) || bytes.Contains(d.Data, []byte{0xa1, 0xe7, 0xc2, 0x5e}) {
				w.Fatal("the key is on the wire")
			}
		}
	})
}

func TestTypeIsWithheldFromWhoMayNotUseTheTopic(t *testing.T) {
	run(t, "", "", func(w *world) {
		a := w.member("a")
		a.writer(qos.Writer{})
		kit.Must(a.RegisterType(new(kit.Reading))) // that does not open it
		for name, subscribe := range map[string]string{"entitled": "Reactor*", "nosy": "Weather"} {
			n := w.joinWith(w.issue(keystore.Participant{Name: name, Subscribe: []string{subscribe}, Partitions: []string{"p"}}))
			if _, err := n.FetchType(kit.Within(w, time.Minute), topic); (err == nil) != (name == "entitled") {
				w.Errorf("%s: %v", name, err)
			}
		}
	})
}

func TestHandshakesCompleteUnderLoss(t *testing.T) {
	for seed := range uint64(10) {
		run(t, fmt.Sprint(seed), "", func(w *world) {
			w.Network = ddstest.NewNetwork(ddstest.Config{Seed: seed, Link: ddstest.Link{Loss: 0.3, Duplicate: 0.05, Reorder: 0.1, Delay: time.Millisecond}})
			wordy := anything(fmt.Sprint("a", seed))
			for i := range 50 * seed { // up to 20 fragments of permissions
				wordy.Publish = append(wordy.Publish, fmt.Sprint("rt/some/other/topic", i))
			}
			began := time.Now()
			w.connect(w.joinWith(w.issue(wordy)), w.member("b")).flows(64, 5000)
			if took := time.Since(began); took > 20*time.Second {
				w.Errorf("took %v", took)
			}
		})
	}
}

func TestFirstSampleIsPrompt(t *testing.T) {
	inBothRoles(t, "", func(w *world, first, second string) {
		a := w.member(first)
		time.Sleep(time.Minute)
		began := time.Now()
		w.connect(a, w.member(second)).flows(64)
		if took := time.Since(began); took > 30*time.Millisecond {
			w.Errorf("took %v over a link of 1 ms", took)
		}
	})
}

func TestAuthenticationIsRepeated(t *testing.T) {
	inBothRoles(t, "after a lease that only one side lost", func(w *world, first, second string) {
		a, b := w.member(first), w.member(second)
		s := w.connect(a, b)
		w.Block(a.host, b.host)
		time.Sleep(time.Minute)
		if b.knows(a) {
			w.Fatal("the lease has not run out")
		}
		w.Heal()
		time.Sleep(5 * time.Second)
		s.flows(64)
	})
	inBothRoles(t, "after a restart", func(w *world, first, second string) {
		files := w.issue(anything(first))
		a, b := w.joinWith(files), w.member(second)
		s := w.connect(a, b)
		a.host.Kill()
		s.writer = w.joinWith(files).writer(qos.Writer{})
		kit.Check(w, s.writer.WaitMatched(kit.Within(w, time.Second), 1))
		s.flows(64)
	})
}

func TestChangesAndGoodbyeComeBySecureTopics(t *testing.T) {
	run(t, "", "", func(w *world) {
		a, b := w.member("a"), w.member("b")
		writer := a.writer(qos.Writer{Liveliness: qos.ManualByParticipant, Lease: time.Second})
		reader := b.reader(qos.Reader{})
		kit.Check(w, writer.WaitMatched(w.Context(), 1))
		kit.Check(w, a.SetUserData([]byte("news")))
		for range 10 {
			a.AssertLiveliness()
			time.Sleep(500 * time.Millisecond)
		}
		if lost := reader.Status().LivelinessLost; lost != 0 {
			w.Errorf("an asserted writer lapsed %d times", lost)
		}
		if text := string(b.Diagnose().Peers[0].UserData); text != "news" {
			w.Errorf("the user data is %q", text)
		}
		kit.Check(w, a.Close())
		time.Sleep(10 * time.Millisecond)
		if b.knows(a) {
			w.Error("the goodbye did not count")
		}
	})
}

func TestUnauthenticatedParticipantsGetOnlyOpenTopics(t *testing.T) {
	const lenient = "allow_unauthenticated=true rtps=NONE "
	run(t, "open", lenient+plainTopics+"enable_read=false enable_write=false", func(w *world) {
		a, plain := w.member("a"), w.join(nil)
		w.connect(a, plain).flows(64, 5000)
	})
	for name, changes := range map[string]string{
		"controlled": plainTopics,
		"encrypted":  "enable_discovery=false enable_read=false enable_write=false",
		"hidden":     "metadata=NONE data=NONE enable_read=false enable_write=false",
	} {
		run(t, name, lenient+changes, func(w *world) {
			a, plain := w.member("a"), w.join(nil)
			writer, reader := a.writer(qos.Writer{}), a.reader(qos.Reader{IgnoreLocal: true})
			w.nothingFlows(writer, plain.reader(qos.Reader{IgnoreLocal: true}))
			w.nothingFlows(plain.writer(qos.Writer{}), reader)
			if !a.knows(plain) || a.count("security_denied_endpoint")+a.count("security_plain_announcement") == 0 {
				w.Errorf("counted %v", a.Stats().Drops)
			}
		})
	}
}

func TestADomainTagNeedsNoMentionInTheDocuments(t *testing.T) {
	run(t, "", "", func(w *world) {
		join := func(name, tag string) *node {
			plugin := kit.Must(security.New(w.issue(anything(name))))
			return &node{Participant: kit.Join(w, dds.Config{Network: w.Host(), Security: plugin, DomainTag: tag})}
		}
		a, other := join("a", "red"), join("c", "blue")
		w.connect(a, join("b", "red")).flows(64)
		if a.knows(other) {
			w.Error("tags do not part them")
		}
	})
}
