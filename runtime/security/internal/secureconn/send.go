package secureconn

import (
	"encoding/binary"
	"sync"

	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/security/internal/access"
	"github.com/zdds-go/zdds/runtime/security/internal/transform"
)

// outgoing is the memory of one call of Send.
type outgoing struct {
	joined, protected []byte
	ends              []int // of each datagram in protected
	packets           []transport.Packet

	// What the last submessage needed, which the next nearly always needs too.
	to   wire.GUIDPrefix
	peer *peer
	path path
}

// path is how the submessages between two endpoints are protected.
type path struct {
	ends
	open                bool
	submessage, payload *transform.Sender
}

var outgoings = sync.Pool{New: func() any { return new(outgoing) }}

// Send protects packets and transmits them. It drops any for which it has no key.
func (c *Conn) Send(route transport.Route, packets []transport.Packet) {
	o := outgoings.Get().(*outgoing)
	o.protected, o.ends, o.packets = o.protected[:0], o.ends[:0], o.packets[:0]
	c.mu.RLock()
	for _, p := range packets {
		plain := p.Head
		if len(p.Body) != 0 {
			o.joined = append(append(o.joined[:0], p.Head...), p.Body...)
			plain = o.joined
		}
		if b, ok := c.protectMessage(o, plain); ok {
			o.protected, o.ends = b, append(o.ends, len(b))
		} else {
			c.drop(DropNoKey)
		}
	}
	c.mu.RUnlock()
	start := 0
	for _, end := range o.ends {
		o.packets, start = append(o.packets, transport.Packet{Head: o.protected[start:end]}), end
	}
	if len(o.packets) != 0 {
		c.Conn.Send(c.innerRoute(route), o.packets)
	}
	o.to, o.peer, o.path = wire.GUIDPrefix{}, nil, path{}
	outgoings.Put(o)
}

// ProtectForLater returns a message as it would be sent now, for SendProtected once the keys have gone.
func (c *Conn) ProtectForLater(plain []byte) (protected []byte, ok bool) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.protectMessage(new(outgoing), plain)
}

// SendProtected transmits messages from ProtectForLater.
func (c *Conn) SendProtected(route transport.Route, protected [][]byte) {
	for _, message := range protected {
		c.Conn.Send(c.innerRoute(route), []transport.Packet{{Head: message}})
	}
}

// innerRoute is the reverse of what Routes does to a route.
func (c *Conn) innerRoute(route transport.Route) transport.Route {
	if route.SubmessageOverhead != 0 {
		route.MaxDatagram, route.SubmessageOverhead = route.MaxDatagram+c.messageOverhead(), 0
	}
	return route
}

// firstSender returns the endpoint whose submessages a message holds, and whom they are for.
func firstSender(submessages []byte) (from wire.EntityID, to wire.GUIDPrefix) {
	var s wire.Submessage
	for b, err := s.Parse(submessages); err == nil; b, err = s.Parse(b) {
		if e, ok := endsOf(&s); ok {
			return e.from, to
		}
		if s.Kind == wire.KindInfoDst {
			to, _ = wire.ParseInfoDst(&s)
		}
	}
	return wire.EntityUnknown, to
}

// protectMessage appends the protected form of a message to o.protected.
func (c *Conn) protectMessage(o *outgoing, plain []byte) (b []byte, ok bool) {
	var header wire.Header
	submessages, err := header.Parse(plain)
	if err != nil {
		return nil, false
	}
	from, to := firstSender(submessages)
	if public(from) {
		return append(o.protected, plain...), true
	}
	if o.peer == nil || o.to != to {
		o.to, o.peer, o.path = to, c.peers[to], path{}
	}
	if o.peer == nil {
		return nil, false
	}
	b = append(o.protected, plain[:wire.HeaderSize]...)
	if volatile(from) || c.config.Domain.Message == access.None {
		return c.protectSubmessages(o, b, submessages)
	}
	b, open := o.peer.messageOut.Begin(b, transform.Message)
	b, ok = c.protectSubmessages(o, wire.AppendInfoSrc(b, &header), submessages)
	if !ok {
		return nil, false
	}
	return o.peer.messageOut.End(b, open), true
}

func (c *Conn) protectSubmessages(o *outgoing, b, submessages []byte) (_ []byte, ok bool) {
	var s wire.Submessage
	for len(submessages) > 0 {
		var err error
		submessages, err = s.Parse(submessages)
		if err != nil {
			return nil, false
		}
		if s.Kind == wire.KindInfoDst || s.Kind == wire.KindInfoTS {
			b = appendSubmessage(b, &s, nil)
		} else if e, ok := endsOf(&s); ok {
			if e != o.path.ends {
				o.path = c.pathOf(o.peer, e)
			}
			if !o.path.open {
				return nil, false
			}
			b = o.path.protect(b, &s)
		}
	}
	return b, true
}

func (c *Conn) pathOf(p *peer, e ends) path {
	if volatile(e.from) {
		return path{ends: e, open: p.exchange != nil, submessage: p.exchange}
	}
	r := p.remotes[e.to]
	if r == nil || r.links[e.from] == nil || !r.links[e.from].matched {
		return path{ends: e, open: r == nil && p.plainBuiltin(e.from)}
	}
	found := path{ends: e, open: true, payload: p.own[e.from].payload}
	if r.rule.Submessage != access.None {
		found.submessage = r.links[e.from].out
	}
	return found
}

func (p *path) protect(b []byte, s *wire.Submessage) []byte {
	if p.submessage == nil {
		return p.protectPayload(b, s)
	}
	b, open := p.submessage.Begin(b, transform.Submessage)
	return p.submessage.End(p.protectPayload(b, s), open)
}

func (p *path) protectPayload(b []byte, s *wire.Submessage) []byte {
	if p.payload == nil {
		return appendSubmessage(b, s, nil)
	}
	head, payload, err := splitPayload(s)
	if err != nil {
		return b
	}
	if payload == nil {
		return appendSubmessage(b, s, nil)
	}
	body := len(b) + wire.SubmessageHeaderSize
	b = append(wire.AppendSubmessageHeader(b, s.Kind, s.Flags, 0), head...)
	b, open := p.payload.Begin(b, transform.Payload)
	b = p.payload.End(append(b, payload...), open)
	binary.LittleEndian.PutUint16(b[body-2:], uint16(len(b)-body))
	return b
}
