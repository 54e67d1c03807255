//go:build !zdds_portable

package transport_test

import (
	"runtime"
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
