package wire

// Gap says that the changes from Start up to List.Base, and those in List, will never come.
type Gap struct {
	Endpoints
	Start SequenceNumber
	List  SequenceNumberSet
}

// Parse reads a GAP submessage.
func (g *Gap) Parse(s *Submessage) error {
	if len(s.Body) < 16 {
		return ErrMalformed
	}
	g.Endpoints, g.Start = endpoints(s.Body), s.Order().sequenceNumber(s.Body[8:])
	if _, ok := parseSequenceSet(&g.List, s.Body[16:], s.Order()); !ok || !g.Start.valid() || g.List.Base == 0 {
		return ErrMalformed
	}
	return nil
}

// Size is the length of the submessage.
func (g *Gap) Size() int { return SubmessageHeaderSize + 24 + g.List.bitmapSize() }

// Append appends the submessage.
func (g *Gap) Append(b []byte) []byte {
	b = AppendSubmessageHeader(b, KindGap, 0, g.Size()-SubmessageHeaderSize)
	return g.List.appendBitmap(g.List.Base.append(g.Start.append(g.appendIDs(b))))
}
