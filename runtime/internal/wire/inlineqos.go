package wire

import "encoding/hex"

// KeyHash identifies an instance on the wire.
type KeyHash [16]byte

func (h KeyHash) String() string { return hex.EncodeToString(h[:]) }

// MarshalText gives the hash in hex.
func (h KeyHash) MarshalText() ([]byte, error) { return []byte(h.String()), nil }

// Status says what a change does to its instance. Zero means that it carries a value.
type Status uint8

// The bits of a Status.
const (
	Disposed     Status = 1
	Unregistered Status = 2
	Filtered     Status = 4 // the writer withheld the value from this reader
)

// InlineQoS is what zdds reads and writes of the parameters that travel with a change.
type InlineQoS struct {
	KeyHash    KeyHash
	HasKeyHash bool
	Status     Status
	// Unintelligible is set by a parameter that must be understood and is not.
	Unintelligible bool
}

// Size is the length of the parameters on the wire.
func (q *InlineQoS) Size() int {
	size := 0
	if q.HasKeyHash {
		size += 20
	}
	if q.Status != 0 {
		size += 8
	}
	if size != 0 {
		size += 4
	}
	return size
}

func (q *InlineQoS) appendInline(b []byte) []byte {
	if q.HasKeyHash {
		b = le.AppendUint32(b, uint32(PIDKeyHash)|16<<16)
		b = le.AppendUint64(le.AppendUint64(b, le.Uint64(q.KeyHash[:])), le.Uint64(q.KeyHash[8:]))
	}
	if q.Status != 0 {
		b = append(le.AppendUint32(b, uint32(PIDStatusInfo)|4<<16), 0, 0, 0, byte(q.Status))
	}
	return le.AppendUint32(b, uint32(PIDSentinel))
}

func (q *InlineQoS) parse(list []byte, o ByteOrder) (rest []byte, err error) {
	// Nearly every list is a key hash alone.
	if len(list) >= 24 && o == LittleEndian &&
		le.Uint32(list) == uint32(PIDKeyHash)|16<<16 && le.Uint16(list[20:]) == uint16(PIDSentinel) {
		q.KeyHash, q.HasKeyHash = KeyHash(list[4:20]), true
		return list[24:], nil
	}
	for {
		var p Parameter
		if list, err = p.Parse(list, o); err != nil {
			return nil, err
		}
		switch {
		case p.ID == PIDSentinel:
			return list, nil
		case p.ID == PIDKeyHash && len(p.Value) >= 16:
			q.KeyHash, q.HasKeyHash = KeyHash(p.Value), true
		case p.ID == PIDStatusInfo && len(p.Value) >= 4:
			q.Status = Status(p.Value[3]) & (Disposed | Unregistered | Filtered)
		case p.ID == PIDKeyHash || p.ID == PIDStatusInfo:
			return nil, ErrMalformed
		case p.ID.MustUnderstand() && !p.ID.IsVendor():
			q.Unintelligible = true
		}
	}
}
