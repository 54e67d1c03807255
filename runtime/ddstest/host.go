package ddstest

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/transport/shm"
)

// Interfaces are numbered as on Linux: loopback, then one for each address.
const loopbackIndex, firstIndex = 1, 2

var loopbacks = parsePrefixes([]string{"127.0.0.1/8", "::1/128"})

// Host is a machine on a Network, and a value for dds.Config.Network.
// Any number of participants may share one.
type Host struct {
	network *Network // whose lock guards the rest
	id      int
	main    *Process // of the participants that are given the Host itself

	addresses []netip.Prefix
	processes []*Process
	sockets   []*socket
	inboxes   []*inbox
	watchers  []*func()
	clockStep time.Duration
	dead      bool
}

var _ transport.Host = (*Host)(nil)

func parsePrefixes(addresses []string) []netip.Prefix {
	prefixes := make([]netip.Prefix, len(addresses))
	for i, a := range addresses {
		prefixes[i] = netip.MustParsePrefix(a)
	}
	return prefixes
}

// Addr returns the host's first address, which is invalid if it has none.
func (h *Host) Addr() netip.Addr {
	h.network.mu.Lock()
	defer h.network.mu.Unlock()
	if len(h.addresses) == 0 {
		return netip.Addr{}
	}
	return h.addresses[0].Addr()
}

// SetAddresses replaces the host's addresses, written as for [Network.Host].
// With none, only loopback is left.
func (h *Host) SetAddresses(addresses ...string) {
	h.network.mu.Lock()
	defer h.network.mu.Unlock()
	h.addresses = parsePrefixes(addresses)
	for _, changed := range h.watchers {
		(*changed)()
	}
}

// Kill silences the host for good, as a power cut would: its participants say no goodbye.
// They must still be closed. A new host may take its addresses.
func (h *Host) Kill() {
	h.network.mu.Lock()
	h.dead = true
	h.network.mu.Unlock()
	h.eachProcess((*Process).Kill)
}

// Pause stops all of the host's participants, as [Process.Pause] does.
func (h *Host) Pause() { h.eachProcess((*Process).Pause) }

// Resume undoes Pause.
func (h *Host) Resume() { h.eachProcess((*Process).Resume) }

func (h *Host) eachProcess(do func(*Process)) {
	h.network.mu.Lock()
	processes := slices.Clone(h.processes)
	h.network.mu.Unlock()
	for _, p := range processes {
		do(p)
	}
}

// Listen opens a socket. It is for participants to call.
func (h *Host) Listen(b transport.Binding) (transport.Socket, error) { return h.main.Listen(b) }

// OpenInbox starts to receive through shared memory. It is for participants to call.
func (h *Host) OpenInbox(o shm.Options) (transport.Inbox, error) { return h.main.OpenInbox(o) }

// DialInbox starts to send through shared memory. It is for participants to call.
func (h *Host) DialInbox(a shm.Address) (transport.Outbox, error) { return h.main.DialInbox(a) }

// NewAlarm returns what wakes a participant's timers. It is for participants to call.
func (h *Host) NewAlarm() (clock.Alarm, error) { return h.main.NewAlarm() }

// StepClock moves the host's wall clock forward or back.
func (h *Host) StepClock(d time.Duration) {
	h.network.mu.Lock()
	defer h.network.mu.Unlock()
	h.clockStep += d
}

// WallTime reads the host's wall clock.
func (h *Host) WallTime() time.Time {
	h.network.mu.Lock()
	defer h.network.mu.Unlock()
	return time.Now().Add(h.clockStep).Round(0)
}

// Interfaces lists lo, eth0, eth1 and so on. It is for participants to call.
func (h *Host) Interfaces() ([]transport.Interface, error) {
	h.network.mu.Lock()
	defer h.network.mu.Unlock()
	list := []transport.Interface{{Index: loopbackIndex, Name: "lo", MTU: 65536, Up: true, Loopback: true, Addresses: slices.Clone(loopbacks)}}
	for i, p := range h.addresses {
		list = append(list, transport.Interface{
			Index: firstIndex + i, Name: fmt.Sprint("eth", i), MTU: h.network.config.MTU,
			Up: true, Multicast: true, Addresses: []netip.Prefix{p},
		})
	}
	return list, nil
}

// Watch reports each SetAddresses. It is for participants to call.
func (h *Host) Watch(changed func()) (stop func(), err error) {
	h.network.mu.Lock()
	defer h.network.mu.Unlock()
	h.watchers = append(h.watchers, &changed)
	return func() {
		h.network.mu.Lock()
		defer h.network.mu.Unlock()
		h.watchers = slices.DeleteFunc(h.watchers, func(w *func()) bool { return w == &changed })
	}, nil
}

// PathTo consults the host's routes. It is for participants to call.
func (h *Host) PathTo(a netip.Addr) (path transport.Path, ok bool) {
	h.network.mu.Lock()
	defer h.network.mu.Unlock()
	index, source := h.route(a)
	return transport.Path{Source: source}, index != 0
}

// Resolve looks up localhost, or a name given to [Network.SetName]. It is for participants to call.
func (h *Host) Resolve(_ context.Context, name string) ([]netip.Addr, error) {
	h.network.mu.Lock()
	defer h.network.mu.Unlock()
	if addresses := h.network.names[name]; len(addresses) > 0 {
		return slices.Clone(addresses), nil
	}
	if name == "localhost" {
		return []netip.Addr{loopbacks[0].Addr()}, nil
	}
	return nil, &net.DNSError{Name: name, Err: "no such host", IsNotFound: true}
}

// indexOf returns the interface other than loopback that has address a, or zero.
func (h *Host) indexOf(a netip.Addr) int {
	if i := slices.IndexFunc(h.addresses, func(p netip.Prefix) bool { return p.Addr() == a }); i >= 0 {
		return firstIndex + i
	}
	return 0
}

func (h *Host) owns(a netip.Addr) bool { return a.IsLoopback() || h.indexOf(a) != 0 }

// route returns the interface that leads to a, or zero, and the address to send from.
// Every host has a default route, whether or not the network is Routed.
func (h *Host) route(a netip.Addr) (index int, source netip.Addr) {
	if h.owns(a) {
		return loopbackIndex, a
	}
	i := slices.IndexFunc(h.addresses, func(p netip.Prefix) bool { return p.Contains(a) })
	if i < 0 {
		i = slices.IndexFunc(h.addresses, func(p netip.Prefix) bool { return p.Addr().Is4() == a.Is4() })
	}
	if i < 0 {
		return 0, netip.Addr{}
	}
	return firstIndex + i, h.addresses[i].Addr()
}

func (h *Host) receive(f flight) {
	for _, s := range h.sockets {
		if !s.process.dead && s.accepts(f) {
			s.enqueue(f.Datagram)
		}
	}
}
