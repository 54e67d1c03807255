package rpc

import "github.com/zdds-go/zdds/xtypes/cdr"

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
