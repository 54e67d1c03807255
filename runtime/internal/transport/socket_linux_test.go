//go:build !zdds_portable

package transport_test

import (
	"os"
	"runtime"
	"strconv"
	"testing"

	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

func TestHotPathsDoNotAllocate(t *testing.T) {
	for _, role := range []string{"udp", "shared"} {
		send, await := echoed(t, role)
		for _, packet := range []transport.Packet{numbered(0, 64), numbered(0, 9000)} {
			packets := []transport.Packet{packet}
			if allocations := testing.AllocsPerRun(100, func() { send(packets); await() }); allocations != 0 {
				t.Errorf("%s: %v allocations for a round trip", role, allocations)
			}
		}
	}
}

func TestOverflowIsCounted(t *testing.T) {
	small := udpConfig
	small.SocketBuffer = 16 << 10
	a, b := open(t, transport.System(), udpConfig), open(t, transport.System(), small)
	route, received := a.Routes(b.peer(here)).Data, 0
	for _, count := range []int{200, 1} {
		for range count {
			a.Send(route, []transport.Packet{numbered(0, 1000)})
		}
		for b.Sources()[1].Poll(func([]byte, wire.Locator) { received++ }) {
		}
	}
	if lost := b.dropped("socket_overflow"); lost == 0 || received+int(lost) != 201 {
		t.Errorf("%d received and %d counted", received, lost)
	}
}

func descriptors(t *testing.T) int {
	open, err := os.ReadDir("/proc/self/fd")
	if err != nil {
		t.Fatal(err)
	}
	return len(open)
}

// The kernel reports a closed port to a connected socket by failing its next send.
func TestBusyLocalPortThatReopensLosesNothing(t *testing.T) {
	a, b := open(t, transport.System(), udpConfig), open(t, transport.System(), udpConfig)
	route, again := a.Routes(b.peer(here)).Data, udpConfig
	again.Port = int(b.Addresses().DiscoveryUnicast[0].Port)
	for range 100 {
		a.say(route, "busy")
	}
	_ = b.Close()
	a.say(route, "refused")
	b = open(t, transport.System(), again)
	a.say(route, "first")
	if _, ok := b.drain()["first"]; !ok || a.dropped("send_failed") != 0 {
		t.Errorf("arrived: %v; %d failures", ok, a.dropped("send_failed"))
	}
}

func TestManyBusyLocalPortsTakeFewDescriptors(t *testing.T) {
	const peers, rounds = 20, 100
	var receivers []node
	for range peers {
		receivers = append(receivers, open(t, transport.System(), udpConfig))
	}
	before := descriptors(t)
	a := open(t, transport.System(), udpConfig)
	idle := descriptors(t)
	for n := range rounds {
		for _, b := range receivers {
			a.say(a.Routes(b.peer(here)).Data, strconv.Itoa(n))
		}
	}
	for _, b := range receivers {
		if got := len(b.drain()); got != rounds {
			t.Errorf("%d of %d arrived", got, rounds)
		}
	}
	busy := descriptors(t)
	if _ = a.Close(); busy <= idle || busy > idle+8 || descriptors(t) != before {
		t.Errorf("descriptors: %d before, %d idle, %d busy, %d after", before, idle, busy, descriptors(t))
	}
}

func TestWaitWakesHoweverMuchWasPolled(t *testing.T) {
	a, b := open(t, transport.System(), udpConfig), open(t, transport.System(), udpConfig)
	route, source := a.Routes(b.peer(here)).Data, b.Sources()[1]
	poll := func() bool { return source.Poll(func([]byte, wire.Locator) {}) }
	for polls := range 40 {
		for _, meanwhile := range []bool{false, true} {
			woke := make(chan bool)
			wait := func() { woke <- source.Wait() }
			if meanwhile {
				go wait()
			}
			for range polls {
				runtime.Gosched()
				poll()
			}
			if a.say(route, "wake"); !meanwhile {
				go wait()
			}
			if !next(t, woke) || !poll() {
				t.Fatalf("no datagram after %d polls", polls)
			}
		}
	}
}
