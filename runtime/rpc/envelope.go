package rpc

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/zdds-go/zdds/xtypes/cdr"
)

const (
	encapsulationSize = 4
	headerSize        = 16 // a multiple of every alignment, so what follows is encoded as if it stood alone
)

var errShort = fmt.Errorf("%w: it is shorter than its headers", cdr.ErrMalformed)

// A header names a call in the payload, as rmw_cyclonedds does.
type header struct {
	client   uint64
	sequence int64
}

// An envelope is a request or a reply on its way. One that is received stays encoded,
// because only its writer says whether it has a header.
type envelope struct {
	typ *cdr.Type // set only in those that describe an endpoint

	body      cdr.Message // nil in one that is received
	header    header
	hasHeader bool

	payload []byte
	mode    cdr.Mode
}

func (e *envelope) CDRType() *cdr.Type { return cmp.Or(e.typ, &nameless) }

func (e *envelope) SizeCDR(f cdr.Format) int { return headerSize + e.body.SizeCDR(f) }

func (e *envelope) MarshalCDR(dst []byte, m cdr.Mode) ([]byte, error) {
	if m.KeyOnly() { // the topic has no key, whatever the body has
		var empty cdr.Encoder
		empty.Begin(dst, m, e.CDRType())
		return empty.Finish()
	}
	if !e.hasHeader {
		return e.body.MarshalCDR(dst, m)
	}
	start := len(dst)
	dst, err := e.body.MarshalCDR(append(dst, make([]byte, headerSize)...), m)
	if err != nil {
		return dst[:start], err
	}
	b := dst[start:]
	copy(b[:encapsulationSize], b[headerSize:])
	byteOrder(b).PutUint64(b[encapsulationSize:], e.header.client)
	byteOrder(b).PutUint64(b[encapsulationSize+8:], uint64(e.header.sequence))
	return dst, nil
}

func (e *envelope) UnmarshalCDR(payload []byte, m cdr.Mode) error {
	if m.KeyOnly() {
		return nil
	}
	if e.body != nil { // a writer is converting it for a reader
		return e.body.UnmarshalCDR(payload, m)
	}
	e.payload, e.mode, e.hasHeader = append(e.payload[:0], payload...), m, false
	return nil
}

// readHeader takes the header out of a received payload.
func (e *envelope) readHeader() error {
	b := e.payload
	if len(b) < encapsulationSize+headerSize {
		return errShort
	}
	e.header = header{byteOrder(b).Uint64(b[encapsulationSize:]), int64(byteOrder(b).Uint64(b[encapsulationSize+8:]))}
	e.hasHeader = true
	copy(b[headerSize:], b[:encapsulationSize])
	return nil
}

func (e *envelope) decode(into cdr.Message) error {
	if e.hasHeader {
		return into.UnmarshalCDR(e.payload[headerSize:], e.mode)
	}
	return into.UnmarshalCDR(e.payload, e.mode)
}

func byteOrder(payload []byte) binary.ByteOrder {
	if payload[1]&1 == 0 {
		return binary.BigEndian
	}
	return binary.LittleEndian
}

// Raw is a request or a reply that stays serialized, for bridges.
type Raw struct {
	// Payload starts with its four-byte header. It never holds Cyclone's client id and number.
	Payload []byte
	typ     *cdr.Type
}

// RawType returns the [Topic.New] of raw values that are announced under a type name.
// The values that are sent need only a Payload.
func RawType(name string) func() cdr.Message {
	t := &cdr.Type{Name: name, Encoding: cdr.XCDR1, XCDR1: true, XCDR2: true}
	return func() cdr.Message { return &Raw{typ: t} }
}

var nameless cdr.Type

// CDRType implements [cdr.Message].
func (r *Raw) CDRType() *cdr.Type {
	if r == nil || r.typ == nil {
		return &nameless
	}
	return r.typ
}

// SizeCDR implements [cdr.Message].
func (r *Raw) SizeCDR(cdr.Format) int { return len(r.Payload) }

// MarshalCDR implements [cdr.Message].
func (r *Raw) MarshalCDR(dst []byte, _ cdr.Mode) ([]byte, error) {
	if len(r.Payload) < encapsulationSize {
		return dst, errShort
	}
	return append(dst, r.Payload...), nil
}

// UnmarshalCDR implements [cdr.Message].
func (r *Raw) UnmarshalCDR(payload []byte, _ cdr.Mode) error {
	r.Payload = append(r.Payload[:0], payload...)
	return nil
}

// A failure takes the place of a reply between zdds participants: a CDR string, in a sample
// whose related identity has the request's number negated.
func failure(cause error) *Raw {
	text := cause.Error()
	b := binary.LittleEndian.AppendUint32([]byte{0, 1, 0, 0}, uint32(len(text)+1))
	return &Raw{Payload: slices.Concat(b, []byte(text), make([]byte, 4-len(text)%4))}
}

func (e *envelope) failure() error {
	const textAt = encapsulationSize + 4
	if len(e.payload) < textAt {
		return errShort
	}
	size := binary.LittleEndian.Uint32(e.payload[encapsulationSize:])
	if size == 0 || uint64(size) > uint64(len(e.payload)-textAt) {
		return errShort
	}
	return &HandlerError{string(e.payload[textAt:][:size-1])}
}
