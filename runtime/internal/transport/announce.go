package transport

import (
	"net/netip"
	"slices"

	"github.com/zdds-go/zdds/runtime/internal/wire"
)

func (c *conn) Addresses() Addresses { return c.AddressesVia(0) }

func (c *conn) AddressesVia(index int) Addresses {
	c.mu.Lock()
	defer c.mu.Unlock()
	out := Addresses{SharedMemory: c.shared.address(), AnswerAtSource: len(c.Advertise) == 0}
	usable := c.view.Load().usable
	addresses, spares := c.advertisedVia(usable.withIndex(index))
	for n, a := range slices.Concat(addresses, spares) {
		l := locator(a, 0)
		s := c.stackFor(l.Kind)
		if n >= len(addresses) {
			l.Kind += wire.LocatorSpare
		}
		l.Port = uint32(s.discovery.Port())
		out.DiscoveryUnicast = append(out.DiscoveryUnicast, l)
		l.Port = uint32(s.data.Port())
		out.DataUnicast = append(out.DataUnicast, l)
	}
	for _, s := range c.stacks {
		if usable.find(func(i *Interface) bool { return i.Multicast && s.discoveryGroup.joined(i) }) != nil {
			out.DiscoveryMulticast = append(out.DiscoveryMulticast, s.discoveryGroup.locator)
		}
		if s.invitesMulticastData(usable) {
			out.DataMulticast = append(out.DataMulticast, s.dataGroup.locator)
		}
	}
	return out
}

// invitesMulticastData is false on Wi-Fi, which sends multicast slowly and without retries.
func (s *stack) invitesMulticastData(usable interfaces) bool {
	return usable.find(func(i *Interface) bool { return i.Multicast && s.dataGroup.joined(i) }) != nil &&
		usable.find(func(i *Interface) bool { return i.Wireless }) == nil
}

// advertisedVia returns the addresses to announce by an interface, or by none in particular.
func (c *conn) advertisedVia(via *Interface) (addresses, spares []netip.Addr) {
	all := c.advertised()
	if via == nil || len(c.Advertise) > 0 {
		return all, nil
	}
	if via.Loopback {
		// A program that is confined to loopback sends nowhere else. Fast DDS keeps only the first four.
		if via.has(ipv4Family.loopback) && !slices.Contains(all, ipv4Family.loopback) {
			all = slices.Insert(all, 1, ipv4Family.loopback)
		}
		return all, nil
	}
	for _, a := range all {
		if via.has(a) {
			addresses = append(addresses, a)
		} else if len(spares) < maxSpareAddresses {
			spares = append(spares, a)
		}
	}
	return addresses, spares
}

// advertised returns the addresses to announce. Loopback means another host to a remote
// peer, so it is announced only when there is nothing else.
func (c *conn) advertised() []netip.Addr {
	if len(c.Advertise) > 0 && !c.confined {
		return c.Advertise
	}
	var routable, linkLocal, loopback []netip.Addr
	for _, i := range c.view.Load().usable {
		for _, p := range i.Addresses {
			switch a := p.Addr(); {
			case a == ipv4Family.loopback || a == ipv6Family.loopback:
				loopback = append(loopback, a)
			case a.IsLinkLocalUnicast():
				linkLocal = append(linkLocal, a)
			case !a.IsLoopback():
				routable = append(routable, a)
			}
		}
	}
	if len(routable)+len(linkLocal) == 0 {
		return loopback
	}
	// Fast DDS keeps only the first four, and by default has only IPv4.
	slices.SortStableFunc(routable, func(a, b netip.Addr) int { return a.BitLen() - b.BitLen() })
	return append(routable, linkLocal...)
}

func (c *conn) AnnounceRoutes() []Route {
	c.mu.Lock()
	defer c.mu.Unlock()
	v := c.view.Load()
	routes := make([]Route, 0, 2*probeStep)
	for _, s := range c.stacks {
		for _, i := range v.usable {
			if s.discoveryGroup.joined(&i) {
				routes = append(routes, s.route(s.discoveryGroup.locator, &i, i.MTU).forDiscovery())
			}
		}
	}
	probes := c.probes(v)
	seen := make(map[wire.Locator]bool, probeStep*len(probes))
	for _, p := range probes {
		route := c.unicastRoute(v, locator(p.address, p.ports[0]), p.address.Zone()).forDiscovery()
		if !route.Exists() {
			continue
		}
		own := c.stackFor(route.Locator.Kind).discovery.Port()
		for _, port := range p.ports {
			route.Locator.Port = uint32(port)
			if !seen[route.Locator] && (port != own || !v.all.isLocal(p.address)) {
				seen[route.Locator] = true
				routes = append(routes, route)
			}
		}
	}
	return routes
}

// probe is a host to announce to by unicast.
type probe struct {
	address netip.Addr
	ports   []uint16
}

func (c *conn) probes(v *view) []probe {
	var probes []probe
	if c.Discovery != DiscoverPeers {
		// Some programs on this host may not hear multicast. If ours do, the first few ports are enough.
		count := probeStep
		if c.loopbackMulticastFails(v) {
			count = c.probeCount(v, ipv4Family.loopback)
		}
		probes = append(probes, probe{ipv4Family.loopback, c.standardPorts(count)})
	}
	for _, p := range c.listed {
		for _, a := range p.addresses {
			if p.port != 0 {
				probes = append(probes, probe{a, []uint16{p.port}})
			} else {
				probes = append(probes, probe{a, c.standardPorts(c.probeCount(v, a))})
			}
		}
	}
	return probes
}

func (c *conn) standardPorts(count int) []uint16 {
	ports := make([]uint16, min(count, c.indices()))
	for index := range ports {
		ports[index] = uint16(wire.DiscoveryUnicastPort(c.Domain, index))
	}
	return ports
}

// probeCount returns how many standard ports to try at a host. Participants take the
// lowest that is free, so it is enough to stay ahead of the highest seen there.
func (c *conn) probeCount(v *view, a netip.Addr) int {
	return max(probeStep, c.probeCounts[v.hostKey(a)])
}

// hostKey gives all of this host's addresses one name.
func (v *view) hostKey(a netip.Addr) netip.Addr {
	if v.all.isLocal(a) {
		return ipv4Family.loopback
	}
	return a.WithZone("")
}

// noteParticipant widens the probing of a host at which a high port is in use.
func (c *conn) noteParticipant(v *view, at netip.AddrPort) {
	index := (int(at.Port()) - wire.DiscoveryUnicastPort(c.Domain, 0)) / 2
	count := (index + probeStep/2 + probeStep) / probeStep * probeStep
	key := v.hostKey(at.Addr())
	if index >= c.indices() || count <= c.probeCount(v, key) {
		return
	}
	listed := func(p listedPeer) bool {
		return p.port == 0 && slices.ContainsFunc(p.addresses, func(a netip.Addr) bool { return v.hostKey(a) == key })
	}
	probed := slices.ContainsFunc(c.listed, listed) || key.IsLoopback() && c.loopbackMulticastFails(v)
	if probed || key.IsLoopback() {
		c.probeCounts[key] = count
	}
	if probed {
		c.notify()
	}
}
