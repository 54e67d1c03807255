package wire

// AckNack acknowledges every change before Missing.Base and asks for those in Missing (8.3.8.1, 9.4.5.3).
type AckNack struct {
	Endpoints
	Missing SequenceNumberSet
	Count   Count
	Final   bool // the writer need not answer with a heartbeat
}

// Parse reads an ACKNACK submessage.
func (a *AckNack) Parse(s *Submessage) error {
	if len(s.Body) < 8 {
		return ErrMalformed
	}
	rest, ok := parseSequenceSet(&a.Missing, s.Body[8:], s.Order())
	if !ok || len(rest) < 4 {
		return ErrMalformed
	}
	a.Endpoints, a.Count, a.Final = endpoints(s.Body), Count(s.Order().Uint32(rest)), s.Flags&flagFinal != 0
	return nil
}

// Size is the length of the submessage.
func (a *AckNack) Size() int { return SubmessageHeaderSize + 20 + a.Missing.bitmapSize() }

// Append appends the submessage.
func (a *AckNack) Append(b []byte) []byte {
	b = AppendSubmessageHeader(b, KindAckNack, flagIf(a.Final, flagFinal), a.Size()-SubmessageHeaderSize)
	b = a.Missing.Base.append(a.appendIDs(b))
	return le.AppendUint32(a.Missing.appendBitmap(b), uint32(a.Count))
}

// NackFrag asks for fragments of one change (8.3.8.12, 9.4.5.14).
type NackFrag struct {
	Endpoints
	Seq     SequenceNumber
	Missing FragmentNumberSet
	Count   Count
}

// Parse reads a NACK_FRAG submessage.
func (n *NackFrag) Parse(s *Submessage) error {
	b, o := s.Body, s.Order()
	if len(b) < 20 {
		return ErrMalformed
	}
	n.Endpoints, n.Seq, n.Missing.Base = endpoints(b), o.sequenceNumber(b[8:]), FragmentNumber(o.Uint32(b[16:]))
	rest, ok := n.Missing.parseBitmap(b[20:], o)
	if !ok || len(rest) < 4 || !n.Seq.valid() || n.Missing.Base == 0 || n.Missing.Base+SetSpan < SetSpan {
		return ErrMalformed
	}
	n.Count = Count(o.Uint32(rest))
	return nil
}

// Size is the length of the submessage.
func (n *NackFrag) Size() int { return SubmessageHeaderSize + 24 + n.Missing.bitmapSize() }

// Append appends the submessage.
func (n *NackFrag) Append(b []byte) []byte {
	b = AppendSubmessageHeader(b, KindNackFrag, 0, n.Size()-SubmessageHeaderSize)
	b = le.AppendUint32(n.Seq.append(n.appendIDs(b)), uint32(n.Missing.Base))
	return le.AppendUint32(n.Missing.appendBitmap(b), uint32(n.Count))
}
