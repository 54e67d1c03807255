package transport

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/zdds-go/zdds/runtime/internal/transport/shm"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

func (c *conn) Routes(p Peer) Routes {
	c.mu.Lock()
	defer c.mu.Unlock()
	v := c.view.Load()
	heard := p.HeardFrom.AddrPort().Addr()
	if p.HeardFrom.Kind == shm.LocatorKind {
		heard = ipv4Family.loopback
	}
	if p.Prefix == c.Prefix {
		heard, p.SharedMemory = ipv4Family.loopback, c.shared.address()
		own := c.stacks[0]
		p.DiscoveryUnicast = []wire.Locator{locator(heard, own.discovery.Port())}
		p.DataUnicast = []wire.Locator{locator(heard, own.data.Port())}
	}
	if c.beyondSite(v, heard) {
		return Routes{}
	}
	if r, translated := c.translatedRoutes(v, p); translated {
		return r
	}
	r := Routes{
		Discovery: c.choose(v, p.DiscoveryUnicast, heard).forDiscovery(),
		Data:      c.choose(v, p.DataUnicast, heard),
	}
	if r.Discovery.Exists() {
		c.noteParticipant(v, r.Discovery.Locator.AddrPort())
	}
	if p.Prefix != c.Prefix {
		r.Multicast = c.multicastRoute(v, p.DataMulticast, cmp.Or(r.Data, r.Discovery).Locator.AddrPort().Addr())
	}
	if r.Data.Local {
		r.SharedMemory = c.shared.route(p, r.Data)
	}
	return r
}

func (c *conn) IsNeighbour(a netip.Addr) bool {
	v := c.view.Load()
	return isUnicast(a) && (v.all.isLocal(a) || v.usable.onLink(a) != nil)
}

func (c *conn) Forget(prefix wire.GUIDPrefix) { c.shared.forget(prefix) }

// likelihood ranks a peer's addresses by how sure we are of reaching it there.
type likelihood int

const (
	unusable      likelihood = iota
	ours                     // a port forwarded from this host, or a private address that both hosts use
	routed                   // through a gateway, which may lead nowhere
	onSubnet                 // though a private subnet may exist at both ends
	answered                 // its announcement came from there
	onSubnetHeard            // on a subnet of the interface that leads to the announcement's source
	certain
)

// choose returns the route to the likeliest of a peer's locators.
func (c *conn) choose(v *view, locators []wire.Locator, heard netip.Addr) Route {
	var best, fallback Route
	rank := unusable
	for _, l := range candidates(locators, heard) {
		at := l.AddrPort()
		if !at.IsValid() || at.Addr().IsMulticast() {
			continue
		}
		if r := c.rank(v, at.Addr(), heard); r > rank {
			if route := c.unicastRoute(v, wire.UDPLocator(at), ""); route.Exists() {
				best, rank = route, r
			}
		}
		// Where nothing announced will do, the announcement's source may.
		if rank == unusable && !fallback.Exists() && heard.IsValid() {
			source := heard
			if heard.IsUnspecified() || c.confined && v.all.isLocal(heard) {
				source = ipv4Family.loopback
			}
			fallback = c.unicastRoute(v, locator(source, at.Port()), "")
		}
	}
	return cmp.Or(best, fallback)
}

// candidates returns a peer's first locators, and the one that it was heard from if that comes later.
func candidates(locators []wire.Locator, heard netip.Addr) []wire.Locator {
	first := slices.Clip(locators[:min(len(locators), MaxCandidates)])
	if n := slices.IndexFunc(locators, func(l wire.Locator) bool { return l.AddrPort().Addr() == heard }); n >= MaxCandidates {
		return append(first, locators[n])
	}
	return first
}

func (c *conn) rank(v *view, a, heard netip.Addr) likelihood {
	sameHost := v.all.isLocal(heard)
	onLink := v.usable.onLink(a)
	switch {
	case !isUnicast(a) || a.Is4In6():
		return unusable
	case v.all.isLocal(a) && sameHost, a == heard && onLink != nil:
		return certain
	case a.IsLoopback() && heard.IsValid():
		return unusable
	case v.all.isLocal(a):
		return ours
	case a == heard:
		return answered
	case onLink == nil:
		return routed
	}
	switch via, _ := c.path(v, heard); {
	case via != onLink || isLinkLocal6(a):
		return onSubnet
	case a.Is4() && heard.Is6():
		return certain // and it comes first, since a firewall is often opened for IPv4 alone
	}
	return onSubnetHeard
}

// path returns the usable interface that leads to a, or nil, and the MTU on the way.
func (c *conn) path(v *view, a netip.Addr) (*Interface, int) {
	var via *Interface
	switch {
	case !isUnicast(a) || c.confined && !a.IsLoopback() || c.beyondSite(v, a):
	case v.all.isLocal(a):
		via = v.usable.loopback()
	default:
		via = v.usable.onLink(a)
		if via != nil {
			break
		}
		if path, ok := c.host.PathTo(a); ok {
			via = v.usable.owner(path.Source)
			if via != nil && path.MTU != 0 {
				return via, path.MTU
			}
		}
	}
	if via == nil {
		return nil, 0
	}
	return via, via.MTU
}

// unicastRoute returns the route to l, if there is one. zone may name the link of a link-local address.
func (c *conn) unicastRoute(v *view, l wire.Locator, zone string) Route {
	s, a := c.stackFor(l.Kind), l.AddrPort().Addr()
	if s == nil {
		return Route{}
	}
	via, mtu := c.path(v, a)
	if isLinkLocal6(a) && !c.confined {
		named := v.usable.find(func(i *Interface) bool { return i.Name == zone })
		sole := v.usable.find(func(i *Interface) bool { return !i.Loopback && i.source(a).IsValid() })
		via = cmp.Or(named, v.usable.owner(a), v.usable.onLink(a), sole)
		if via != nil {
			mtu = via.MTU
		}
	}
	if via == nil {
		return Route{}
	}
	r := s.route(l, via, mtu)
	r.Local = v.all.isLocal(a)
	r.offLink = !r.Local && v.usable.onLink(a) == nil
	if via.Loopback && !r.Local {
		r.Via = 0
	}
	return r
}

// multicastRoute returns the route to a group of the peer at a, if multicast is known to get there.
func (c *conn) multicastRoute(v *view, groups []wire.Locator, a netip.Addr) Route {
	via := v.usable.onLink(a)
	if a.IsLoopback() {
		via = v.usable.loopback()
	} else if v.all.isLocal(a) {
		return Route{} // it would flood the subnet to reach this host
	}
	for _, l := range groups {
		s, group := c.stackFor(l.Kind), l.AddrPort().Addr()
		if s != nil && group.IsMulticast() && group.Is4() == a.Is4() &&
			s.dataGroup.joined(via) && !via.Wireless && c.multicastSenders.contains(a) {
			return s.route(l, via, via.MTU)
		}
	}
	return Route{}
}

// route supposes that the peer's receive buffer is like ours.
func (s *stack) route(l wire.Locator, via *Interface, mtu int) Route {
	if mtu <= 0 { // as Windows reports for loopback
		mtu = 1 << 16
	}
	r := Route{Locator: l, Via: via.Index, MaxDatagram: min(max(mtu, minMTU)-s.headers, maxDatagram) &^ 3}
	r.Capacity = max(s.data.Buffer(), r.MaxDatagram)
	if a := l.AddrPort().Addr(); a.IsMulticast() || isLinkLocal6(a) {
		r.Interface = via.Index
	}
	return r
}

func (r Route) forDiscovery() Route {
	r.discovery = r.Exists()
	return r
}
