package secureconn

import (
	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/security/internal/access"
	"github.com/zdds-go/zdds/runtime/security/internal/transform"
)

const accepted drops.Cause = ""

// source verifies the datagrams of one of the transport's sources.
type source struct {
	transport.Source
	conn            *Conn
	handle, deliver func([]byte, wire.Locator)
	// protected is a copy of the datagram: it is opened in place, and shared memory can change under us.
	protected, plain []byte
}

func newSource(c *Conn, inner transport.Source) *source {
	s := &source{Source: inner, conn: c}
	s.handle = s.receive
	return s
}

func (s *source) Poll(receive func(datagram []byte, from wire.Locator)) bool {
	s.deliver = receive
	return s.Source.Poll(s.handle)
}

func (s *source) receive(datagram []byte, from wire.Locator) {
	s.protected = append(s.protected[:0], datagram...)
	in := incoming{Conn: s.conn, plain: s.plain[:0]}
	s.conn.mu.RLock()
	in.count(in.message(s.protected))
	s.conn.mu.RUnlock()
	s.plain = in.plain
	if in.useful {
		s.deliver(in.plain, from)
	}
}

// incoming is the state of reading one datagram.
type incoming struct {
	*Conn
	header  wire.Header
	peer    *peer // nil for an unknown participant
	trusted bool  // the message has the protection that governance demands
	stale   bool  // its nonce is not new
	foreign bool  // what follows is for another participant
	plain   []byte
	useful  bool // plain holds something for an endpoint
}

func (in *incoming) count(cause drops.Cause) {
	if cause != accepted {
		in.drop(cause)
	}
}

func (in *incoming) message(datagram []byte) drops.Cause {
	submessages, err := in.header.Parse(datagram)
	if err != nil {
		return DropMalformed
	}
	in.peer, in.trusted = in.peers[in.header.Prefix], in.config.Domain.Message == access.None
	if len(submessages) > 0 && wire.SubmessageKind(submessages[0]) == transform.KindMessagePrefix {
		var cause drops.Cause
		submessages, cause = in.openMessage(submessages)
		if cause != accepted {
			return cause
		}
	}
	in.plain = in.header.Append(in.plain)
	for len(submessages) > 0 {
		var s wire.Submessage
		rest, err := s.Parse(submessages)
		if err != nil {
			return DropMalformed
		}
		switch s.Kind {
		case wire.KindInfoSrc: // keys belong to the header's participant, so nobody else may speak
			if source, err := wire.ParseInfoSrc(&s); err != nil || source.Prefix != in.header.Prefix {
				return DropForged
			}
		case wire.KindInfoDst:
			to, err := wire.ParseInfoDst(&s)
			in.foreign = err != nil || to != in.self && to != wire.GUIDPrefix{}
			fallthrough
		case wire.KindInfoTS:
			in.plain = appendSubmessage(in.plain, &s, nil)
		case transform.KindPrefix:
			var e transform.Envelope
			var ok bool
			rest, ok = e.Parse(submessages, transform.Submessage)
			if !ok {
				return DropMalformed
			}
			if !in.foreign {
				in.count(in.protectedSubmessage(&e))
			}
		default:
			if e, ok := endsOf(&s); ok && !in.foreign {
				in.count(in.plainSubmessage(&s, e))
			}
		}
		submessages = rest
	}
	return accepted
}

// openMessage returns the submessages of a protected message. Whatever follows the
// envelope, such as Fast DDS's statistics, is unprotected and is left out.
func (in *incoming) openMessage(b []byte) ([]byte, drops.Cause) {
	var e transform.Envelope
	if _, ok := e.Parse(b, transform.Message); !ok {
		return nil, DropMalformed
	}
	if in.peer == nil || in.peer.messageIn == nil {
		return nil, DropNoKey
	}
	if in.config.Domain.Message.ProvesOrigin() {
		if cause := checkOrigin(in.peer.messageIn, &e); cause != accepted {
			return nil, cause
		}
	}
	b, ok := in.peer.messageIn.Open(&e)
	if !ok {
		return nil, DropForged
	}
	// The header is outside the envelope, so it is repeated inside.
	var s wire.Submessage
	b, err := s.Parse(b)
	if err != nil || s.Kind != wire.KindInfoSrc {
		return nil, DropMalformed
	}
	if source, err := wire.ParseInfoSrc(&s); err != nil || source != in.header {
		return nil, DropForged
	}
	// This key serves all of the peer's sockets, so a message may be far behind another and yet be
	// new. A submessage with its own key is therefore judged by that alone.
	in.stale = in.peer.messageWindow.check(&e) != accepted
	in.trusted = true
	return b, accepted
}

