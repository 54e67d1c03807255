package wire

// HeaderExtension is the optional first submessage of RTPS 2.5 (8.3.7, 9.4.5.2). zdds reads it and never
// sends it. A field that is absent is zero.
type HeaderExtension struct {
	MessageLength uint32
	SendTime      Timestamp
	UExtension4   [4]byte
	WExtension8   [8]byte
	Checksum      []byte // CRC-32, CRC-64 or MD5, by its length
	Parameters    []byte
}

// Parse reads a HEADER_EXTENSION submessage.
func (x *HeaderExtension) Parse(s *Submessage) error {
	b, o, short := s.Body, s.Order(), false
	field := func(flags uint8, size int) []byte {
		if s.Flags&flags == 0 {
			return nil
		}
		if len(b) < size {
			short = true
			return nil
		}
		f := b[:size]
		b = b[size:]
		return f
	}
	*x = HeaderExtension{}
	if f := field(0x02, 4); f != nil {
		x.MessageLength = o.Uint32(f)
	}
	if f := field(0x04, 8); f != nil {
		x.SendTime = o.timestamp(f)
	}
	copy(x.UExtension4[:], field(0x08, 4))
	copy(x.WExtension8[:], field(0x10, 8))
	x.Checksum = field(0x60, 2<<(s.Flags>>5&3))
	x.Parameters = field(0x80, len(b))
	if short {
		return ErrMalformed
	}
	return nil
}
