package transport

import (
	"errors"
	"fmt"
	"net/netip"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// family holds what differs between IPv4 and IPv6.
type family struct {
	kind                      wire.LocatorKind
	wildcard, loopback, group netip.Addr
	headers                   int // of IP and UDP
}

var (
	ipv4Family = family{wire.LocatorUDPv4, netip.IPv4Unspecified(), netip.AddrFrom4([4]byte{127, 0, 0, 1}), wire.DiscoveryGroup, 28}
	// RTPS names no IPv6 group. This one is Cyclone's.
	ipv6Family = family{wire.LocatorUDPv6, netip.IPv6Unspecified(), netip.IPv6Loopback(), netip.MustParseAddr("ff02::ffff:239.255.0.1"), 48}
)

// stack is a participant's sockets in one family.
type stack struct {
	family
	discovery, data           Socket
	discoveryGroup, dataGroup *group // nil without multicast
}

// bindUnicast opens each stack's two ports: the fixed ones, else the lowest free standard
// pair, which is where peers without multicast look, else any.
func (c *conn) bindUnicast() error {
	if c.Port != 0 {
		return c.bindPorts(c.Port, c.Port+1)
	}
	for index := range c.indices() {
		err := c.bindPorts(wire.DiscoveryUnicastPort(c.Domain, index), wire.UserUnicastPort(c.Domain, index))
		if !errors.Is(err, ErrPortTaken) {
			return err
		}
	}
	return c.bindPorts(0, 0)
}

// indices returns how many standard pairs the domain has: the last domain runs out of ports.
func (s *settings) indices() int {
	return min(indices, (1<<16-wire.DiscoveryUnicastPort(s.Domain, 0))/2)
}

// bindPorts opens all of the unicast sockets or none.
func (c *conn) bindPorts(discovery, data int) (err error) {
	for _, s := range c.stacks {
		address := s.wildcard
		if c.confined {
			address = s.loopback
		}
		s.discovery, err = c.listen(address, discovery, false)
		if err == nil {
			s.data, err = c.listen(address, data, true)
		}
		if err != nil {
			_ = c.closeSockets() // the failure to bind is the one to report
			c.sockets = nil
			return err
		}
	}
	return nil
}

func (c *conn) listen(address netip.Addr, port int, bulk bool) (Socket, error) {
	at := netip.AddrPortFrom(address, uint16(port))
	socket, err := c.host.Listen(Binding{Address: at, Buffer: c.SocketBuffer, Bulk: bulk, Overflowed: c.overflowed, Oversized: c.oversized})
	if err != nil {
		return nil, fmt.Errorf("bind UDP %v: %w", at, err)
	}
	c.sockets = append(c.sockets, socket)
	return socket, nil
}

func (c *conn) overflowed(count int) {
	first := c.Drops.Add(DropSocketOverflow, count)
	if granted := c.stacks[0].data.Buffer(); first && granted < c.SocketBuffer {
		c.Logger.Warn("datagrams overflowed a small receive buffer: reliable data is repaired, best-effort data is lost; raise the system's limit (net.core.rmem_max)",
			"granted", granted, "wanted", c.SocketBuffer)
	}
}

// oversized has routes chosen again, at most once a second, since the cause may last.
func (c *conn) oversized() {
	now := time.Now().Unix()
	last := c.lastOversized.Swap(now)
	if last != now {
		c.notify()
	}
}

func (c *conn) closeSockets() (err error) {
	for _, s := range c.sockets {
		err = errors.Join(err, s.Close())
	}
	return err
}

// stackFor returns the stack that can send to a kind of locator, or nil.
func (c *conn) stackFor(kind wire.LocatorKind) *stack {
	for _, s := range c.stacks {
		if s.kind == kind {
			return s
		}
	}
	return nil
}

func locator(a netip.Addr, port uint16) wire.Locator {
	return wire.UDPLocator(netip.AddrPortFrom(a, port))
}
