package dds_test

import (
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
)

func TestAutomaticLiveliness(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writer(qos.Writer{Lease: 200 * time.Millisecond}), l.reader(qos.Reader{})
		l.write(w, 1, 1)
		l.wait(time.Minute)
		l.events(r, dds.Matched)

		l.net.Block(l.host(w), l.host(r))
		l.wait(200 * time.Millisecond)
		equal(l, l.events(r, dds.LivelinessLost).Other, w.GUID())
		equal(l, r.Status().Writers[0].Alive, false)
		l.takes(r, "1:1 1:no writers")

		l.net.Heal()
		l.wait(time.Second)
		l.events(r, dds.LivelinessRegained)
		equal(l, r.Status().Writers[0].Alive, true)
		l.events(w, dds.Matched)
	})
}

func TestManualLiveliness(t *testing.T) {
	type sign func(w readingWriter, sibling *dds.Writer[kit.Tick], l *lab)
	write := func(w readingWriter, _ *dds.Writer[kit.Tick], l *lab) { l.write(w, 1, 1) }
	assert := func(w readingWriter, _ *dds.Writer[kit.Tick], l *lab) { l.ok(w.AssertLiveliness()) }
	assertParticipant := func(w readingWriter, _ *dds.Writer[kit.Tick], l *lab) { l.participant(w).AssertLiveliness() }
	writeSibling := func(_ readingWriter, sibling *dds.Writer[kit.Tick], l *lab) {
		l.ok(sibling.Write(l.Context(), &kit.Tick{}))
	}
	for name, c := range map[string]struct {
		kind         qos.Liveliness
		good, futile []sign
	}{
		"by participant": {qos.ManualByParticipant, []sign{write, assert, assertParticipant, writeSibling}, nil},
		"by topic":       {qos.ManualByTopic, []sign{write, assert}, []sign{assertParticipant, writeSibling}},
	} {
		for _, reliability := range []qos.Reliability{qos.Reliable, qos.BestEffort} {
			t.Run(name+"/"+reliability.String(), func(t *testing.T) {
				inLab(t, func(l *lab) {
					r, w := l.reader(qos.Reader{Reliability: reliability}), l.writer(qos.Writer{Liveliness: c.kind, Lease: time.Second})
					sibling := kit.Must(kit.NewTickWriter(l.participant(w), "ticks", qos.Writer{}))
					show := func(signs ...sign) {
						for _, s := range signs {
							for range 4 {
								s(w, sibling, l)
								l.wait(800 * time.Millisecond)
							}
						}
					}
					show(c.good...)
					l.events(w, dds.Matched)
					l.events(r, dds.Matched)
					for _, s := range c.good {
						show(c.futile...)
						l.wait(5 * time.Second)
						l.events(w, dds.LivelinessLost)
						l.events(r, dds.LivelinessLost)
						show(s)
						l.events(r, dds.LivelinessRegained)
					}
					equal(l, w.Status().LivelinessLost, int64(len(c.good)))
				})
			})
		}
	}
}

func TestKilledWriter(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writerIn(l.join(dds.Config{Lease: 3 * time.Second}), qos.Writer{}), l.reader(qos.Reader{})
		l.write(w, 1, 1)
		killed := time.Now()
		l.host(w).Kill()
		l.wait(2 * time.Second)
		peer, _ := l.participant(r).LookupParticipant(w.GUID())
		equal(l, peer.LastHeard, killed)
		l.wait(time.Second)
		l.events(r, dds.Matched)
		l.wait(600 * time.Millisecond) // a fifth of the lease
		l.events(r, dds.Unmatched)
		l.takes(r, "1:1 1:no writers")
	})
}

func exclusive(strength int32) qos.Writer {
	return qos.Writer{Ownership: qos.Exclusive, Strength: strength, NoAutoDispose: true, Lease: 5 * time.Second, Deadline: time.Minute}
}

func TestOwnershipIsByInstance(t *testing.T) {
	inLab(t, func(l *lab) {
		weak, strong, r := l.writer(exclusive(1)), l.writer(exclusive(2)), l.reader(qos.Reader{Ownership: qos.Exclusive})
		l.write(weak, 1, 1)
		l.write(strong, 1, 2)
		l.write(weak, 1, 3)
		l.write(weak, 2, 4)
		l.ok(weak.Dispose(l.Context(), sensor(1)))
		l.takes(r, "1:1 1:2 2:4")
		l.ok(strong.Dispose(l.Context(), sensor(1)))
		l.write(weak, 1, 5) // disposing does not give an instance up
		l.takes(r, "1:disposed")
		equal(l, r.Stats().Drops["not_owner"], 3)
	})
}

func TestReadersAgreeOnEqualStrengths(t *testing.T) {
	inLab(t, func(l *lab) {
		a, b, early := l.writer(exclusive(1)), l.writer(exclusive(1)), l.reader(qos.Reader{Ownership: qos.Exclusive})
		l.write(a, 1, 1)
		late := l.reader(qos.Reader{Ownership: qos.Exclusive})
		l.write(b, 1, 2)
		l.write(a, 1, 3)
		takeAll(early)
		takeAll(late)
		l.write(a, 1, 4)
		l.write(b, 1, 5)
		heard := takeAll(early)
		equal(l, len(heard), 1)
		l.takes(late, brief(heard))
	})
}

func TestOwnershipFailsOver(t *testing.T) {
	for name, fail := range map[string]func(l *lab, owner readingWriter){
		"closed":       func(l *lab, w readingWriter) { l.ok(w.Close()) },
		"unregistered": func(l *lab, w readingWriter) { l.ok(w.Unregister(l.Context(), sensor(1))) },
		"weakened":     func(l *lab, w readingWriter) { l.ok(w.SetQoS(exclusive(0))) },
		"not alive":    func(l *lab, w readingWriter) { l.host(w).Kill(); l.wait(5 * time.Second) },
		"late":         func(l *lab, _ readingWriter) { l.wait(59 * time.Second) },
	} {
		t.Run(name, func(t *testing.T) {
			inLab(t, func(l *lab) {
				owner := l.writerIn(l.join(dds.Config{Lease: time.Hour}), exclusive(3))
				second, third := l.writer(exclusive(2)), l.writer(exclusive(1))
				r := l.reader(qos.Reader{Ownership: qos.Exclusive, Deadline: time.Minute})
				l.write(owner, 1, 1)
				l.wait(time.Second)
				l.write(second, 1, 2)
				l.write(third, 1, 3)
				fail(l, owner)
				l.write(third, 1, 4)
				l.write(second, 1, 5)
				l.write(third, 1, 6)
				l.takes(r, "1:1 1:5")
			})
		})
	}
}

func TestOwnerThatComesBackTakesOverAgain(t *testing.T) {
	inLab(t, func(l *lab) {
		q := qos.Writer{Ownership: qos.Exclusive, Liveliness: qos.ManualByTopic, Lease: time.Second, Strength: 1}
		r, backup, owner := l.reader(qos.Reader{Ownership: qos.Exclusive}), l.writer(exclusive(0)), l.writer(q)
		l.write(owner, 1, 1)
		l.write(backup, 1, 2)
		l.wait(time.Second)
		l.write(backup, 1, 3)
		l.write(owner, 1, 4)
		l.write(backup, 1, 5)
		l.takes(r, "1:1 1:3 1:4")
	})
}
