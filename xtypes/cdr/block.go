package cdr

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// A Block is the bytes of a run of fixed-size members. Its methods take an
// offset, and inline to one load or store when the Block's size is a constant.
type Block struct {
	buf []byte
	big bool
}

// Zero clears n bytes of padding.
func (b Block) Zero(at, n int) { clear(b.buf[at : at+n]) }

// Bool reads a boolean. Any byte but 0 is true.
func (b Block) Bool(at int) bool { return b.buf[at] != 0 }

// PutBool writes a boolean.
func (b Block) PutBool(at int, x bool) {
	var bit byte
	if x {
		bit = 1
	}
	b.buf[at] = bit
}

// Uint8 reads an octet, char or uint8.
func (b Block) Uint8(at int) uint8 { return b.buf[at] }

// PutUint8 writes an octet, char or uint8.
func (b Block) PutUint8(at int, x uint8) { b.buf[at] = x }

// Uint16 reads a uint16.
func (b Block) Uint16(at int) uint16 {
	x := binary.LittleEndian.Uint16(b.buf[at : at+2])
	if b.big {
		x = bits.ReverseBytes16(x)
	}
	return x
}

// PutUint16 writes a uint16.
func (b Block) PutUint16(at int, x uint16) {
	if b.big {
		x = bits.ReverseBytes16(x)
	}
	binary.LittleEndian.PutUint16(b.buf[at:at+2], x)
}

// Uint32 reads a uint32.
func (b Block) Uint32(at int) uint32 {
	x := binary.LittleEndian.Uint32(b.buf[at : at+4])
	if b.big {
		x = bits.ReverseBytes32(x)
	}
	return x
}

// PutUint32 writes a uint32.
func (b Block) PutUint32(at int, x uint32) {
	if b.big {
		x = bits.ReverseBytes32(x)
	}
	binary.LittleEndian.PutUint32(b.buf[at:at+4], x)
}

// Uint64 reads a uint64.
func (b Block) Uint64(at int) uint64 {
	x := binary.LittleEndian.Uint64(b.buf[at : at+8])
	if b.big {
		x = bits.ReverseBytes64(x)
	}
	return x
}

// PutUint64 writes a uint64.
func (b Block) PutUint64(at int, x uint64) {
	if b.big {
		x = bits.ReverseBytes64(x)
	}
	binary.LittleEndian.PutUint64(b.buf[at:at+8], x)
}

// Int8 reads an int8.
func (b Block) Int8(at int) int8 { return int8(b.Uint8(at)) }

// PutInt8 writes an int8.
func (b Block) PutInt8(at int, x int8) { b.PutUint8(at, uint8(x)) }

// Int16 reads an int16.
func (b Block) Int16(at int) int16 { return int16(b.Uint16(at)) }

// PutInt16 writes an int16.
func (b Block) PutInt16(at int, x int16) { b.PutUint16(at, uint16(x)) }

// Int32 reads an int32.
func (b Block) Int32(at int) int32 { return int32(b.Uint32(at)) }

// PutInt32 writes an int32.
func (b Block) PutInt32(at int, x int32) { b.PutUint32(at, uint32(x)) }

// Int64 reads an int64.
func (b Block) Int64(at int) int64 { return int64(b.Uint64(at)) }

// PutInt64 writes an int64.
func (b Block) PutInt64(at int, x int64) { b.PutUint64(at, uint64(x)) }

// Float32 reads a float32.
func (b Block) Float32(at int) float32 { return math.Float32frombits(b.Uint32(at)) }

// PutFloat32 writes a float32.
func (b Block) PutFloat32(at int, x float32) { b.PutUint32(at, math.Float32bits(x)) }

// Float64 reads a float64.
func (b Block) Float64(at int) float64 { return math.Float64frombits(b.Uint64(at)) }

// PutFloat64 writes a float64.
func (b Block) PutFloat64(at int, x float64) { b.PutUint64(at, math.Float64bits(x)) }
