package wire

const (
	flagFinal      = 0x02
	flagLiveliness = 0x04
	flagMore       = 0x80 // unused in RTPS; only zdds participants set it, for each other
)

// The lengths of HEARTBEAT and HEARTBEAT_FRAG.
const (
	HeartbeatSize     = SubmessageHeaderSize + 28
	HeartbeatFragSize = SubmessageHeaderSize + 24
)

// Heartbeat says which changes a writer holds (8.3.8.6, 9.4.5.7). An empty one has Last = First-1.
type Heartbeat struct {
	Endpoints
	First, Last SequenceNumber
	Count       Count
	Final       bool // a reader that lacks nothing need not answer
	Liveliness  bool // the application asserts the writer's liveliness
	More        bool // the writer has changes after Last that it has yet to send
}

// Parse reads a HEARTBEAT submessage.
func (h *Heartbeat) Parse(s *Submessage) error {
	b, o := s.Body, s.Order()
	if len(b) < HeartbeatSize-SubmessageHeaderSize {
		return ErrMalformed
	}
	*h = Heartbeat{
		Endpoints: endpoints(b), First: o.sequenceNumber(b[8:]), Last: o.sequenceNumber(b[16:]),
		Count: Count(o.Uint32(b[24:])), Final: s.Flags&flagFinal != 0, Liveliness: s.Flags&flagLiveliness != 0,
		More: s.Flags&flagMore != 0,
	}
	if h.First == 0 && h.Last == 0 {
		h.First = 1 // Fast DDS asserts liveliness with this before its first sample
	}
	if !h.First.valid() || h.Last < h.First-1 || h.Last > MaxSequenceNumber {
		return ErrMalformed
	}
	return nil
}

// Append appends the submessage.
func (h *Heartbeat) Append(b []byte) []byte {
	flags := flagIf(h.Final, flagFinal) | flagIf(h.Liveliness, flagLiveliness) | flagIf(h.More, flagMore)
	b = AppendSubmessageHeader(b, KindHeartbeat, flags, HeartbeatSize-SubmessageHeaderSize)
	return le.AppendUint32(h.Last.append(h.First.append(h.appendIDs(b))), uint32(h.Count))
}

// HeartbeatFrag says how much of a fragmented change a writer has sent (8.3.8.7, 9.4.5.8).
type HeartbeatFrag struct {
	Endpoints
	Seq   SequenceNumber
	Last  FragmentNumber
	Count Count
}

// Parse reads a HEARTBEAT_FRAG submessage.
func (h *HeartbeatFrag) Parse(s *Submessage) error {
	b, o := s.Body, s.Order()
	if len(b) < HeartbeatFragSize-SubmessageHeaderSize {
		return ErrMalformed
	}
	*h = HeartbeatFrag{endpoints(b), o.sequenceNumber(b[8:]), FragmentNumber(o.Uint32(b[16:])), Count(o.Uint32(b[20:]))}
	if !h.Seq.valid() || h.Last == 0 {
		return ErrMalformed
	}
	return nil
}

// Append appends the submessage.
func (h *HeartbeatFrag) Append(b []byte) []byte {
	b = AppendSubmessageHeader(b, KindHeartbeatFrag, 0, HeartbeatFragSize-SubmessageHeaderSize)
	return le.AppendUint32(le.AppendUint32(h.Seq.append(h.appendIDs(b)), uint32(h.Last)), uint32(h.Count))
}
