//go:build !zdds_portable

package transport

import (
	"net/netip"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// shortcutAfter is how many datagrams go the common way for each shortcut that is opened.
const shortcutAfter = 32

// shortcuts are sockets connected to the busiest ports on this host. They save the kernel a
// search for the route, which is a tenth of a round trip. Other hosts get none, since
// firewalls and NAT expect our data to come from the port that we announce.
// The owner's lock guards them as it does its own descriptor.
type shortcuts struct {
	all    [8]shortcut
	next   int // to be considered for replacement
	misses atomic.Uint32
}

type shortcut struct {
	to   netip.AddrPort // zero if not open
	fd   int
	used atomic.Bool // since it was last considered
}

// send reports whether it has sent the datagram, and if not, whether to call add.
// Any failure is left to the common socket: the kernel may be reporting an earlier datagram's.
func (s *shortcuts) send(to netip.AddrPort, datagram []byte) (sent, worthAdding bool) {
	c := s.find(to)
	if c == nil {
		return false, s.misses.Add(1)%shortcutAfter == 0
	}
	if !c.used.Load() {
		c.used.Store(true)
	}
	return sendto(c.fd, datagram, nil) == 0, false
}

func (s *shortcuts) find(to netip.AddrPort) *shortcut {
	for i := range s.all {
		if s.all[i].to == to {
			return &s.all[i]
		}
	}
	return nil
}

// add takes the next place in turn, unless that is in use.
func (s *shortcuts) add(to netip.AddrPort) {
	c := &s.all[s.next]
	if s.next = (s.next + 1) % len(s.all); c.used.Swap(false) || s.find(to) != nil {
		return
	}
	c.close()
	fd, err := udpSocket(to.Addr())
	if err != nil {
		return
	}
	if unix.Connect(fd, socketAddress(to)) != nil {
		_ = unix.Close(fd)
		return
	}
	c.to, c.fd = to, fd
}

func (s *shortcuts) close() {
	for i := range s.all {
		s.all[i].close()
	}
}

func (c *shortcut) close() {
	if c.to.IsValid() {
		_ = unix.Close(c.fd) // what is queued is still sent
		c.to = netip.AddrPort{}
	}
}
