package rpc

import (
	"cmp"
	"encoding/binary"
	"fmt"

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

	// newBody is set if no payload can have a header. A large one is then decoded as it is taken, which spares a copy.
	newBody func() cdr.Message
	decoded cdr.Message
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
	e.payload, e.mode, e.hasHeader, e.decoded = e.payload[:0], m, false, nil
	if e.newBody != nil && len(payload) >= largePayload {
		body := e.newBody()
		if body.UnmarshalCDR(payload, m) == nil { // else decode reports the fault, so that the call ends
			e.decoded = body
			return nil
		}
	}
	e.payload = append(e.payload, payload...)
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

// decode returns the value in a received envelope, which is the caller's to keep.
func (e *envelope) decode(newBody func() cdr.Message) (cdr.Message, error) {
	if body := e.decoded; body != nil {
		e.decoded = nil
		return body, nil
	}
	body, payload := newBody(), e.payload
	if e.hasHeader {
		payload = payload[headerSize:]
	}
	return body, body.UnmarshalCDR(payload, e.mode)
}

func byteOrder(payload []byte) binary.ByteOrder {
	if payload[1]&1 == 0 {
		return binary.BigEndian
	}
	return binary.LittleEndian
}
