package wire

import (
	"iter"
	"math/bits"
)

// SequenceNumber counts a writer's changes from 1 (9.4.2.5).
type SequenceNumber int64

// MaxSequenceNumber bounds the numbers accepted from peers, so that sums cannot overflow.
const MaxSequenceNumber SequenceNumber = 1 << 62

func (o ByteOrder) sequenceNumber(b []byte) SequenceNumber {
	return SequenceNumber(uint64(o.Uint32(b))<<32 | uint64(o.Uint32(b[4:])))
}

func (n SequenceNumber) append(b []byte) []byte {
	return le.AppendUint64(b, bits.RotateLeft64(uint64(n), 32))
}

func (n SequenceNumber) valid() bool { return n >= 1 && n <= MaxSequenceNumber }

// FragmentNumber counts a sample's fragments from 1.
type FragmentNumber uint32

// SetSpan is how many consecutive numbers a set can describe.
const SetSpan = 256

// NumberSet holds numbers from Base up to, but excluding, Base+SetSpan (9.4.2.6, 9.4.2.8).
type NumberSet[N SequenceNumber | FragmentNumber] struct {
	Base N
	Span uint32 // how many numbers from Base are described
	bits [SetSpan / 32]uint32
}

type (
	// SequenceNumberSet is a set of sequence numbers.
	SequenceNumberSet = NumberSet[SequenceNumber]
	// FragmentNumberSet is a set of fragment numbers.
	FragmentNumberSet = NumberSet[FragmentNumber]
)

// Add puts n in the set, and reports whether it is within reach of Base.
func (s *NumberSet[N]) Add(n N) bool {
	if n < s.Base || n-s.Base >= SetSpan {
		return false
	}
	i := uint32(n - s.Base)
	s.bits[i/32] |= 1 << (31 - i%32)
	s.Span = max(s.Span, i+1)
	return true
}

// Empty reports whether the set holds no number.
func (s *NumberSet[N]) Empty() bool { return s.bits == [SetSpan / 32]uint32{} }

// All yields the numbers in ascending order.
func (s *NumberSet[N]) All() iter.Seq[N] {
	return func(yield func(N) bool) {
		for i, word := range s.bits {
			for word != 0 {
				bit := bits.LeadingZeros32(word)
				if !yield(s.Base + N(32*i+bit)) {
					return
				}
				word &^= 1 << (31 - bit)
			}
		}
	}
}

// bitmapSize is the length of the bit count and the words that follow Base.
func (s *NumberSet[N]) bitmapSize() int { return 4 + 4*int((s.Span+31)/32) }

func (s *NumberSet[N]) parseBitmap(b []byte, o ByteOrder) (rest []byte, ok bool) {
	if len(b) < 4 {
		return nil, false
	}
	s.Span = o.Uint32(b)
	if s.Span > SetSpan || len(b) < s.bitmapSize() {
		return nil, false
	}
	clear(s.bits[:])
	for i := range (s.Span + 31) / 32 {
		s.bits[i] = o.Uint32(b[4+4*i:])
	}
	if used := s.Span % 32; used != 0 {
		s.bits[s.Span/32] &^= 1<<(32-used) - 1
	}
	return b[s.bitmapSize():], true
}

func (s *NumberSet[N]) appendBitmap(b []byte) []byte {
	b = le.AppendUint32(b, s.Span)
	for _, word := range s.bits[:(s.Span+31)/32] {
		b = le.AppendUint32(b, word)
	}
	return b
}

// parseSequenceSet allows a base of 0, which Fast DDS sends before it has heard from a writer.
func parseSequenceSet(s *SequenceNumberSet, b []byte, o ByteOrder) (rest []byte, ok bool) {
	if len(b) < 8 {
		return nil, false
	}
	s.Base = o.sequenceNumber(b)
	rest, ok = s.parseBitmap(b[8:], o)
	return rest, ok && (s.Base.valid() || s.Base == 0 && s.Empty())
}
