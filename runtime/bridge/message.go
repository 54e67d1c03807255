package bridge

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// version is that of all that the bridge stores in streams. docs/bridge-nats.md describes the formats.
const version = 1

var errMalformed = errors.New("a message is malformed")

func checkVersion(v int) error {
	if v != version {
		return fmt.Errorf("a message has format %d, and this bridge reads format %d", v, version)
	}
	return nil
}

// A header starts each message of changes. The parts of a batch, joined, are a series of records.
type header struct {
	writer [16]byte // its GUID
	// run is greater each time that a source starts to count anew.
	run uint64
	// index counts the run's messages. All before settled had been stored when this one was sent.
	index, settled uint64
	// first is the number of the batch's first change among all of the run, dropped ones included.
	first uint64
	// epoch is the server's time, in Unix nanoseconds, from which the records' taken counts.
	epoch       int64
	part, parts uint32
}

const headerSize = 1 + 16 + 5*8 + 2*4

var order = binary.LittleEndian

func (h *header) append(b []byte) []byte {
	b = append(append(b, version), h.writer[:]...)
	for _, n := range [...]uint64{h.run, h.index, h.settled, h.first, uint64(h.epoch)} {
		b = order.AppendUint64(b, n)
	}
	return order.AppendUint32(order.AppendUint32(b, h.part), h.parts)
}

func (h *header) parse(b []byte) (body []byte, err error) {
	if len(b) > 0 && b[0] != version {
		return nil, checkVersion(int(b[0]))
	}
	if len(b) < headerSize {
		return nil, errMalformed
	}
	h.writer = [16]byte(b[1:])
	h.run, h.index, h.settled, h.first = order.Uint64(b[17:]), order.Uint64(b[25:]), order.Uint64(b[33:]), order.Uint64(b[41:])
	h.epoch, h.part, h.parts = int64(order.Uint64(b[49:])), order.Uint32(b[57:]), order.Uint32(b[61:])
	if h.part >= h.parts || h.settled > h.index || max(h.index, h.first) >= 1<<62 {
		return nil, errMalformed
	}
	return b[headerSize:], nil
}
