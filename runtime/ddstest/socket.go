package ddstest

import (
	"cmp"
	"errors"
	"net/netip"
	"slices"

	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

const (
	firstEphemeralPort = 49152
	maxDatagram        = 65507
)

var (
	errUnreachable = errors.New("network is unreachable")
	errTooLong     = errors.New("message too long")
)

// socket is guarded by its network's lock.
type socket struct {
	source
	host    *Host
	address netip.AddrPort
	buffer  int
	joined  map[int]bool
	report  func(overflows int)

	queue     []Datagram
	queued    int
	overflows int
}

// Listen opens a socket. It is for participants to call.
func (p *Process) Listen(b transport.Binding) (transport.Socket, error) {
	h := p.Host
	h.network.mu.Lock()
	defer h.network.mu.Unlock()
	address, port := b.Address.Addr(), b.Address.Port()
	taken := func(s *socket) bool {
		other := s.address.Addr()
		return s.Port() == port && other.Is4() == address.Is4() && (!other.IsMulticast() || !address.IsMulticast())
	}
	if port == 0 {
		for port = firstEphemeralPort; port != 0 && slices.ContainsFunc(h.sockets, taken); {
			port++
		}
	}
	if port == 0 || slices.ContainsFunc(h.sockets, taken) {
		return nil, transport.ErrPortTaken
	}
	s := &socket{
		source: p.newSource(b.Bulk), host: h, address: netip.AddrPortFrom(address, port), joined: map[int]bool{},
		buffer: min(b.Buffer, cmp.Or(h.network.config.SocketBuffer, b.Buffer)), report: b.Overflowed,
	}
	h.sockets = append(h.sockets, s)
	return s, nil
}

// BoundPorts lists the ports of the host's sockets. It is for participants to call.
func (h *Host) BoundPorts() (ports []uint16, err error) {
	h.network.mu.Lock()
	defer h.network.mu.Unlock()
	for _, s := range h.sockets {
		ports = append(ports, s.Port())
	}
	return ports, nil
}

func (s *socket) Port() uint16 { return s.address.Port() }
func (s *socket) Buffer() int  { return s.buffer }

func (s *socket) Join(index int) error {
	s.host.network.mu.Lock()
	defer s.host.network.mu.Unlock()
	s.joined[index] = true
	return nil
}

func (s *socket) Leave(index int) {
	s.host.network.mu.Lock()
	defer s.host.network.mu.Unlock()
	delete(s.joined, index)
}

func (s *socket) Send(to transport.Destination, packets []transport.Packet) (dropped int, err error) {
	for _, p := range packets {
		flights, failure := s.route(to, slices.Concat(p.Head, p.Body))
		if failure != nil {
			dropped, err = dropped+1, failure
		}
		s.process.whenRunning(func() { s.host.network.transmit(flights) })
	}
	return dropped, err
}

// route returns where one datagram goes.
func (s *socket) route(to transport.Destination, data []byte) ([]flight, error) {
	h, n := s.host, s.host.network
	n.mu.Lock()
	defer n.mu.Unlock()
	index, source := to.Interface, to.Source
	if !to.Address.Addr().IsMulticast() {
		index, source = h.route(to.Address.Addr())
	}
	switch {
	case s.closed || s.process.dead:
		return nil, nil
	case len(data) > maxDatagram:
		return nil, errTooLong
	case index == 0 || index >= firstIndex+len(h.addresses) || !h.owns(source):
		return nil, errUnreachable
	}
	return n.flights(Datagram{From: netip.AddrPortFrom(source, s.Port()), To: to.Address, Sender: h, Data: data}, index), nil
}

func (s *socket) accepts(f flight) bool {
	bound, to := s.address.Addr(), f.To.Addr()
	switch {
	case f.To.Port() != s.Port():
		return false
	case to.IsMulticast():
		return to == bound && (s.joined[f.index] || f.index == 0)
	}
	return to == bound || bound.IsUnspecified() && bound.Is4() == to.Is4()
}

func (s *socket) enqueue(d Datagram) {
	if s.queued >= s.buffer {
		s.overflows++
		return
	}
	s.queue = append(s.queue, d)
	s.queued += len(d.Data) + udpHeader
	s.wake()
}

func (s *socket) dequeue() (d Datagram, overflows int, ok bool) {
	s.host.network.mu.Lock()
	defer s.host.network.mu.Unlock()
	if len(s.queue) == 0 || s.process.paused() {
		return d, 0, false
	}
	overflows, s.overflows = s.overflows, 0
	d, s.queue[0] = s.queue[0], d
	s.queue = s.queue[1:]
	s.queued -= len(d.Data) + udpHeader
	return d, overflows, true
}

func (s *socket) Poll(receive func([]byte, wire.Locator)) bool {
	for count := range pollBatch {
		d, overflows, ok := s.dequeue()
		if !ok {
			return count > 0
		}
		if overflows > 0 {
			s.report(overflows)
		}
		s.lend(d.Data, wire.UDPLocator(d.From), receive)
	}
	return true
}

func (s *socket) Wait() bool { return s.wait(func() bool { return len(s.queue) > 0 }) }

func (s *socket) Close() error {
	s.host.network.mu.Lock()
	defer s.host.network.mu.Unlock()
	s.closed, s.queue = true, nil
	s.host.sockets = slices.DeleteFunc(s.host.sockets, func(other *socket) bool { return other == s })
	s.wake()
	return nil
}
