package wire

// Flags that RTPS leaves unused, and that only zdds participants set for each other.
const (
	flagLost       = 0x80
	flagValuesOnly = 0x40
	flagNewMatch   = 0x20
	flagCounted    = 0x10
)

// Gap says that the changes from Start up to List.Base, and those in List, will never come (8.3.8.4, 9.4.5.6).
type Gap struct {
	Endpoints
	Start SequenceNumber
	List  SequenceNumberSet
	// Lost says that the changes were meant for the reader, and ValuesOnly that none of them ended an instance.
	Lost, ValuesOnly bool
	// NewMatch says that the writer did not match the reader when it made the changes.
	NewMatch bool
	// Counted says that Earlier follows the list: how many numbers the reader's earlier GAPs have covered, modulo 2^32.
	Counted bool
	Earlier uint32
}

// Parse reads a GAP submessage.
func (g *Gap) Parse(s *Submessage) error {
	if len(s.Body) < 16 {
		return ErrMalformed
	}
	g.Endpoints, g.Start = endpoints(s.Body), s.Order().sequenceNumber(s.Body[8:])
	g.Lost, g.ValuesOnly, g.NewMatch = s.Flags&flagLost != 0, s.Flags&flagValuesOnly != 0, s.Flags&flagNewMatch != 0
	rest, ok := parseSequenceSet(&g.List, s.Body[16:], s.Order())
	g.Counted, g.Earlier = s.Flags&flagCounted != 0 && len(rest) >= 4, 0
	if g.Counted {
		g.Earlier = s.Order().Uint32(rest)
	}
	if g.Start == 0 { // as Connext sends
		g.Start, g.List.Base = 1, max(g.List.Base, 1)
	}
	if !ok || !g.Start.valid() || g.List.Base == 0 {
		return ErrMalformed
	}
	return nil
}

// Size is the length of the submessage.
func (g *Gap) Size() int {
	size := SubmessageHeaderSize + 24 + g.List.bitmapSize()
	if g.Counted {
		size += 4
	}
	return size
}

// Append appends the submessage.
func (g *Gap) Append(b []byte) []byte {
	flags := flagIf(g.Lost, flagLost) | flagIf(g.ValuesOnly, flagValuesOnly) | flagIf(g.NewMatch, flagNewMatch) | flagIf(g.Counted, flagCounted)
	b = AppendSubmessageHeader(b, KindGap, flags, g.Size()-SubmessageHeaderSize)
	b = g.List.appendBitmap(g.List.Base.append(g.Start.append(g.appendIDs(b))))
	if g.Counted {
		b = le.AppendUint32(b, g.Earlier)
	}
	return b
}
