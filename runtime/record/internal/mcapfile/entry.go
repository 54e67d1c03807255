// Package mcapfile writes and reads MCAP files that may be cut short at any byte.
//
// The MCAP library encodes and parses the records. The chunks are made and opened here, because
// the library cannot end one after a time, copies each message twice, and allocates what a file claims.
package mcapfile

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/foxglove/mcap/go/mcap"
)

// MCAP leaves the opcodes from 0x80 to applications, and other readers skip them.
const (
	// opKeyHash holds the 16 bytes of the next entry's Hash.
	opKeyHash mcap.OpCode = 0x80
	// opEvent is laid out as a message, with the byte of its Event ahead of the data.
	opEvent mcap.OpCode = 0x81
)

const (
	recordHeaderSize  = 1 + 8
	messageHeaderSize = 2 + 4 + 8 + 8
	footerSize        = recordHeaderSize + 8 + 8 + 4
	// chunkSize is how much a chunk gathers before it is written.
	chunkSize = 1 << 20
	// maxRecordSize bounds a record that is read whole, and a chunk once it is decompressed.
	maxRecordSize = 1 << 30
)

// An Entry is a message, or an event that only zdds reads.
type Entry struct {
	mcap.Message
	// Event is zero for a message.
	Event uint8
	// Hash may be zero.
	Hash [16]byte
}

var le = binary.LittleEndian

func appendRecordHeader(b []byte, op mcap.OpCode, size int) []byte {
	return le.AppendUint64(append(b, byte(op)), uint64(size))
}

// appendHeader appends all of e's record but its data.
func (e *Entry) appendHeader(b []byte) []byte {
	if e.Event == 0 {
		b = appendRecordHeader(b, mcap.OpMessage, messageHeaderSize+len(e.Data))
	} else {
		b = appendRecordHeader(b, opEvent, messageHeaderSize+1+len(e.Data))
	}
	b = le.AppendUint32(le.AppendUint16(b, e.ChannelID), e.Sequence)
	b = le.AppendUint64(le.AppendUint64(b, e.LogTime), e.PublishTime)
	if e.Event != 0 {
		b = append(b, e.Event)
	}
	return b
}

var errShort = errors.New("a record is cut short")

// eachRecord visits the records that lie whole in b.
func eachRecord(b []byte, visit func(op mcap.OpCode, body []byte) error) error {
	for len(b) > 0 {
		if len(b) < recordHeaderSize || le.Uint64(b[1:]) > uint64(len(b)-recordHeaderSize) {
			return errShort
		}
		op, end := mcap.OpCode(b[0]), recordHeaderSize+int(le.Uint64(b[1:]))
		if op == mcap.OpReserved {
			return mcap.ErrInvalidZeroOpcode
		}
		if err := visit(op, b[recordHeaderSize:end:end]); err != nil {
			return err
		}
		b = b[end:]
	}
	return nil
}

// eachEntry visits the entries in b, and passes its other records to other.
func eachEntry(b []byte, visit func(*Entry) error, other func(mcap.OpCode, []byte) error) error {
	var e Entry
	return eachRecord(b, func(op mcap.OpCode, body []byte) error {
		if op == opKeyHash {
			copy(e.Hash[:], body)
			return nil
		}
		if op != mcap.OpMessage && op != opEvent {
			return other(op, body)
		}
		if e.PopulateFrom(body, false) != nil || op == opEvent && len(e.Data) == 0 {
			return errors.New("a message is shorter than its header")
		}
		if op == opEvent {
			e.Event, e.Data = e.Data[0], e.Data[1:]
		}
		err := visit(&e)
		e = Entry{}
		return err
	})
}

// parse calls one of the library's parsers, which panic at lengths that overflow an int.
func parse[T any](parser func([]byte) (*T, error), body []byte) (record *T, err error) {
	defer func() {
		if recover() != nil {
			record, err = nil, fmt.Errorf("a record of type %T claims a length that it does not have", *new(T))
		}
	}()
	return parser(body)
}
