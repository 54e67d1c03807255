package dynamic

import (
	"math/bits"
	"slices"

	"github.com/zdds-go/zdds/xtypes/cdr"
)

// numbers are the encoded bits of plain scalars, which move to and from a payload in one copy.
type numbers interface {
	length() int
	resize(length int) // new elements are unspecified
	fill(bits uint64)
	clone() numbers
	at(i int) uint64
	set(i int, bits uint64)
	write(e *cdr.Encoder)
	read(d *cdr.Decoder)
	// reread calls read if there are already length numbers of that size, and reports whether it did.
	reread(d *cdr.Decoder, size, length int) bool
}

type word interface {
	uint8 | uint16 | uint32 | uint64
}

type words[T word] []T

func (w *words[T]) length() int            { return len(*w) }
func (w *words[T]) clone() numbers         { return new(slices.Clone(*w)) }
func (w *words[T]) at(i int) uint64        { return uint64((*w)[i]) }
func (w *words[T]) set(i int, bits uint64) { (*w)[i] = T(bits) }
func (w *words[T]) write(e *cdr.Encoder)   { cdr.WriteArray(e, *w) }
func (w *words[T]) read(d *cdr.Decoder)    { cdr.ReadArray(d, *w) }

func (w *words[T]) reread(d *cdr.Decoder, size, length int) bool {
	if len(*w) != length || bits.Len64(uint64(^T(0))) != 8*size {
		return false
	}
	cdr.ReadArray(d, *w)
	return true
}

func (w *words[T]) fill(bits uint64) {
	for i := range *w {
		(*w)[i] = T(bits)
	}
}

func (w *words[T]) resize(length int) {
	*w = slices.Grow(*w, max(0, length-len(*w)))[:length]
}

// numbersOf returns n's numbers, which it first makes of the given size.
func numbersOf(n *node, size int) numbers {
	switch size {
	case 1:
		return wordsOf[uint8](n)
	case 2:
		return wordsOf[uint16](n)
	case 4:
		return wordsOf[uint32](n)
	}
	return wordsOf[uint64](n)
}

func wordsOf[T word](n *node) *words[T] {
	w, ok := n.numbers.(*words[T])
	if !ok {
		w = new(words[T])
		n.numbers = w
	}
	return w
}
