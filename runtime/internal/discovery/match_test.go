package discovery

import (
	"testing"

	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
)

func TestEndpointsComeAndGo(t *testing.T) {
	inDomain(t, func(d *domain) {
		w, r := d.matchedPair()
		a, b := w.node, r.node
		a.writer("another topic", qos.Writer{})
		b.learns("+a2")
		a.writer("t", qos.Writer{Ownership: qos.Exclusive}).withdraw()
		a.learns("b1 QoS", "b1 unrelated")
		b.learns("+a3", "a3 QoS", "a3 unrelated", "-a3")

		b.leave()
		a.learns("b1 unrelated", "-b1", "-b")
	})
}

func TestDatabaseEmptiesAgain(t *testing.T) {
	inDomain(t, func(d *domain) {
		w, r := d.matchedPair()
		r.withdraw()
		w.node.leave()
		d.wait(2 * reorderingTime)
		r.node.Do(func() {
			db := r.node.db
			if left := len(db.topics) + db.remoteEndpoints + len(r.local.pairs) + len(r.node.spdp.departed); left != 0 || len(db.participants) != 1 {
				t.Errorf("%d records and %d participants are left", left, len(db.participants))
			}
		})
	})
}

func TestPendingTypeIsCheckedAgain(t *testing.T) {
	inDomain(t, func(d *domain) {
		a, b := d.join(), d.join()
		b.Do(func() { b.typeResult = MatchResult{State: Pending} })
		w := a.writer("t", qos.Writer{})
		b.reader()
		b.learns("+a", "+a1", "a1 pending")
		b.Do(func() {
			b.typeResult = MatchResult{State: Matched}
			b.Rematch(b.Endpoint(w.common.GUID))
		})
		b.learns("a1 matched")
	})
}

func TestOnlyEndpointsThatShareAPartitionArePairs(t *testing.T) {
	inDomain(t, func(d *domain) {
		w, r := d.matchedPair()
		w.offer(qos.Writer{Partitions: []string{"left"}})
		r.node.learns("+a1", "a1 unrelated")
		r.node.Do(func() {
			count, some := r.node.View().InOtherPartitions(r.node.Endpoint(r.common.GUID), 5)
			if len(r.local.pairs) != 0 || count != 1 || some[0].Common().GUID != w.common.GUID {
				t.Errorf("it has %d pairs, and %d writers in other partitions", len(r.local.pairs), count)
			}
		})
		w.offer(qos.Writer{Partitions: []string{"left", "*"}})
		r.node.learns("+a1", "a1 matched")
	})
}

func TestWhatIsIgnoredLeavesTheView(t *testing.T) {
	for name, c := range map[string]struct {
		ignore     func(*Service, wire.GUID)
		now, later []string
	}{
		"writer": {(*Service).Ignore, []string{"a1 unrelated", "-a1"}, []string{"+a2", "a2 matched"}},
		"topic":  {func(s *Service, _ wire.GUID) { s.IgnoreTopic("t") }, []string{"a1 unrelated", "-a1"}, nil},
		"participant": {
			func(s *Service, w wire.GUID) { s.Ignore(w.Participant()) }, []string{"a1 unrelated", "-a1", "-a"}, nil,
		},
	} {
		t.Run(name, func(t *testing.T) {
			inDomain(t, func(d *domain) {
				w, r := d.matchedPair()
				r.node.Do(func() { c.ignore(r.node.Service, w.common.GUID) })
				r.node.learns(c.now...)
				w.offer(qos.Writer{Partitions: []string{"", "more"}})
				w.node.writer("t", qos.Writer{})
				w.withdraw()
				r.node.learns(c.later...)
			})
		})
	}
}

func TestParticipantIgnoredBeforehandNeverHearsOfOurEndpoints(t *testing.T) {
	inDomain(t, func(d *domain) {
		a := d.join()
		a.reader()
		a.Do(func() { a.Ignore(wire.GUID{Prefix: wire.GUIDPrefix{'b'}, Entity: wire.EntityParticipant}) })
		b := d.join()
		b.writer("t", qos.Writer{})
		d.wait(testLease)
		a.learns()
		b.learns("+a")
	})
}

func TestEndpointLimit(t *testing.T) {
	inDomain(t, func(d *domain) {
		w, r := d.matchedPair(func(c *Config) { c.MaxEndpoints = 1 })
		r.node.reader()
		w.node.learns()
		r.withdraw()
		r.node.reader()
		w.node.learns("b1 unrelated", "-b1", "+b3", "b3 matched")
	})
}
