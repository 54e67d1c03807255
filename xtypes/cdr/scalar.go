package cdr

import (
	"math"
	"slices"
)

// LongDouble is IDL's long double, which Go lacks: 16 bytes, least significant first.
type LongDouble [16]byte

// Uint8 writes one uint8.
func (e *Encoder) Uint8(x uint8) { e.Block(1, 1).PutUint8(0, x) }

// Uint8 reads one uint8.
func (d *Decoder) Uint8() uint8 {
	if !d.Has(1, 1) {
		return 0
	}
	return d.Take(1).Uint8(0)
}

// Uint16 writes one uint16.
func (e *Encoder) Uint16(x uint16) { e.Block(2, 2).PutUint16(0, x) }

// Uint16 reads one uint16.
func (d *Decoder) Uint16() uint16 {
	if !d.Has(2, 2) {
		return 0
	}
	return d.Take(2).Uint16(0)
}

// Uint32 writes one uint32.
func (e *Encoder) Uint32(x uint32) { e.Block(4, 4).PutUint32(0, x) }

// Uint32 reads one uint32.
func (d *Decoder) Uint32() uint32 {
	if !d.Has(4, 4) {
		return 0
	}
	return d.Take(4).Uint32(0)
}

// Uint64 writes one uint64.
func (e *Encoder) Uint64(x uint64) { e.Block(8, 8).PutUint64(0, x) }

// Uint64 reads one uint64.
func (d *Decoder) Uint64() uint64 {
	if !d.Has(8, 8) {
		return 0
	}
	return d.Take(8).Uint64(0)
}

// Int8 writes one int8.
func (e *Encoder) Int8(x int8) { e.Uint8(uint8(x)) }

// Int8 reads one int8.
func (d *Decoder) Int8() int8 { return int8(d.Uint8()) }

// Int16 writes one int16.
func (e *Encoder) Int16(x int16) { e.Uint16(uint16(x)) }

// Int16 reads one int16.
func (d *Decoder) Int16() int16 { return int16(d.Uint16()) }

// Int32 writes one int32.
func (e *Encoder) Int32(x int32) { e.Uint32(uint32(x)) }

// Int32 reads one int32.
func (d *Decoder) Int32() int32 { return int32(d.Uint32()) }

// Int64 writes one int64.
func (e *Encoder) Int64(x int64) { e.Uint64(uint64(x)) }

// Int64 reads one int64.
func (d *Decoder) Int64() int64 { return int64(d.Uint64()) }

// Float32 writes one float32.
func (e *Encoder) Float32(x float32) { e.Uint32(math.Float32bits(x)) }

// Float32 reads one float32.
func (d *Decoder) Float32() float32 { return math.Float32frombits(d.Uint32()) }

// Float64 writes one float64.
func (e *Encoder) Float64(x float64) { e.Uint64(math.Float64bits(x)) }

// Float64 reads one float64.
func (d *Decoder) Float64() float64 { return math.Float64frombits(d.Uint64()) }

// Bool writes one bool.
func (e *Encoder) Bool(x bool) { e.Block(1, 1).PutBool(0, x) }

// Bool reads one bool.
func (d *Decoder) Bool() bool { return d.Uint8() != 0 }

// LongDouble writes a long double.
func (e *Encoder) LongDouble(x LongDouble) {
	if e.big {
		slices.Reverse(x[:])
	}
	copy(e.Block(8, len(x)).buf, x[:])
}

// LongDouble reads a long double.
func (d *Decoder) LongDouble() (x LongDouble) {
	if d.Has(8, len(x)) {
		x = LongDouble(d.Take(len(x)).buf)
	}
	if d.big {
		slices.Reverse(x[:])
	}
	return x
}

// Enum writes an enum whose bit bound asks for size bytes.
func (e *Encoder) Enum(x int32, size int) { e.sized(uint32(x), e.enumSize(size)) }

// Enum reads an enum whose bit bound asks for size bytes. A narrow value is
// sign-extended if signed is set, as it must be for an enum with negative values.
func (d *Decoder) Enum(size int, signed bool) int32 {
	size = d.enumSize(size)
	x := int32(d.sized(size))
	if spare := 32 - 8*size; signed {
		return x << spare >> spare
	}
	return x
}

// WChar writes a wide character: one UTF-16 code unit.
func (e *Encoder) WChar(x uint16) { e.sized(uint32(x), e.wideSize()) }

// WChar reads a wide character.
func (d *Decoder) WChar() uint16 { return uint16(d.sized(d.wideSize())) }

func (e *Encoder) sized(x uint32, size int) {
	switch size {
	case 1:
		e.Uint8(uint8(x))
	case 2:
		e.Uint16(uint16(x))
	default:
		e.Uint32(x)
	}
}

func (d *Decoder) sized(size int) uint32 {
	switch size {
	case 1:
		return uint32(d.Uint8())
	case 2:
		return uint32(d.Uint16())
	}
	return d.Uint32()
}