func checkOrigin(key *transform.Receiver, e *transform.Envelope) drops.Cause {
	switch {
	case !key.Addressed(e):
		return DropNoKey
	case !key.ProvesOrigin(e):
		return DropForged
	}
	return accepted
}

func (in *incoming) plainSubmessage(s *wire.Submessage, e ends) drops.Cause {
	if e.from == StatelessWriter {
		return in.stateless(s)
	}
	if public(e.from) && e.sameTopic() {
		return in.accept(s, nil)
	}
	if in.peer == nil {
		return DropUnprotected
	}
	if in.stale {
		return DropReplayed
	}
	switch r := in.peer.remotes[e.from]; {
	case r == nil && in.peer.plainBuiltin(e.from) && e.sameTopic() && (in.trusted || in.peer.PlainBuiltins):
		return in.accept(s, nil)
	case r == nil || !in.trusted || r.rule.Submessage != access.None:
		return DropUnprotected
	default:
		return in.acceptFrom(r, s)
	}
}

func (in *incoming) stateless(s *wire.Submessage) drops.Cause {
	var f wire.DataFrag
	if parseChange(s, &f) != nil {
		return DropMalformed
	}
	if len(f.Payload) != 0 {
		in.config.Stateless(in.header.Prefix, f)
	}
	return accepted
}

func (in *incoming) protectedSubmessage(envelope *transform.Envelope) drops.Cause {
	if in.peer == nil {
		return DropNoKey
	}
	if envelope.ID == transform.ExchangeKeyID {
		return in.keyExchange(envelope)
	}
	r := in.peer.byKey[envelope.ID]
	switch {
	case !in.trusted:
		return DropUnprotected
	case r == nil:
		return DropNoKey
	case r.rule.Submessage.ProvesOrigin():
		if cause := r.checkOrigin(envelope); cause != accepted {
			return cause
		}
	}
	var s wire.Submessage
	if !open(r.submessage, envelope, &s) {
		return DropForged
	}
	cause := r.window.check(envelope)
	if cause != accepted {
		return cause
	}
	if e, ok := endsOf(&s); ok && e.from == r.id {
		return in.acceptFrom(r, &s)
	}
	return in.acceptTimestamp(&s)
}

func (in *incoming) keyExchange(envelope *transform.Envelope) drops.Cause {
	if in.peer.exchange == nil {
		return DropNoKey
	}
	var s wire.Submessage
	if in.peer.exchange.Made(envelope) || !open(in.peer.exchangeIn, envelope, &s) {
		return DropForged
	}
	if e, ok := endsOf(&s); ok && volatile(e.from) && e.sameTopic() {
		return in.accept(&s, nil)
	}
	return in.acceptTimestamp(&s)
}

// open verifies an envelope and reads its submessage into s.
func open(key *transform.Receiver, envelope *transform.Envelope, s *wire.Submessage) bool {
	b, ok := key.Open(envelope)
	if !ok {
		return false
	}
	_, err := s.Parse(b)
	return err == nil
}

// acceptTimestamp takes the one thing besides its own submessages that an endpoint may protect, as Fast DDS's do.
func (in *incoming) acceptTimestamp(s *wire.Submessage) drops.Cause {
	if s.Kind != wire.KindInfoTS {
		return DropForged
	}
	in.plain = appendSubmessage(in.plain, s, nil)
	return accepted
}

// acceptFrom takes a submessage that is known to come from r, once any payload is opened.
func (in *incoming) acceptFrom(r *remote, s *wire.Submessage) drops.Cause {
	if r.rule.Payload == access.None {
		return in.accept(s, nil)
	}
	head, payload, err := splitPayload(s)
	var envelope transform.Envelope
	switch {
	case err != nil:
		return DropMalformed
	case payload == nil:
		return in.accept(s, nil)
	case r.payload == nil:
		return DropNoKey
	}
	if _, ok := envelope.Parse(payload, transform.Payload); !ok {
		return DropUnprotected
	}
	payload, ok := r.payload.Open(&envelope)
	if !ok {
		return DropForged
	}
	s.Body = head
	return in.accept(s, payload)
}

func (in *incoming) accept(s *wire.Submessage, payload []byte) drops.Cause {
	in.plain, in.useful = appendSubmessage(in.plain, s, payload), true
	return accepted
}
