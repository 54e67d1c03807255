package secureconn

import "github.com/zdds-go/zdds/runtime/internal/wire"

// The endpoints by which participants authenticate and exchange keys.
const (
	StatelessWriter wire.EntityID = 0x000201c3
	StatelessReader wire.EntityID = 0x000201c4
	VolatileWriter  wire.EntityID = 0xff0202c3
	VolatileReader  wire.EntityID = 0xff0202c4
)

// public reports whether id is an endpoint that speaks before authentication, and is never protected.
func public(id wire.EntityID) bool {
	return id == wire.EntitySPDPWriter || id == StatelessWriter
}

func volatile(id wire.EntityID) bool { return id == VolatileWriter || id == VolatileReader }

// plainBuiltin reports whether id is a built-in endpoint that needs no keys of its own with p.
func (p *peer) plainBuiltin(id wire.EntityID) bool {
	switch id {
	case wire.EntityPublicationsWriter, wire.EntityPublicationsReader,
		wire.EntitySubscriptionsWriter, wire.EntitySubscriptionsReader,
		wire.EntityLivelinessWriter, wire.EntityLivelinessReader:
		return true
	case wire.EntityTypeRequestWriter, wire.EntityTypeRequestReader,
		wire.EntityTypeReplyWriter, wire.EntityTypeReplyReader:
		return !p.ProtectedLookup
	}
	return false
}

// ends are the endpoint that sends a submessage and the one it is for, which may be unknown.
type ends struct{ from, to wire.EntityID }

// sameTopic reports whether a built-in endpoint addresses its counterpart.
func (e ends) sameTopic() bool {
	const kindBits = 0x3f
	return e.to == wire.EntityUnknown || e.to&^kindBits == e.from&^kindBits
}

// endsOf reports false for a submessage that does not pass between endpoints.
func endsOf(s *wire.Submessage) (e ends, ok bool) {
	offset, fromReader := 0, false
	switch s.Kind {
	case wire.KindData, wire.KindDataFrag:
		offset = 4
	case wire.KindHeartbeat, wire.KindHeartbeatFrag, wire.KindGap:
	case wire.KindAckNack, wire.KindNackFrag, wire.KindReceipt:
		fromReader = true
	default:
		return e, false
	}
	if len(s.Body) < offset+8 {
		return e, false
	}
	reader := wire.EntityID(wire.BigEndian.Uint32(s.Body[offset:]))
	writer := wire.EntityID(wire.BigEndian.Uint32(s.Body[offset+4:]))
	if fromReader {
		return ends{reader, writer}, reader.IsReader()
	}
	return ends{writer, reader}, writer.IsWriter()
}

// parseChange reads DATA or DATA_FRAG, and passes over any other submessage.
func parseChange(s *wire.Submessage, f *wire.DataFrag) error {
	switch s.Kind {
	case wire.KindData:
		return f.Data.Parse(s)
	case wire.KindDataFrag:
		return f.Parse(s)
	}
	return nil
}

// splitPayload divides the body of a submessage where its payload starts. Most have none.
func splitPayload(s *wire.Submessage) (head, payload []byte, err error) {
	var f wire.DataFrag
	if err := parseChange(s, &f); err != nil || len(f.Payload) == 0 {
		return s.Body, nil, err
	}
	start := cap(s.Body) - cap(f.Payload) // Parse trims the end of a fragment
	return s.Body[:start], s.Body[start:], nil
}

// appendSubmessage appends s with its length stated, in its own byte order, and then tail.
func appendSubmessage(b []byte, s *wire.Submessage, tail []byte) []byte {
	b = s.Order().AppendUint16(append(b, byte(s.Kind), s.Flags), uint16(len(s.Body)+len(tail)))
	return append(append(b, s.Body...), tail...)
}
