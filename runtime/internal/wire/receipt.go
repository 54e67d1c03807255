package wire

// Receipt is a vendor submessage that a zdds reader sends to a zdds writer, ahead of
// its ACKNACK. It names the heartbeat that is being answered, which tells the writer
// the round trip and what has left the network. Further receipts ask for changes
// beyond the 256 that an ACKNACK can reach.
type Receipt struct {
	Endpoints
	Heartbeat Count
	Missing   SequenceNumberSet // acknowledges nothing
	// Unsettled is how many of the latest heartbeats are still within the reader's reordering window.
	// What only they have announced may yet arrive, and is not lost. Zero is left off the wire.
	Unsettled Count
}

const flagUnsettled = 0x02

// Parse reads the submessage.
func (r *Receipt) Parse(s *Submessage) error {
	if len(s.Body) < 12 {
		return ErrMalformed
	}
	r.Endpoints, r.Heartbeat = endpoints(s.Body), Count(s.Order().Uint32(s.Body[8:]))
	rest, ok := parseSequenceSet(&r.Missing, s.Body[12:], s.Order())
	hasUnsettled := s.Flags&flagUnsettled != 0
	if !ok || hasUnsettled && len(rest) < 4 {
		return ErrMalformed
	}
	r.Unsettled = 0
	if hasUnsettled {
		r.Unsettled = Count(s.Order().Uint32(rest))
	}
	return nil
}

// Size is the length of the submessage.
func (r *Receipt) Size() int {
	size := SubmessageHeaderSize + 20 + r.Missing.bitmapSize()
	if r.Unsettled != 0 {
		size += 4
	}
	return size
}

// Append appends the submessage.
func (r *Receipt) Append(b []byte) []byte {
	b = AppendSubmessageHeader(b, KindReceipt, flagIf(r.Unsettled != 0, flagUnsettled), r.Size()-SubmessageHeaderSize)
	b = le.AppendUint32(r.appendIDs(b), uint32(r.Heartbeat))
	b = r.Missing.appendBitmap(r.Missing.Base.append(b))
	if r.Unsettled != 0 {
		b = le.AppendUint32(b, uint32(r.Unsettled))
	}
	return b
}
