package filter

import (
	"bytes"
	"cmp"
	"math"
)

// value is that of a member or a literal. Booleans and enums are integers.
type value struct {
	kind kind
	bits uint64
	text []byte // also octets
}

type kind uint8

const (
	null kind = iota
	negative
	natural
	float
	text
	octets
)

func signedValue(n int64) value {
	if n < 0 {
		return value{kind: negative, bits: uint64(n)}
	}
	return value{kind: natural, bits: uint64(n)}
}

func floatValue(f float64) value {
	if math.IsNaN(f) {
		return value{}
	}
	return value{kind: float, bits: math.Float64bits(f)}
}

func (v *value) float() float64 {
	switch v.kind {
	case negative:
		return float64(int64(v.bits))
	case natural:
		return float64(v.bits)
	}
	return math.Float64frombits(v.bits)
}

// compare orders two numbers, two strings or two runs of octets.
func (v *value) compare(other *value) int {
	switch {
	case v.kind >= text:
		return bytes.Compare(v.text, other.text)
	case v.kind == float || other.kind == float:
		return cmp.Compare(v.float(), other.float())
	case v.kind != other.kind:
		return cmp.Compare(v.kind, other.kind)
	}
	return cmp.Compare(v.bits, other.bits)
}
