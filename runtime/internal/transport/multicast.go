package transport

import (
	"net/netip"
	"slices"
	"sync"

	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// group is a socket bound to a multicast address.
type group struct {
	Socket
	locator wire.Locator
	joins   map[int]error // by interface; guarded by conn.mu
}

func (c *conn) bindMulticast() (err error) {
	if c.Discovery == DiscoverPeers {
		return nil
	}
	for _, s := range c.stacks {
		s.discoveryGroup, err = c.bindGroup(s, wire.DiscoveryMulticastPort(c.Domain), false)
		if err != nil {
			return err
		}
		s.dataGroup, err = c.bindGroup(s, wire.UserMulticastPort(c.Domain), true)
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *conn) bindGroup(s *stack, port int, bulk bool) (*group, error) {
	socket, err := c.listen(s.group, port, bulk)
	return &group{socket, locator(s.group, uint16(port)), map[int]error{}}, err
}

func (g *group) joined(i *Interface) bool {
	if g == nil || i == nil {
		return false
	}
	err, tried := g.joins[i.Index]
	return tried && err == nil
}

// rejoin brings a stack's memberships into line with the usable interfaces.
func (c *conn) rejoin(s *stack, usable interfaces) {
	if s.discoveryGroup == nil {
		return
	}
	// On loopback Linux carries IPv4 multicast, and no IPv6, whatever the interface says.
	wanted := slices.DeleteFunc(slices.Clone(usable), func(i Interface) bool {
		return !i.source(s.group).IsValid() || !i.Multicast && !i.Loopback || i.Loopback && s.group.Is6()
	})
	for _, g := range []*group{s.discoveryGroup, s.dataGroup} {
		for index := range g.joins {
			if wanted.withIndex(index) == nil {
				g.Leave(index)
				delete(g.joins, index)
			}
		}
		for _, i := range wanted {
			if g.joined(&i) {
				continue
			}
			err := g.Join(i.Index)
			if err != nil && g.joins[i.Index] == nil && i.Multicast && g == s.discoveryGroup {
				c.Logger.Warn("cannot receive multicast on an interface; name the interfaces to use, or list peers", "interface", i.Name, "error", err)
			}
			g.joins[i.Index] = err
		}
	}
}

// loopbackMulticastFails reports whether multicast fails within the host, where a firewall or
// a sandbox may drop it although the group was joined.
func (c *conn) loopbackMulticastFails(v *view) bool {
	return !c.stacks[0].discoveryGroup.joined(v.usable.loopback()) || c.echoOverdue.Load() && !c.multicastSenders.contains(ipv4Family.loopback)
}

// multicastSenders are the addresses from which multicast has arrived. Many networks
// drop it silently, so data goes by multicast only where announcements have come by it.
type multicastSenders struct {
	mu    sync.Mutex
	heard map[netip.Addr]bool // false: asked about, and not yet heard
}

func (m *multicastSenders) set(a netip.Addr, heard bool) {
	if m.heard == nil {
		m.heard = map[netip.Addr]bool{}
	}
	if _, known := m.heard[a]; known || len(m.heard) < maxMulticastSenders {
		m.heard[a] = heard
	}
}

// add reports whether it changes an answer that has been given.
func (m *multicastSenders) add(a netip.Addr) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	heard, asked := m.heard[a]
	m.set(a, true)
	return asked && !heard
}

func (m *multicastSenders) contains(a netip.Addr) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.set(a, m.heard[a])
	return m.heard[a]
}

// noteMulticast sees each datagram that comes to a discovery group, and keeps it.
func (c *conn) noteMulticast(_ []byte, from wire.Locator) bool {
	changed := c.multicastSenders.add(from.AddrPort().Addr())
	if changed {
		c.notify()
	}
	return true
}
