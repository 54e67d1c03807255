package cdr

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// An Encoder writes one payload. It lives on the stack of a MarshalCDR method,
// between [Encoder.Begin] and [Encoder.Finish]. It keeps the first error, so the
// calls in between need no checks.
type Encoder struct {
	layout
	start        int // where the payload begins in buf
	padded       bool
	limit        uint32
	around       []byte // the memory that was given to [Format.AppendAround]
	foundInPlace bool   // a member has been found to lie in that memory
}

// Begin starts a payload of type t at the end of dst.
func (e *Encoder) Begin(dst []byte, m Mode, t *Type) {
	at := len(dst)
	e.start, e.padded, e.typ = at, m.form != identity, t
	e.limit = m.limit
	if m.inPlace {
		e.around, e.limit, dst = dst[:cap(dst)], 0, dst[:0:m.limit]
	}
	e.setFormat(m.format, m.form)
	if m.form != identity {
		dst, at = le.AppendUint32(dst, uint32(m.format.identifier(t))<<8), at+headerSize
	}
	e.buf, e.pos, e.origin = dst[:cap(dst)], at, at
	if m.format.Encoding != XCDR1 && m.format.Encoding != XCDR2 {
		e.fail("the encoding is neither XCDR1 nor XCDR2")
	}
}

// Finish pads the payload and returns the buffer that ends with it.
func (e *Encoder) Finish() ([]byte, error) {
	if padding := (e.start - e.pos) & 3; padding != 0 && e.padded {
		for range padding {
			e.Block(1, 1)
		}
		e.buf[e.start+3] = byte(padding)
	}
	if uint64(e.pos-e.start) > math.MaxUint32 {
		e.fail("the payload is over 4 GiB")
	}
	if e.err != nil {
		return e.buf[:e.start], e.err
	}
	return e.buf[:e.pos], nil
}

// Block returns the next n bytes after aligning, for a small n no less than align.
// The caller must write them all.
func (e *Encoder) Block(align, n int) Block {
	at := e.aligned(align)
	for len(e.buf) < at+n { // a call to grow would keep this from being inlined
		e.buf = append(e.buf, 0)
	}
	clear(e.buf[e.pos : e.pos+align])
	e.pos = at + n
	return Block{e.buf[at : at+n : at+n], e.big}
}

// room makes sure that Block has n bytes after aligning, however large n is.
func (e *Encoder) room(align, n int) {
	if e.pos+align+n > len(e.buf) {
		e.grow(align, n)
	}
}

// roomWithin is room for a string or an array, and reports false if that would pass the payload's limit.
func (e *Encoder) roomWithin(align, n int) bool {
	return e.pos+align+n <= len(e.buf) || e.growWithin(align, n)
}

func (e *Encoder) growWithin(align, n int) bool {
	if e.limit != 0 && uint64(e.pos-e.start)+uint64(n) > uint64(e.limit) {
		e.err = cmp.Or(e.err, ErrLimit)
		return false
	}
	e.grow(align, n)
	return true
}

func (e *Encoder) grow(align, n int) {
	// The spare bytes keep what follows a huge member from copying it again.
	const spare = 256
	if size := e.aligned(align) + n; size > cap(e.buf) {
		e.buf = slices.Grow(e.buf[:e.pos], max(size+spare, 2*e.pos)-e.pos)
	}
	e.buf = e.buf[:cap(e.buf)]
}

// Length writes the length of a sequence or map.
func (e *Encoder) Length(n int) { e.Uint32(uint32(n)) }

// Bound fails the encoding if the named member's length n is over its bound.
func (e *Encoder) Bound(member string, n int, bound uint32) {
	if uint64(n) > uint64(bound) {
		e.overBound(member, n, bound)
	}
}

func (e *Encoder) overBound(member string, n int, bound uint32) {
	e.fail(boundProblem(member, n, bound))
}

// BadEnum fails the encoding because the named member's value is no literal of its enum.
func (e *Encoder) BadEnum(member string, value int32) { e.fail(enumProblem(member, value)) }

// OutOfRange fails the encoding because the named member is not within its limits.
func (e *Encoder) OutOfRange(member, limits string) { e.fail(rangeProblem(member, limits)) }

// Enter reports whether a value of a recursive type may be written, in which case
// Leave must follow. It stops a value that holds itself.
func (e *Encoder) Enter() bool {
	if e.depth >= MaxDepth {
		e.fail(depthProblem)
	}
	if e.err != nil {
		return false
	}
	e.depth++
	return true
}

func (e *Encoder) fail(problem string) {
	if e.err == nil {
		e.err = fmt.Errorf("cdr: encode %s: %w: %s", e.typ.Name, ErrValue, problem)
	}
}

var depthProblem = fmt.Sprintf("values nest more than %d deep", MaxDepth)

func boundProblem(member string, n int, bound uint32) string {
	return fmt.Sprintf("%s has length %d, over its bound of %d", member, n, bound)
}

func enumProblem(member string, value int32) string {
	return fmt.Sprintf("%s is %d, which is not a value of its enum", member, value)
}

func rangeProblem(member, limits string) string {
	return member + " is out of range: it must be " + limits
}
