package rtps

import (
	"github.com/zdds-go/zdds/runtime/internal/buffer"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// Outbox packs submessages into datagrams, and datagrams into calls of a Sender.
type Outbox struct {
	sender Sender
	header wire.Header
	route  transport.Route
	to     wire.GUIDPrefix

	buf      []byte // grows with use, since most outboxes only ever hold a few submessages
	packets  []transport.Packet
	start    int // of the open datagram in buf
	limit    int // which that datagram may not pass; zero when none is open
	stamp    wire.Timestamp
	changes  bool
	attached *buffer.Buffer // to the open datagram
}

// Sender transmits packets to a participant, or to all if its prefix is zero. It keeps no
// reference to them. control says that they hold no change, so that later ones may overtake them.
type Sender interface {
	Send(route *transport.Route, to wire.GUIDPrefix, packets []transport.Packet, control bool)
}

// NewOutbox returns an empty outbox whose messages carry header.
func NewOutbox(header wire.Header, sender Sender) *Outbox {
	return &Outbox{sender: sender, header: header}
}

// address directs what follows along a route to a participant, or to all if its prefix is zero.
func (o *Outbox) address(route *transport.Route, to wire.GUIDPrefix) {
	if o.route != *route || o.to != to {
		o.Flush()
		o.route, o.to = *route, to
	}
}

// readdress directs what follows to one participant of a multicast route, in the same datagram.
func (o *Outbox) readdress(to wire.GUIDPrefix) {
	o.to = to
	if len(o.buf)+wire.InfoDstSize <= o.limit {
		o.buf = wire.AppendInfoDst(o.buf, to)
	} else {
		o.close(nil)
	}
}

// capacity is the length of the longest submessage that a route can carry with a timestamp.
func capacity(route *transport.Route) int {
	return route.MaxDatagram - route.SubmessageOverhead - wire.HeaderSize - wire.InfoDstSize - wire.InfoTSSize
}

// left is the length of the longest submessage that fits the open datagram.
func (o *Outbox) left() int { return o.limit - len(o.buf) - o.route.SubmessageOverhead }

// reserve makes room for a submessage in the open datagram.
func (o *Outbox) reserve(size int) {
	if size > o.left() {
		o.open()
	}
	o.limit -= o.route.SubmessageOverhead
}

// reserveControl is like reserve, but does not let a datagram outgrow its predecessor:
// segmentation offload takes a run of equal datagrams and one shorter.
func (o *Outbox) reserveControl(size int) {
	if last := o.lastLength(); last != 0 && len(o.buf)-o.start <= last && len(o.buf)-o.start+size > last {
		o.open()
	}
	o.reserve(size)
}

// lastLength is the length of the previous datagram, or zero if the next need not match it.
func (o *Outbox) lastLength() int {
	if len(o.packets) == 0 || o.route.MaxDatagram > offloadedDatagram || o.route.SubmessageOverhead != 0 {
		return 0
	}
	last := &o.packets[len(o.packets)-1]
	return len(last.Head) + len(last.Body)
}

func (o *Outbox) open() {
	last := o.lastLength()
	if short := last - (len(o.buf) - o.start); o.limit != 0 && short > 0 && short <= last/4 {
		o.buf = wire.AppendPad(o.buf, short)
	}
	o.close(nil)
	if len(o.packets) >= outboxPackets || len(o.buf)+o.route.MaxDatagram > outboxSize {
		o.Flush()
	}
	o.start, o.limit, o.stamp = len(o.buf), len(o.buf)+o.route.MaxDatagram, 0
	o.buf = o.header.Append(o.buf)
	if o.to != (wire.GUIDPrefix{}) {
		o.buf = wire.AppendInfoDst(o.buf, o.to)
	}
}

func (o *Outbox) close(body []byte) {
	if o.limit != 0 {
		o.packets = append(o.packets, transport.Packet{Head: o.buf[o.start:], Body: body, Attached: o.attached})
		o.start, o.limit, o.attached = len(o.buf), 0, nil
	}
}

// Flush sends what is packed. It must be called before any payload that was packed is recycled.
func (o *Outbox) Flush() {
	o.close(nil)
	if len(o.packets) != 0 && o.route.Exists() {
		o.sender.Send(&o.route, o.to, o.packets, !o.changes)
	}
	clear(o.packets)
	o.buf, o.packets, o.start, o.changes = o.buf[:0], o.packets[:0], 0, false
}

// beginChange dates the change that follows.
func (o *Outbox) beginChange(t wire.Timestamp) {
	o.changes = true
	if t != o.stamp {
		o.buf, o.stamp = wire.AppendInfoTS(o.buf, t), t
	}
}

func (o *Outbox) data(d *wire.Data, size int) {
	o.reserve(wire.InfoTSSize + size)
	o.beginChange(d.Timestamp)
	o.buf = d.Append(o.buf)
}

// attach packs d without its payload, which is attached to the datagram, if the route can carry
// it so. Such a DATA is the first of its datagram. It returns the bytes that it spent.
func (o *Outbox) attach(d *wire.Data, payload *buffer.Buffer) (spent int, ok bool) {
	if len(d.Payload) != len(payload.Bytes) || &d.Payload[0] != &payload.Bytes[0] || !o.route.Offer(payload) {
		return 0, false
	}
	bare := *d
	bare.Payload = nil
	o.open()
	o.attached = payload
	o.data(&bare, bare.Size())
	o.limit = min(o.limit, len(o.buf)+attachedRoom)
	return min(len(d.Payload), attachedCost), true
}

// fragments packs f. If gather is set, its payload is sent from where it lies, and ends the datagram.
func (o *Outbox) fragments(f *wire.DataFrag, gather bool) {
	o.reserve(wire.InfoTSSize + f.Size())
	o.beginChange(f.Timestamp)
	if !gather {
		o.buf = f.Append(o.buf)
		return
	}
	o.buf = f.AppendHead(o.buf)
	o.close(f.Payload)
}

// gap packs g for a span, unless that is empty, and returns the bytes that it spent.
func (o *Outbox) gap(g wire.Gap, s span) int {
	if s.empty() {
		return 0
	}
	g.Start, g.List.Base = s.from, s.until
	o.reserve(g.Size())
	o.buf = g.Append(o.buf)
	return g.Size()
}
