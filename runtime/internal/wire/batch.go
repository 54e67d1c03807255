package wire

// Connext's submessages for batches. They are not in RTPS, and are laid out as Wireshark dissects them.
const (
	KindDataBatch      SubmessageKind = 0x18
	KindHeartbeatBatch SubmessageKind = 0x19
)

// The flags of a sample in a batch.
const (
	sampleTimestamp = 0x01
	sampleInlineQoS = 0x02
	sampleOffset    = 0x04
	sampleData      = 0x08
	sampleInvalid   = 0x10
	sampleKey       = 0x20
)

// DataBatch is several changes of one writer: a list that describes them, then one
// encapsulation header, and then their payloads without it.
type DataBatch struct {
	Endpoints
	order          ByteOrder
	first, next    SequenceNumber
	timestamp      Timestamp
	infos, samples []byte
	header         []byte
}

// Parse reads the start of a DATA_BATCH submessage. t is the source time for changes that give none.
func (d *DataBatch) Parse(s *Submessage, t Timestamp) (err error) {
	const fixed, headerSize = 36, 4
	b, o := s.Body, s.Order()
	if len(b) < fixed {
		return ErrMalformed
	}
	*d = DataBatch{Endpoints: endpoints(b[4:]), order: o, first: o.sequenceNumber(b[20:]), timestamp: t}
	b, d.next = b[fixed:], d.first
	if s.Flags&flagInlineQoS != 0 {
		b, err = new(Data).parseInline(b, o)
	}
	if err != nil || !d.first.valid() || len(b) < 4+headerSize || int64(o.Uint32(b)) > int64(len(b)-4-headerSize) {
		return ErrMalformed
	}
	end := 4 + int(o.Uint32(b))
	d.infos, d.header, d.samples = b[4:end], b[end:end+headerSize], b[end+headerSize:]
	return nil
}

// More reports whether a change is left.
func (d *DataBatch) More() bool { return len(d.infos) != 0 }

// Next reads a change. Its payload is built in the memory of the one that c has.
func (d *DataBatch) Next(c *Data) (err error) {
	b, o := d.infos, d.order
	if len(b) < 8 {
		return ErrMalformed
	}
	flags, length := BigEndian.Uint16(b), o.Uint32(b[4:])
	b = b[8:]
	if flags&sampleTimestamp != 0 {
		if len(b) < 8 {
			return ErrMalformed
		}
		d.timestamp, b = o.timestamp(b), b[8:]
	}
	if flags&sampleOffset != 0 {
		if len(b) < 4 {
			return ErrMalformed
		}
		d.next, b = d.first+SequenceNumber(o.Uint32(b)), b[4:]
	}
	*c = Data{Endpoints: d.Endpoints, KeyOnly: flags&sampleKey != 0, Payload: c.Payload[:0]}
	c.Seq, c.Timestamp = d.next, d.timestamp
	if flags&sampleInlineQoS != 0 {
		b, err = c.parseInline(b, o)
	}
	if err != nil || !c.Seq.valid() || int64(length) > int64(len(d.samples)) {
		return ErrMalformed
	}
	if flags&sampleInvalid != 0 {
		c.Status = Filtered
	} else if flags&(sampleData|sampleKey) != 0 {
		c.Payload = append(append(c.Payload, d.header...), d.samples[:length]...)
	}
	d.infos, d.samples = b, d.samples[length:]
	d.next++
	return nil
}

// IsPing reports whether a datagram is one by which Connext opens a path. It is no RTPS message.
func IsPing(datagram []byte) bool {
	return len(datagram) == 16 && string(datagram[:4]) == "RTPS" && string(datagram[8:]) == "NDDSPING"
}
