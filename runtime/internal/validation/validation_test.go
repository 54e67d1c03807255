package validation

import (
	"net/netip"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

func TestAddressIsLimitedUntilItIsValidated(t *testing.T) {
	routeTo := func(address string) transport.Route {
		return transport.Route{Locator: wire.UDPLocator(netip.MustParseAddrPort(address))}
	}
	first, second := routeTo("10.1.0.1:7410"), routeTo("10.2.0.1:7410")
	l, now := NewLimiter(packetUnit), clock.Time(time.Hour)
	a := l.Track()
	packets := make([]transport.Packet, 100)
	for i := range packets {
		packets[i].Head = []byte{1}
	}
	expect := func(when string, route transport.Route, want int, active bool) {
		t.Helper()
		now = now.Add(time.Hour)
		if got := l.Allow(a, route, packets, now); got != want || l.Active() != active {
			t.Errorf("%s: %d packets pass, want %d; active: %v", when, got, want, l.Active())
		}
	}
	const forData = burstSeconds - 1 // the rest is kept for discovery
	a.Expect(first)
	expect("at first", first, forData, true)
	a.Validate(first.Locator.AddrPort().Addr())
	expect("once validated", first, len(packets), false)
	a.Expect(second)
	expect("at a new address", second, forData, true)
	expect("at the old one", first, len(packets), true)
	a.Authenticate()
	expect("once authenticated", second, len(packets), false)
}
