package cdr

import "unsafe"

// AppendAround encodes m, one of whose sequences of numbers may already lie in memory, somewhere
// after its first room bytes. If what comes before that sequence fits the room, the payload is built
// around it, and it is not copied. A second member that lies in memory is an error.
func (f Format) AppendAround(memory []byte, room uint32, m Message) ([]byte, error) {
	return m.MarshalCDR(memory[:0:len(memory)], Mode{format: f, options: options{inPlace: true}, limit: room})
}

// UnmarshalInPlace is like [Dialect.Unmarshal], but m's sequences of numbers are left in the payload
// where their byte order and alignment allow. It never writes to the sequences that m has.
func (d Dialect) UnmarshalInPlace(payload []byte, m Message) error {
	return m.UnmarshalCDR(payload, Mode{format: Format{Dialect: d}, options: options{inPlace: true}})
}

// Numbers returns the first n numbers in memory, or nil if it is too short or not aligned for them.
func Numbers[T Number](memory []byte, n int) []T {
	first := unsafe.Pointer(unsafe.SliceData(memory))
	if n > len(memory)/sizeOf[T]() || uintptr(first)%unsafe.Alignof(T(0)) != 0 {
		return nil
	}
	return unsafe.Slice((*T)(first), n)
}

// buildAround moves what has been written to just before some numbers, if they lie in the memory that
// [Format.AppendAround] was given. It reports whether they need no more writing.
func (e *Encoder) buildAround(numbers []byte, size int) bool {
	offset := uintptr(unsafe.Pointer(&numbers[0])) - uintptr(unsafe.Pointer(unsafe.SliceData(e.around)))
	if offset >= uintptr(len(e.around)) {
		return false
	}
	if e.foundInPlace {
		e.fail("two members share the memory of one loan")
		return true
	}
	e.foundInPlace = true
	at := e.aligned(size)
	// An XCDR1 member with a header of its own is moved when that turns out to be a long one.
	if at > int(offset) || e.origin != e.start+headerSize || swapped(e.big) && size > 1 {
		return false
	}
	buf := e.around[int(offset)-at:]
	copy(buf, e.buf[:e.pos])
	clear(buf[e.pos:at])
	e.buf, e.pos = buf, at+len(numbers)
	return true
}

// leaveInPlace returns the n numbers that the decoder has taken, without writing to an old sequence.
func leaveInPlace[T Number](d *Decoder, b Block, n int) []T {
	if !d.tailAdded && (!swapped(d.big) || sizeOf[T]() == 1) {
		if s := Numbers[T](b.buf, n); s != nil {
			return s
		}
	}
	s := make([]T, n)
	transfer(numberBytes(s), b.buf, sizeOf[T](), d.big)
	return s
}
