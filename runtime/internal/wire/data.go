package wire

const (
	flagInlineQoS = 0x02
	flagData      = 0x04
	flagKey       = 0x08
	flagFragKey   = 0x04
)

// The lengths of DATA and DATA_FRAG without inline QoS or payload.
const (
	DataOverhead     = SubmessageHeaderSize + 20
	DataFragOverhead = SubmessageHeaderSize + 32
)

// Data carries one change (8.3.8.2, 9.4.5.4).
type Data struct {
	Endpoints
	Attributes
	InlineQoS
	KeyOnly bool // Payload is a serialized key
	Payload []byte
}

// Parse reads a DATA submessage. It leaves the Timestamp as it is.
func (d *Data) Parse(s *Submessage) error {
	if s.Flags&flagData != 0 && s.Flags&flagKey != 0 {
		return ErrMalformed
	}
	err := d.parse(s, DataOverhead-SubmessageHeaderSize)
	d.KeyOnly = s.Flags&flagKey != 0
	if s.Flags&(flagData|flagKey) == 0 {
		d.Payload = nil
	}
	return err
}

// parse reads what DATA and DATA_FRAG share; fixed is the length of the kind's fixed fields.
func (d *Data) parse(s *Submessage, fixed int) (err error) {
	b, o := s.Body, s.Order()
	if len(b) < fixed {
		return ErrMalformed
	}
	start := 4 + int(o.Uint16(b[2:]))
	d.Endpoints, d.Seq = endpoints(b[4:]), o.sequenceNumber(b[12:])
	d.InlineQoS, d.Status, d.Extras = InlineQoS{}, 0, nil
	if start < fixed || start > len(b) || !d.Seq.valid() {
		return ErrMalformed
	}
	b = b[start:]
	if s.Flags&flagInlineQoS != 0 {
		b, err = d.parseInline(b, o)
	}
	d.Payload = b
	return err
}

// Size is the length of the submessage.
func (d *Data) Size() int { return DataOverhead + d.InlineSize() + Pad4(len(d.Payload)) }

// Append appends the submessage.
func (d *Data) Append(b []byte) []byte {
	var flags uint8
	if len(d.Payload) != 0 {
		flags = flagData
		if d.KeyOnly {
			flags = flagKey
		}
	}
	inlineSize := d.InlineSize()
	inline := inlineSize != 0
	b = AppendSubmessageHeader(b, KindData, flags|flagIf(inline, flagInlineQoS), DataOverhead-SubmessageHeaderSize+inlineSize+Pad4(len(d.Payload)))
	b = d.Seq.append(d.appendIDs(le.AppendUint32(b, 16<<16)))
	if inline {
		b = d.appendInline(b)
	}
	return appendPadding(append(b, d.Payload...), len(d.Payload))
}

// DataFrag carries consecutive fragments of one change in its Payload (8.3.8.3, 9.4.5.5).
type DataFrag struct {
	Data
	First        FragmentNumber
	FragmentSize uint16
	SampleSize   uint32
}

// Offset is where Payload belongs in the sample.
func (f *DataFrag) Offset() int64 { return int64(f.First-1) * int64(f.FragmentSize) }

// Fragments is how many fragments Payload holds. Only a sample's last may be short.
func (f *DataFrag) Fragments() int {
	return (len(f.Payload) + int(f.FragmentSize) - 1) / int(f.FragmentSize)
}

// Parse reads a DATA_FRAG submessage, and trims the padding from its payload.
func (f *DataFrag) Parse(s *Submessage) error {
	if err := f.parse(s, DataFragOverhead-SubmessageHeaderSize); err != nil {
		return err
	}
	b, o := s.Body[20:], s.Order()
	f.KeyOnly = s.Flags&flagFragKey != 0
	f.First, f.FragmentSize, f.SampleSize = FragmentNumber(o.Uint32(b)), o.Uint16(b[6:]), o.Uint32(b[8:])
	length := min(int64(o.Uint16(b[4:]))*int64(f.FragmentSize), int64(f.SampleSize)-f.Offset())
	if f.First == 0 || length <= 0 || length > int64(len(f.Payload)) {
		return ErrMalformed
	}
	f.Payload = f.Payload[:length]
	return nil
}

// Size is the length of the submessage.
func (f *DataFrag) Size() int { return f.Data.Size() + DataFragOverhead - DataOverhead }

// AppendHead appends all of the submessage but the payload and its padding.
func (f *DataFrag) AppendHead(b []byte) []byte {
	inline := f.InlineSize() != 0
	flags := flagIf(inline, flagInlineQoS) | flagIf(f.KeyOnly, flagFragKey)
	b = AppendSubmessageHeader(b, KindDataFrag, flags, f.Size()-SubmessageHeaderSize)
	b = f.Seq.append(f.appendIDs(le.AppendUint32(b, 28<<16)))
	b = le.AppendUint16(le.AppendUint32(b, uint32(f.First)), uint16(f.Fragments()))
	b = le.AppendUint32(le.AppendUint16(b, f.FragmentSize), f.SampleSize)
	if inline {
		b = f.appendInline(b)
	}
	return b
}

// Append appends the submessage.
func (f *DataFrag) Append(b []byte) []byte {
	return appendPadding(append(f.AppendHead(b), f.Payload...), len(f.Payload))
}
