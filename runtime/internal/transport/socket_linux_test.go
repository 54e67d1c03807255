//go:build !zdds_portable

package transport_test

import (
	"testing"

	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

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
