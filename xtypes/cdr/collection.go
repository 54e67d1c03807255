package cdr

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// transfer copies numbers of the given size between memory and a payload.
func transfer(dst, src []byte, size int, big bool) {
	if swapped(big) && size > 1 {
		swap(dst, src, size)
		return
	}
	// A copy of a megabyte or more would bypass the cache, from which a payload is about to be read.
	const piece = 256 << 10
	for len(src) > piece && len(dst) > piece {
		copy(dst, src[:piece])
		dst, src = dst[piece:], src[piece:]
	}
	copy(dst, src)
}

// swap copies src to dst, reversing the bytes of each number, a word at a time.
func swap(dst, src []byte, size int) {
	const evenBytes = 0x00ff00ff00ff00ff
	n := min(len(dst), len(src))
	dst, src = dst[:n:n], src[:n:n]
	i := 0
	switch size {
	case 8:
		for ; i <= n-8; i += 8 {
			le.PutUint64(dst[i:i+8], binary.BigEndian.Uint64(src[i:i+8]))
		}
	case 4:
		for ; i <= n-8; i += 8 {
			le.PutUint64(dst[i:i+8], bits.RotateLeft64(binary.BigEndian.Uint64(src[i:i+8]), 32))
		}
	default:
		for ; i <= n-8; i += 8 {
			x := le.Uint64(src[i : i+8])
			le.PutUint64(dst[i:i+8], x&evenBytes<<8|x>>8&evenBytes)
		}
	}
	for ; i < n; i++ {
		dst[i] = src[i^(size-1)]
	}
}

// PutArray writes the elements of a small array into b.
func PutArray[T Number](b Block, at int, s []T) {
	if !swapped(b.big) {
		copy(b.buf[at:], numberBytes(s))
	} else {
		transfer(b.buf[at:], numberBytes(s), sizeOf[T](), b.big)
	}
}

// GetArray reads the elements of a small array from b.
func GetArray[T Number](b Block, at int, s []T) {
	if !swapped(b.big) {
		copy(numberBytes(s), b.buf[at:])
	} else {
		transfer(numberBytes(s), b.buf[at:], sizeOf[T](), b.big)
	}
}

// WriteArray writes the elements of an array.
func WriteArray[T Number](e *Encoder, s []T) {
	size, memory := sizeOf[T](), numberBytes(s)
	if len(memory) == 0 || e.around != nil && e.buildAround(memory, size) {
		return
	}
	if e.roomWithin(size, len(memory)) { // padding belongs to the first element
		transfer(e.Block(size, len(memory)).buf, memory, size, e.big)
	}
}

// ReadArray reads the elements of an array.
func ReadArray[T Number](d *Decoder, s []T) {
	size, memory := sizeOf[T](), numberBytes(s)
	if len(memory) == 0 || !d.Has(size, len(memory)) {
		return
	}
	if b := d.Take(len(memory)); !d.skimming {
		transfer(memory, b.buf, size, d.big)
	}
}

// WriteSequence writes a sequence of numbers.
func WriteSequence[T Number](e *Encoder, s []T) {
	e.Block(4, 4).PutUint32(0, uint32(len(s)))
	WriteArray(e, s)
}

// ReadSequence reads a sequence of numbers into the memory of s.
func ReadSequence[T Number](d *Decoder, s []T) []T {
	size := sizeOf[T]()
	n := d.Length(size)
	if n == 0 || !d.Has(size, n*size) {
		return s[:0]
	}
	b := d.Take(n * size)
	if d.skimming {
		return s[:0]
	}
	if d.inPlace {
		return leaveInPlace[T](d, b, n)
	}
	if n > cap(s) {
		if octets, ok := any(s).([]byte); ok {
			return any(append(octets[:0], b.buf...)).([]T) // spares clearing the new memory
		}
		s = slices.Grow(s[:0], n)
	}
	transfer(numberBytes(s[:n]), b.buf, size, d.big)
	return s[:n]
}

// Resize returns s with length n, for the caller to decode every element.
// It keeps the old elements, since their memory can be reused.
func Resize[T any](d *Decoder, s []T, n int) []T {
	if !d.Reserve(n, sizeOf[T]()) {
		return s[:0]
	}
	if n > cap(s) {
		s = append(s[:cap(s)], make([]T, n-cap(s))...)
	}
	return s[:n]
}

// Alloc makes *p point to a value for the caller to decode, and reports whether
// it did. It reuses the old one.
func Alloc[T any](d *Decoder, p **T) bool {
	if d.broken || !d.Reserve(1, sizeOf[T]()) {
		return false
	}
	if *p == nil {
		*p = new(T)
	}
	return true
}

// ResetMap empties *m, and returns how many entries to decode: n, unless the decoding fails.
func ResetMap[K comparable, V any](d *Decoder, m *map[K]V, n int) int {
	clear(*m)
	const overhead = 2 // a map's table is never full
	if !d.Reserve(n, overhead*(sizeOf[K]()+sizeOf[V]())) {
		return 0
	}
	if *m == nil && n > 0 {
		*m = make(map[K]V, n)
	}
	return n
}
