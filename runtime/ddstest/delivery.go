package ddstest

import (
	"net/netip"
	"slices"
	"sort"
	"time"
)

// Datagram is a UDP datagram on its way.
type Datagram struct {
	From, To netip.AddrPort
	// Sender and Receiver are the hosts at each end. Receiver is nil if there is none.
	Sender, Receiver *Host
	Data             []byte
}

type tap struct{ see func(*Datagram) bool }

// Tap shows see every datagram as it is sent, before the link's faults, and once for each
// receiver of a multicast. see may keep or change Data, and returns false to drop the
// datagram. Calls come one at a time, on senders' goroutines, so see must not block,
// use a participant, or add or remove a tap. Once remove returns, see is not running.
func (n *Network) Tap(see func(*Datagram) (deliver bool)) (remove func()) {
	t := &tap{see}
	n.tapping.Lock()
	defer n.tapping.Unlock()
	n.taps = append(n.taps, t)
	return func() {
		n.tapping.Lock()
		defer n.tapping.Unlock()
		n.taps = slices.DeleteFunc(n.taps, func(other *tap) bool { return other == t })
	}
}

// Inject delivers data at once to whatever listens at to, as if from any address.
// It passes no tap and meets no fault.
func (n *Network) Inject(from, to netip.AddrPort, data []byte) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, h := range n.hosts {
		if to.Addr().IsMulticast() || h.indexOf(to.Addr()) != 0 {
			h.receive(flight{Datagram: Datagram{From: from, To: to, Data: slices.Clone(data)}})
		}
	}
}

// flight is a datagram bound for one host.
type flight struct {
	Datagram
	index int // of the receiver's interface; zero for any
	at    time.Time
}

// flights returns a copy of d for each host that it would reach from one of the sender's interfaces.
func (n *Network) flights(d Datagram, index int) []flight {
	var flights []flight
	add := func(receiver *Host, index int) {
		f := flight{Datagram: d, index: index}
		f.Receiver = receiver
		if len(flights) > 0 {
			f.Data = slices.Clone(d.Data)
		}
		flights = append(flights, f)
	}
	multicast := d.To.Addr().IsMulticast()
	if multicast || d.Sender.owns(d.To.Addr()) {
		add(d.Sender, index)
	}
	if index == loopbackIndex {
		return flights
	}
	subnet := d.Sender.addresses[index-firstIndex].Masked()
	for _, h := range n.hosts {
		for i, p := range h.addresses {
			near := p.Masked() == subnet
			if h != d.Sender && !h.dead && (multicast && near && !n.config.NoMulticast ||
				p.Addr() == d.To.Addr() && (near || n.config.Routed && !subnet.Contains(p.Addr()))) {
				add(h, firstIndex+i)
			}
		}
	}
	if len(flights) == 0 {
		add(nil, 0)
	}
	return flights
}

// transmit shows flights to the taps, and sends the rest on their way.
func (n *Network) transmit(flights []flight) {
	n.tapping.Lock()
	defer n.tapping.Unlock()
	for _, f := range flights {
		if !slices.ContainsFunc(n.taps, func(t *tap) bool { return !t.see(&f.Datagram) }) && f.Receiver != nil {
			n.schedule(f)
		}
	}
}

// transit holds delayed datagrams in order of arrival.
type transit struct {
	flights []flight
	timer   *time.Timer
}

func (n *Network) schedule(f flight) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if f.Sender == f.Receiver {
		f.Receiver.receive(f)
		return
	}
	t, now := &n.transit, time.Now()
	for _, at := range n.path(f.Sender, f.Receiver).arrivals(&n.config, len(f.Data), now) {
		f.at = at
		place := sort.Search(len(t.flights), func(i int) bool { return t.flights[i].at.After(f.at) })
		t.flights = slices.Insert(t.flights, place, f)
	}
	n.deliverDue(now)
}

// deliverDue delivers what is due, and sets the timer for the rest.
func (n *Network) deliverDue(now time.Time) {
	t := &n.transit
	for len(t.flights) > 0 && !t.flights[0].at.After(now) {
		t.flights[0].Receiver.receive(t.flights[0])
		t.flights[0] = flight{}
		t.flights = t.flights[1:]
	}
	switch {
	case len(t.flights) == 0:
	case t.timer != nil:
		t.timer.Reset(t.flights[0].at.Sub(now))
	default:
		t.timer = time.AfterFunc(t.flights[0].at.Sub(now), func() {
			n.mu.Lock()
			defer n.mu.Unlock()
			n.deliverDue(time.Now())
		})
	}
}
