//go:build !linux || zdds_portable

package transport

import (
	"errors"
	"net"
	"net/netip"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/net/ipv4"
	"golang.org/x/net/ipv6"

	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// multicaster is what ipv4.PacketConn and ipv6.PacketConn share.
type multicaster interface {
	JoinGroup(*net.Interface, net.Addr) error
	LeaveGroup(*net.Interface, net.Addr) error
	SetMulticastInterface(*net.Interface) error
	SetMulticastLoopback(bool) error
}

// portableSocket uses the net package, whose reads block. So Poll reads only what the system
// says is there. Wait reads nothing, since Poll could not find a datagram that Wait had in hand.
type portableSocket struct {
	conn      *net.UDPConn
	raw       syscall.RawConn
	multicast multicaster
	address   netip.AddrPort
	buffer    int

	// seen says that Wait has found a datagram that is still there. It is set while reads are
	// locked out, and cleared after each.
	seen     atomic.Bool
	received []byte // belongs to Poll, as does pending
	pending  bool
	// These ask the system for Wait and for Poll. They are bound once, so that neither allocates.
	setSeen    func(socket uintptr) bool
	setPending func(socket uintptr)

	sending sync.Mutex
	joined  []byte
	via     int // the interface that multicast now leaves by
}

func (system) Listen(b Binding) (Socket, error) {
	network := "udp6"
	if b.Address.Addr().Is4() {
		network = "udp4"
	}
	// Given a multicast address, the net package binds the wildcard and shares the port.
	conn, err := net.ListenUDP(network, net.UDPAddrFromAddrPort(b.Address))
	const windowsAddressInUse, windowsAccess = syscall.Errno(10048), syscall.Errno(10013)
	if errors.Is(err, syscall.EADDRINUSE) || errors.Is(err, windowsAddressInUse) || errors.Is(err, windowsAccess) {
		return nil, ErrPortTaken
	}
	if err != nil {
		return nil, err
	}
	s := &portableSocket{
		conn: conn, multicast: ipv6.NewPacketConn(conn), buffer: b.Buffer,
		address:  netip.AddrPortFrom(b.Address.Addr(), conn.LocalAddr().(*net.UDPAddr).AddrPort().Port()),
		received: make([]byte, 1<<16),
	}
	s.raw, _ = conn.SyscallConn() // it fails only for a nil connection
	s.setPending = func(socket uintptr) { s.pending = readable(socket) }
	s.setSeen = func(socket uintptr) bool {
		seen := readable(socket)
		s.seen.Store(seen)
		return seen
	}
	if b.Address.Addr().Is4() {
		s.multicast = ipv4.NewPacketConn(conn)
	}
	// The BSDs refuse a size above their limit.
	err = conn.SetReadBuffer(s.buffer)
	for err != nil && s.buffer > 1<<16 {
		s.buffer /= 2
		err = conn.SetReadBuffer(s.buffer)
	}
	err = errors.Join(err, conn.SetWriteBuffer(max(s.buffer, 1<<16)), s.multicast.SetMulticastLoopback(true))
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return s, nil
}

func (s *portableSocket) Port() uint16    { return s.address.Port() }
func (s *portableSocket) Buffer() int     { return s.buffer }
func (s *portableSocket) Spinnable() bool { return false }
func (s *portableSocket) Yield()          {}
func (s *portableSocket) Hold() bool      { return false }

func (s *portableSocket) Join(index int) error {
	i, err := net.InterfaceByIndex(index)
	if err != nil {
		return err
	}
	return s.multicast.JoinGroup(i, net.UDPAddrFromAddrPort(s.address))
}

func (s *portableSocket) Leave(index int) {
	// The system may have ended the membership with the interface.
	_ = s.multicast.LeaveGroup(&net.Interface{Index: index}, net.UDPAddrFromAddrPort(s.address))
}

func (s *portableSocket) Send(to Destination, packets []Packet) (dropped int, err error) {
	s.sending.Lock()
	defer s.sending.Unlock()
	if a := to.Address.Addr(); a.IsMulticast() {
		err = s.sendMulticastVia(to.Interface)
	} else if to.Interface != 0 {
		to.Address = netip.AddrPortFrom(a.WithZone(strconv.Itoa(to.Interface)), to.Address.Port())
	}
	for n, p := range packets {
		datagram := p.Head
		if len(p.Body) > 0 {
			s.joined = append(append(s.joined[:0], p.Head...), p.Body...)
			datagram = s.joined
		}
		if err == nil {
			err = s.conn.SetWriteDeadline(time.Now().Add(sendTimeout))
		}
		if err == nil {
			_, err = s.conn.WriteToUDPAddrPort(datagram, to.Address)
		}
		if err != nil {
			return len(packets) - n, err
		}
	}
	return 0, nil
}

func (s *portableSocket) sendMulticastVia(index int) error {
	if index == s.via {
		return nil
	}
	i, err := net.InterfaceByIndex(index)
	if err == nil {
		err = s.multicast.SetMulticastInterface(i)
	}
	if err == nil {
		s.via = index
	}
	return err
}

func (s *portableSocket) Wait() bool {
	err := s.raw.Read(s.setSeen)
	return !errors.Is(err, net.ErrClosed)
}

func (s *portableSocket) Poll(receive func([]byte, wire.Locator)) bool {
	// The next Wait asks whether there is more, so a lone datagram costs one question less.
	if s.seen.Load() {
		return s.read(receive)
	}
	for count := range pollBatch {
		err := s.raw.Control(s.setPending)
		if err != nil || !s.pending {
			return count > 0
		}
		s.read(receive)
	}
	return true
}

// read takes a datagram that is known to be there, and reports false if the socket is closed.
// It may have to let a Wait return first, which the same datagram has already woken.
func (s *portableSocket) read(receive func([]byte, wire.Locator)) bool {
	length, from, err := s.conn.ReadFromUDPAddrPort(s.received)
	s.seen.Store(false)
	if err == nil {
		receive(s.received[:length:length], wire.UDPLocator(from))
	}
	return !errors.Is(err, net.ErrClosed)
}

func (s *portableSocket) Close() error { return s.conn.Close() }
