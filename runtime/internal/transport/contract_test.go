package transport_test

import (
	"bytes"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/ddstest"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/transport/shm"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// burst is enough to make a link take up shared memory.
var burst = []transport.Packet{numbered(1, 40000), numbered(2, 40000)}

// pair is two Conns on one host, and the route under test from the first to the second.
type pair struct {
	sender, receiver node
	route            transport.Route
	source           transport.Source // where the route's datagrams arrive
}

// newPair returns a pair whose route has left UDP, if it is one of shared memory.
func newPair(t *testing.T, host transport.Host, cfg transport.Config) pair {
	p := pair{sender: open(t, host, cfg), receiver: open(t, host, cfg)}
	routes, sources := p.sender.Routes(p.receiver.peer(here)), p.receiver.Sources()
	if cfg.NoSharedMemory {
		p.route, p.source = routes.Data, sources[1]
		return p
	}
	p.route, p.source = routes.SharedMemory, sources[len(sources)-1]
	p.sender.Send(p.route, burst)
	shared := 0
	eventually(t, "shared memory is in use", func() bool {
		p.receiver.pollAll(func(_ []byte, from wire.Locator) {
			if from.Kind == shm.LocatorKind {
				shared++
			}
		})
		return shared == len(burst)
	})
	return p
}

func (p pair) poll() (got [][]byte) {
	for p.source.Poll(func(b []byte, _ wire.Locator) { got = append(got, bytes.Clone(b)) }) {
	}
	return got
}

// roundTrip sends packets, and checks that they arrive whole, apart and in order.
func (p pair) roundTrip(t *testing.T, packets []transport.Packet) {
	t.Helper()
	var want, got [][]byte
	for _, packet := range packets {
		want = append(want, slices.Concat(packet.Head, packet.Body))
	}
	p.sender.Send(p.route, packets)
	for _, packet := range packets { // Send keeps no reference
		clear(packet.Head)
		clear(packet.Body)
	}
	eventually(t, "all have arrived", func() bool {
		got = append(got, p.poll()...)
		return len(got) >= len(want)
	})
	if !slices.EqualFunc(got, want, bytes.Equal) {
		t.Fatalf("the %d datagrams that arrived are not the %d that were sent", len(got), len(want))
	}
}

// TestContract holds every transport to what Conn and Source promise. The system's UDP is the
// portable sockets on macOS and Windows, and with the build tag zdds_portable.
func TestContract(t *testing.T) {
	simulated := func() transport.Host {
		return ddstest.NewNetwork(ddstest.Config{SharedMemory: true, BusyPolling: true}).Host()
	}
	for _, kind := range []struct {
		name      string
		host      func() transport.Host
		config    transport.Config
		available bool
	}{
		{"system UDP", transport.System, udpConfig, true},
		{"system shared memory", transport.System, sharedConfig, runtime.GOOS == "linux"},
		{"ddstest UDP", simulated, udpConfig, true},
		{"ddstest shared memory", simulated, sharedConfig, true},
	} {
		for name, promise := range map[string]func(*testing.T, pair){
			"batches keep their boundaries and order": batchesKeepBoundariesAndOrder,
			"adjacent heads arrive apart":             adjacentHeadsArriveApart,
			"Poll does bounded work":                  pollDoesBoundedWork,
			"Poll finds all that came before":         pollFindsAllThatCameBefore,
			"Wait wakes however much was polled":      waitWakesHoweverMuchWasPolled,
			"a receiver may send":                     receiverMaySend,
			"Close ends everything":                   closeEndsEverything,
		} {
			t.Run(kind.name+"/"+name, func(t *testing.T) {
				if !kind.available {
					t.Skip("the system has none")
				}
				promise(t, newPair(t, kind.host(), kind.config))
			})
		}
	}
}

func batchesKeepBoundariesAndOrder(t *testing.T, p pair) {
	type run struct{ count, size int }
	for _, runs := range [][]run{
		{{1, 64}}, {{1, p.route.MaxDatagram}}, {{50, 1472}, {1, 100}}, {{130, 40}}, {{2, 500}, {2, 300}, {2, 700}},
		{{1, 0}, {3, 8}, {2, 0}, {1, 9}}, {{3, 16000}},
	} {
		var packets []transport.Packet
		for _, r := range runs {
			for range r.count {
				packets = append(packets, numbered(len(packets), r.size))
			}
		}
		p.roundTrip(t, packets)
	}
}

func adjacentHeadsArriveApart(t *testing.T, p pair) {
	text := []byte("one two six seventeen")
	p.roundTrip(t, []transport.Packet{{Head: text[:4]}, {Head: text[4:8]}, {Head: text[8:12]}, {Head: text[12:]}})
}

func pollDoesBoundedWork(t *testing.T, p pair) {
	const sent = 100
	for range sent {
		p.sender.say(p.route, "flood")
	}
	p.source.Wait()
	count := 0
	found := p.source.Poll(func([]byte, wire.Locator) { count++ })
	if !found || count == 0 || count == sent {
		t.Errorf("one Poll reported %v, and passed on %d of %d", found, count, sent)
	}
}

// A goodbye comes by the discovery route, while a goroutine waits on the source of the samples.
func pollFindsAllThatCameBefore(t *testing.T, p pair) {
	goodbye, discovery := p.sender.Routes(p.receiver.peer(here)).Discovery, p.receiver.Sources()[0]
	for round := range 50 {
		woke := make(chan bool, 1)
		go func() { woke <- p.source.Wait() }()
		if round%2 == 0 {
			time.Sleep(100 * time.Microsecond)
		}
		for range 3 {
			p.sender.say(p.route, "sample")
		}
		p.sender.Flush()
		p.sender.say(goodbye, "goodbye")
		for !discovery.Poll(func([]byte, wire.Locator) {}) {
			discovery.Wait()
		}
		if got := p.poll(); len(got) != 3 {
			t.Fatalf("round %d: %d of 3 samples were there with the goodbye", round, len(got))
		}
		p.roundTripAfter(t, woke)
	}
}

// roundTripAfter sends a datagram, and takes it once a Wait has returned.
func (p pair) roundTripAfter(t *testing.T, woke <-chan bool) {
	t.Helper()
	p.sender.say(p.route, "wake")
	if open := next(t, woke); !open {
		t.Fatal("Wait says that the source is closed")
	}
	eventually(t, "the datagram is found", func() bool { return len(p.poll()) == 1 })
}

func waitWakesHoweverMuchWasPolled(t *testing.T, p pair) {
	for polls := range 40 {
		for _, meanwhile := range []bool{false, true} {
			woke := make(chan bool, 1)
			wait := func() { woke <- p.source.Wait() }
			if meanwhile {
				go wait()
			}
			for range polls {
				p.source.Yield()
				runtime.Gosched()
				if got := p.poll(); len(got) != 0 {
					t.Fatalf("got %q from nowhere", got)
				}
			}
			if !meanwhile {
				go wait()
			}
			p.roundTripAfter(t, woke)
		}
	}
}

func receiverMaySend(t *testing.T, p pair) {
	back, answers := p.receiver.Routes(p.sender.peer(here)), p.sender.arrivals(t)
	route := back.Data
	if back.SharedMemory.Exists() {
		route = back.SharedMemory
	}
	p.receiver.listen(t, func(b []byte, _ wire.Locator) { p.receiver.Send(route, []transport.Packet{{Head: b}}) })
	for range 2 {
		p.sender.Send(p.route, burst)
		expect(t, answers, burst)
	}
}

func closeEndsEverything(t *testing.T, p pair) {
	var waits sync.WaitGroup
	for _, s := range p.receiver.Sources() {
		waits.Go(func() {
			for s.Wait() {
				runtime.Gosched()
			}
		})
	}
	p.sender.say(p.route, "unread")
	for range 2 {
		if err := p.receiver.Close(); err != nil {
			t.Fatal(err)
		}
	}
	waits.Wait()
	p.sender.say(p.route, "too late")
	p.receiver.say(p.receiver.Routes(p.sender.peer(here)).Data, "after closing")
	p.receiver.Flush()
	for _, n := range []node{p.sender, p.receiver} {
		if got := n.drain(); len(got) != 0 {
			t.Errorf("got %v", got)
		}
	}
}
