package store

import (
	"encoding/binary"
	"hash/crc32"

	"github.com/zdds-go/zdds/runtime/internal/durable"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// A change's entry has its status, a byte that says whether it has extras, its timestamp in nanoseconds and
// its key's length. Then come the extras, the key and the payload. Numbers are big-endian.
const (
	changeHeaderSize = 1 + 1 + 8 + 4
	// The extras are the related and the original identity, and the GUID of the one reader that it is for.
	identitySize = 16 + 8
	extrasSize   = 2*identitySize + 16
)

func encodeChange(c *durable.Change) []byte {
	b := make([]byte, 2, changeHeaderSize+extrasSize+len(c.Key)+len(c.Payload)+crc32.Size)
	b[0] = byte(c.Status)
	b = binary.BigEndian.AppendUint64(b, uint64(c.Timestamp))
	b = binary.BigEndian.AppendUint32(b, uint32(len(c.Key)))
	if c.Extras != nil {
		b[1] = 1
		b = appendIdentity(appendIdentity(b, c.Extras.Related), c.Extras.Original)
		var reader [16]byte
		if c.Directed() {
			reader = c.Extras.For[0].Bytes()
		}
		b = append(b, reader[:]...)
	}
	return append(append(b, c.Key...), c.Payload...)
}

// decodeChange returns a change that shares b's memory.
func decodeChange(seq wire.SequenceNumber, b []byte) *durable.Change {
	c := &durable.Change{Attributes: wire.Attributes{Seq: seq, Status: wire.Status(b[0]), Timestamp: wire.Timestamp(binary.BigEndian.Uint64(b[2:]))}}
	hasExtras, keyLength, rest := b[1] != 0, binary.BigEndian.Uint32(b[10:]), b[changeHeaderSize:]
	if hasExtras {
		c.Extras = &wire.Extras{Related: identity(rest), Original: identity(rest[identitySize:])}
		if reader := wire.GUIDFrom([16]byte(rest[2*identitySize:])); reader != (wire.GUID{}) {
			c.Extras.For = []wire.GUID{reader}
		}
		rest = rest[extrasSize:]
	}
	c.Key, c.Payload = rest[:keyLength], rest[keyLength:]
	return c
}

func appendIdentity(b []byte, id wire.SampleIdentity) []byte {
	guid := id.Writer.Bytes()
	return binary.BigEndian.AppendUint64(append(b, guid[:]...), uint64(id.Seq))
}

func identity(b []byte) wire.SampleIdentity {
	return wire.SampleIdentity{Writer: wire.GUIDFrom([16]byte(b)), Seq: number(b[16:])}
}

func number(b []byte) wire.SequenceNumber { return wire.SequenceNumber(binary.BigEndian.Uint64(b)) }
