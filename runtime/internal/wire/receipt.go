package wire

// Receipt is a vendor submessage that a zdds reader sends to a zdds writer, ahead of
// its ACKNACK. It names the heartbeat that is being answered, which tells the writer
// the round trip and what has left the network. Further receipts ask for changes
// beyond the 256 that an ACKNACK can reach.
type Receipt struct {
	Endpoints
	Heartbeat Count
	Missing   SequenceNumberSet // acknowledges nothing
}

// Parse reads the submessage.
func (r *Receipt) Parse(s *Submessage) error {
	if len(s.Body) < 12 {
		return ErrMalformed
	}
	r.Endpoints, r.Heartbeat = endpoints(s.Body), Count(s.Order().Uint32(s.Body[8:]))
	if _, ok := parseSequenceSet(&r.Missing, s.Body[12:], s.Order()); !ok {
		return ErrMalformed
	}
	return nil
}

// Size is the length of the submessage.
func (r *Receipt) Size() int { return SubmessageHeaderSize + 20 + r.Missing.bitmapSize() }

// Append appends the submessage.
func (r *Receipt) Append(b []byte) []byte {
	b = AppendSubmessageHeader(b, KindReceipt, 0, r.Size()-SubmessageHeaderSize)
	b = le.AppendUint32(r.appendIDs(b), uint32(r.Heartbeat))
	return r.Missing.appendBitmap(r.Missing.Base.append(b))
}
