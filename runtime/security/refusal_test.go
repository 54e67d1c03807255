package security_test

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/security"
	"github.com/zdds-go/zdds/runtime/security/internal/manager"
	"github.com/zdds-go/zdds/runtime/security/keystore"
)

func rogue(files security.Files, cheat func(*manager.Config)) dds.Security {
	return security.Rogue{Plugin: kit.Must(security.New(files)), Cheat: cheat}
}

func credentials(files security.Files) *manager.Credentials {
	return kit.Must(security.New(files)).Credentials()
}

func ignoreOwnExpiry(c *manager.Config) {
	c.Rights.End = time.Now().AddDate(1, 0, 0)
	c.Rights.NotAfter.Time = c.Rights.End
}

// noDataEitherWay checks that two participants exchange nothing on the topic.
func (w *world) noDataEitherWay(honest, intruder *node, partitions ...string) {
	w.Helper()
	writer, reader := qos.Writer{Partitions: partitions}, qos.Reader{Partitions: partitions, IgnoreLocal: true}
	w.nothingFlows(honest.writer(writer), intruder.reader(reader))
	w.nothingFlows(intruder.writer(writer), honest.reader(reader))
}

func TestIntrudersAreRefused(t *testing.T) {
	for _, c := range []struct {
		name, reason string
		intruder     func(w *world, name string) *node
	}{
		{"no certificate", "no certificate", func(w *world, _ string) *node { return w.join(nil) }},
		{"another CA", "unknown authority", func(w *world, name string) *node {
			files := newWorld(w, "").issue(anything(name))
			ours := w.issue(anything(name)).IdentityCA // it believes us, so that it answers in either role
			files.IdentityCA, files.PermissionsCA = append(files.IdentityCA, ours...), append(files.PermissionsCA, ours...)
			return w.joinWith(files)
		}},
		{"expired certificate", "has expired", func(w *world, name string) *node {
			brief := anything(name)
			brief.ValidFor = time.Minute
			n := w.join(rogue(w.issue(brief), ignoreOwnExpiry))
			time.Sleep(2 * time.Minute)
			return n
		}},
		{"revoked certificate", "revoked", func(w *world, name string) *node {
			files := w.issue(anything(name))
			kit.Must(w.ca.Revoke(files.Certificate))
			return w.joinWith(files)
		}},
		{"altered permissions", "altered since it was signed", func(w *world, name string) *node {
			return w.join(rogue(w.issue(anything(name)), func(c *manager.Config) {
				c.Permissions = bytes.Replace(c.Permissions, []byte("DENY"), []byte("ALLOW"), 1)
			}))
		}},
		{"someone else's permissions", "no grant for", func(w *world, name string) *node {
			return w.join(rogue(w.issue(anything(name)), func(c *manager.Config) { c.Permissions = w.issue(anything("boss")).Permissions }))
		}},
		{"permissions for another domain", "no permission to join", func(w *world, name string) *node {
			files := w.issue(anything(name))
			elsewhere := w.permissions(strings.Replace(grant(files, 0, time.Hour, "*"), "<id>0", "<id>1", 1))
			return w.join(rogue(files, func(c *manager.Config) { c.Permissions = elsewhere }))
		}},
		{"GUID of another certificate", "GUID does not fit", func(w *world, name string) *node {
			return w.join(rogue(w.issue(anything(name)), func(c *manager.Config) { *c.Credentials = *credentials(w.issue(anything("other"))) }))
		}},
		{"certificate without its key", "not signed with the key", func(w *world, name string) *node {
			return w.join(rogue(w.issue(anything(name)), func(c *manager.Config) { c.Identity.Key = credentials(w.issue(anything(name))).Identity.Key }))
		}},
		{"weaker governance", "protects the domain otherwise", func(w *world, name string) *node {
			files := w.issue(anything(name))
			files.Governance = kit.Must(w.ca.Sign(governance("rtps=NONE")))
			return w.joinWith(files)
		}},
	} {
		inBothRoles(t, c.name, func(w *world, first, second string) {
			intruder := c.intruder(w, second)
			honest := w.member(first)
			w.noDataEitherWay(honest, intruder)
			time.Sleep(30 * time.Second) // the handshake is given up and tried again
			if honest.knows(intruder) || honest.count("security_refused_participant") == 0 {
				w.Errorf("counted %v", honest.Stats().Drops)
			}
			if log := honest.log.String(); strings.Count(log, "\n") != 1 || !strings.Contains(log, c.reason) {
				w.Errorf("logged %s", log)
			}
			if diagnosis := honest.Diagnose().String(); !strings.Contains(diagnosis, c.reason) {
				w.Errorf("diagnosed %s", diagnosis)
			}
		})
	}
}

func TestRefusedSideHasADiagnosisToo(t *testing.T) {
	inBothRoles(t, "another CA", func(w *world, first, second string) {
		a, b := w.member(first), w.joinWith(newWorld(w, "").issue(anything(second)))
		time.Sleep(time.Second)
		for _, n := range []*node{a, b} {
			if problems := n.Diagnose().Problems; len(problems) != 1 {
				w.Errorf("problems: %v", problems)
			}
		}
	})
	run(t, "no security", "", func(w *world) {
		w.member("a")
		plain := w.join(nil)
		time.Sleep(time.Second)
		if diagnosis := plain.Diagnose().String(); !strings.Contains(diagnosis, "DDS-Security") {
			w.Error(diagnosis)
		}
	})
}

