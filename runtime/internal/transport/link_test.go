package transport_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/runtime/ddstest"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/transport/shm"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// linked is a link between two simulated processes, in virtual time.
type linked struct {
	sender, receiver node
	process          *ddstest.Process // the receiver's
	route            transport.Route
}

func withLink(t *testing.T, test func(*testing.T, linked)) {
	synctest.Test(t, func(t *testing.T) {
		host := ddstest.NewNetwork(ddstest.Config{SharedMemory: true}).Host()
		l := linked{sender: open(t, host, sharedConfig), process: host.NewProcess()}
		l.receiver = open(t, l.process, sharedConfig)
		l.route = l.sender.Routes(l.receiver.peer(here)).SharedMemory
		test(t, l)
	})
}

func (l linked) up() bool { return l.sender.Routes(l.receiver.peer(here)).SharedMemory.Exists() }

func TestLinkMovesToSharedMemoryInOrder(t *testing.T) {
	withLink(t, func(t *testing.T, l linked) {
		var packets []transport.Packet
		for n := range 200 {
			packets = append(packets, numbered(n, 8))
			l.sender.Send(l.route, packets[n:])
		}
		got := l.receiver.arrivals(t)
		first, last := expect(t, got, packets[:1]), expect(t, got, packets[1:])
		if first.from.Kind != wire.LocatorUDPv4 || last.from.Kind != shm.LocatorKind {
			t.Errorf("the first came from %v, and the last from %v", first.from, last.from)
		}
	})
}

func TestLinkTurnsToUDPAndComesBack(t *testing.T) {
	for name, fault := range map[string]func(*ddstest.Process){
		"paused":  (*ddstest.Process).Pause,
		"damaged": (*ddstest.Process).DamageSharedMemory,
	} {
		t.Run(name, func(t *testing.T) {
			withLink(t, func(t *testing.T, l linked) {
				got := l.receiver.arrivals(t)
				l.sender.Send(l.route, burst)
				expect(t, got, burst)
				fault(l.process)
				l.sender.say(l.route, "unread")
				eventually(t, "the link is down", func() bool { return !l.up() })
				l.process.Resume()
				synctest.Wait()
				for len(got) > 0 {
					<-got
				}
				for _, want := range []wire.LocatorKind{wire.LocatorUDPv4, shm.LocatorKind} {
					l.sender.Send(l.route, burst)
					if last := expect(t, got, burst); last.from.Kind != want {
						t.Errorf("it came from %v", last.from)
					}
					eventually(t, "the link is offered again", l.up)
				}
			})
		})
	}
}

func TestFlushLeavesNothingInASegmentThatIsNotTaken(t *testing.T) {
	withLink(t, func(t *testing.T, l linked) {
		l.process.Pause()
		l.sender.Send(l.route, burst)
		start := time.Now()
		l.sender.Flush()
		took := time.Since(start)
		_ = l.sender.Close()
		l.process.Resume()
		if got := l.receiver.drain(); len(got) != len(burst) || took > 110*time.Millisecond {
			t.Errorf("%d of %d could be found after a Flush of %v", len(got), len(burst), took)
		}
	})
}
