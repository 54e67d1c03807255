package wire

import (
	"encoding/binary"
	"math/bits"
)

// ByteOrder is a concrete type, unlike binary.ByteOrder, so that its methods inline.
type ByteOrder bool

// The two byte orders.
const (
	LittleEndian ByteOrder = false
	BigEndian    ByteOrder = true
)

var le = binary.LittleEndian

// Uint16 reads the first two bytes of b.
func (o ByteOrder) Uint16(b []byte) uint16 { return o.swap16(le.Uint16(b)) }

// Uint32 reads the first four bytes of b.
func (o ByteOrder) Uint32(b []byte) uint32 { return o.swap32(le.Uint32(b)) }

// AppendUint16 appends v to b.
func (o ByteOrder) AppendUint16(b []byte, v uint16) []byte { return le.AppendUint16(b, o.swap16(v)) }

// AppendUint32 appends v to b.
func (o ByteOrder) AppendUint32(b []byte, v uint32) []byte { return le.AppendUint32(b, o.swap32(v)) }

func (o ByteOrder) swap16(v uint16) uint16 {
	if o == BigEndian {
		return bits.ReverseBytes16(v)
	}
	return v
}

func (o ByteOrder) swap32(v uint32) uint32 {
	if o == BigEndian {
		return bits.ReverseBytes32(v)
	}
	return v
}

// Pad4 rounds n up to a multiple of four.
func Pad4(n int) int { return (n + 3) &^ 3 }

// appendPadding appends the zeros that follow n bytes.
func appendPadding(b []byte, n int) []byte {
	for ; n&3 != 0; n++ {
		b = append(b, 0)
	}
	return b
}
