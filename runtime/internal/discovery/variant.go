package discovery

import (
	"slices"

	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// variant is what the addresses in our announcement depend on.
type variant struct {
	via  int // the interface that it leaves by
	ipv4 bool
	// A bridge or a relay may rewrite the source of multicast, but passes on no answer to it.
	multicast bool
}

func variantFor(r transport.Route) variant {
	return variant{r.Via, r.Locator.Kind == wire.LocatorUDPv4, r.Locator.AddrPort().Addr().IsMulticast()}
}

// hideIPv6 keeps IPv6 addresses from other vendors that hear us by IPv4. Dust DDS panics on sending to one.
func hideIPv6(a *transport.Addresses) {
	if !slices.ContainsFunc(a.DiscoveryUnicast, func(l wire.Locator) bool { return l.Kind == wire.LocatorUDPv4 }) {
		return
	}
	for _, list := range []*[]wire.Locator{&a.DiscoveryUnicast, &a.DiscoveryMulticast, &a.DataUnicast} {
		*list = slices.Clone(*list)
		for i, l := range *list {
			if l.Kind == wire.LocatorUDPv6 {
				(*list)[i].Kind += wire.LocatorSpare
			}
		}
	}
}