func TestDeniedEndpoints(t *testing.T) {
	wide := anything("honest")
	wide.Partitions = []string{"*"}
	for name, c := range map[string]struct {
		granted    keystore.Participant
		partitions []string
	}{
		"topic":              {keystore.Participant{Name: "b", Publish: []string{"Weather"}, Subscribe: []string{"Weather"}}, nil},
		"partition":          {anything("b"), []string{"vault"}},
		"one partition more": {anything("b"), []string{"", "vault"}},
	} {
		run(t, name, "", func(w *world) {
			honest, files := w.joinWith(w.issue(wide)), w.issue(c.granted)
			meek := w.joinWith(files)
			_, writerErr := kit.NewReadingWriter(meek.Participant, topic, qos.Writer{Partitions: c.partitions})
			_, readerErr := kit.NewReadingReader(meek.Participant, topic, qos.Reader{Partitions: c.partitions})
			if !errors.Is(writerErr, dds.ErrDenied) || !errors.Is(readerErr, dds.ErrDenied) || meek.count("security_denied_endpoint") != 2 {
				w.Errorf("its own participant says %v and %v", writerErr, readerErr)
			}
			bold := w.join(rogue(files, func(c *manager.Config) { c.Rights.Default = "ALLOW" }))
			w.noDataEitherWay(honest, bold, c.partitions...)
			if !honest.knows(bold) || honest.count("security_denied_endpoint") == 0 || !strings.Contains(honest.log.String(), "no permission to subscribe") {
				w.Errorf("counted %v and logged %s", honest.Stats().Drops, honest.log)
			}
		})
	}
	run(t, "by a change of partition", "", func(w *world) {
		s := w.connect(w.member("a"), w.member("b"))
		if err := s.writer.SetQoS(qos.Writer{Partitions: []string{"vault"}}); !errors.Is(err, dds.ErrDenied) {
			w.Errorf("SetQoS: %v", err)
		}
		s.flows(64)
	})
}

func TestPermittedChangeOfPartitionMatchesAgain(t *testing.T) {
	run(t, "", everywhere(encryptOrigin, "ENCRYPT"), func(w *world) {
		roaming := anything("a")
		roaming.Partitions = []string{"*"}
		s := w.connect(w.joinWith(w.issue(roaming)), w.member("b"))
		kit.Check(w, s.writer.SetQoS(qos.Writer{Partitions: []string{"away"}}))
		w.nothingFlows(s.writer, s.reader)
		kit.Check(w, s.writer.SetQoS(qos.Writer{}))
		kit.Check(w, s.writer.WaitMatched(kit.Within(w, time.Second), 1))
		s.flows(64)
	})
}

const briefLife = 2 * time.Minute

// briefly returns files whose certificate lasts, and whose permissions do not.
func (w *world) briefly(name string) security.Files {
	files := w.issue(anything(name))
	files.Permissions = w.permissions(grant(files, 0, briefLife, "*"))
	return files
}

func TestPermissionsExpireDuringARun(t *testing.T) {
	for name, pass := range map[string]func(*node){
		"in time":           func(*node) { time.Sleep(briefLife) },
		"by a clock's step": func(n *node) { n.host.StepClock(briefLife); time.Sleep(time.Minute) },
	} {
		run(t, "a peer's "+name, "", func(w *world) {
			honest, lapsing := w.member("a"), w.join(rogue(w.briefly("b"), ignoreOwnExpiry))
			s := w.connect(honest, lapsing)
			s.flows(64)
			pass(honest)
			w.nothingFlows(s.writer, s.reader)
			w.noDataEitherWay(honest, lapsing)
			if honest.knows(lapsing) || honest.count("security_expired") != 1 || !strings.Contains(honest.Diagnose().String(), "expired") {
				w.Errorf("counted %v", honest.Stats().Drops)
			}
		})
	}
	run(t, "our own", "", func(w *world) {
		lapsing, other := w.joinWith(w.briefly("a")), w.member("b")
		s, own := w.connect(other, lapsing), lapsing.writer(qos.Writer{})
		lapsing.host.StepClock(briefLife) // the other still takes it for valid
		time.Sleep(time.Minute)
		w.nothingFlows(s.writer, s.reader)
		if err := own.Write(w.Context(), &kit.Reading{}); !errors.Is(err, dds.ErrDenied) {
			w.Errorf("Write gives %v", err)
		}
		if _, err := kit.NewReadingWriter(lapsing.Participant, topic, qos.Writer{}); !errors.Is(err, dds.ErrDenied) || !strings.Contains(lapsing.log.String(), "expired") {
			w.Errorf("got %v and logged %s", err, lapsing.log)
		}
	})
}

func TestBrokenSetUpFailsNewParticipant(t *testing.T) {
	run(t, "", "", func(w *world) {
		plugin := kit.Must(security.New(w.briefly("a")))
		fails := func(config dds.Config, want string) {
			config.Network = w.Host()
			if p, err := dds.NewParticipant(config); p != nil || !strings.Contains(fmt.Sprint(err), want) {
				w.Errorf("got %v, want %s", err, want)
			}
		}
		unloaded, _ := security.Load(w.TempDir())
		fails(dds.Config{Security: unloaded}, "successful Load")
		fails(dds.Config{Security: plugin, Domain: 231}, "governance.p7s: no rule for domain 231")
		fails(dds.Config{Security: plugin, Domain: 1}, `permissions.p7s: grant "a" has no permission to join domain 1`)
		fails(dds.Config{Security: plugin, GUIDPrefix: dds.GUIDPrefix{1}}, "GUIDPrefix")
		time.Sleep(briefLife)
		fails(dds.Config{Security: plugin}, `permissions.p7s: the grant for "CN=a" expired`)
	})
}
