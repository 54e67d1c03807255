package cdr

import (
	"fmt"
	"math"
)

// A decoded value may take memoryFloor bytes, and memoryRatio more for each byte
// of its payload. Go's form of a union or absent member is larger than the
// encoded one, so counting claimed elements against the bytes left is not enough.
const (
	memoryFloor = 1 << 20
	memoryRatio = 256
)

// A Decoder reads one payload. It lives on the stack of an UnmarshalCDR method,
// between [Decoder.Begin] and [Decoder.Finish]. After a fault it gives zeros and
// empty collections, so the calls in between need no checks.
type Decoder struct {
	layout
	end    int // of the innermost framed value
	budget int // bytes that the value may still take
	// text is memory that short strings share, of which they have textUsed bytes.
	text     []byte
	textUsed int
	// rejected is the first well-formed value that the type does not allow.
	rejected error
	broken   bool // the payload is malformed; with no err, it ends too early
	skimming bool
	keptText bool
	options
}

// Begin starts on a payload of type t.
func (d *Decoder) Begin(payload []byte, m Mode, t *Type) {
	d.buf, d.end, d.typ, d.options = payload, len(payload), t, m.options
	d.budget = memoryFloor + memoryRatio*min(len(payload), (math.MaxInt-memoryFloor)/memoryRatio)
	if m.form == identity {
		d.setFormat(m.format, m.form)
		return
	}
	if len(payload) < headerSize {
		d.end, d.broken = 0, true
		return
	}
	id := payload[1] &^ 1
	m.format.Encoding, m.format.BigEndian = XCDR1, payload[1] == id
	if id >= encapsulation(XCDR2, Final) {
		m.format.Encoding = XCDR2
	}
	d.setFormat(m.format, m.form)
	d.pos, d.origin = headerSize, headerSize
	if payload[0] != 0 || id != encapsulation(m.format.Encoding, t.Extensibility) {
		d.badEncapsulation()
	} else if len(payload)%4 == 0 { // Fast DDS counts padding that it does not send
		d.end = max(headerSize, d.end-int(payload[3]&maxPadding))
	}
}

func (d *Decoder) badEncapsulation() {
	problem := fmt.Sprintf("unknown encapsulation %#x", d.buf[:2])
	for _, e := range []Encoding{XCDR1, XCDR2} {
		for _, x := range []Extensibility{Appendable, Final, Mutable} {
			if d.buf[0] == 0 && d.buf[1]&^1 == encapsulation(e, x) {
				problem = fmt.Sprintf("it is %v of a type that is %v, and this type is %v", e, x, d.typ.Extensibility)
			}
		}
	}
	d.fail(problem)
}

// Finish returns the outcome.
func (d *Decoder) Finish() error {
	if d.broken {
		return d.fault()
	}
	return d.rejected
}

func (d *Decoder) fault() error {
	if d.err == nil {
		return fmt.Errorf("cdr: decode %s: %w: its %d bytes end before the value does", d.typ.Name, ErrMalformed, len(d.buf))
	}
	return d.err
}

func (d *Decoder) fail(problem string) {
	if !d.broken {
		d.broken = true
		d.err = fmt.Errorf("cdr: decode %s: %w: %s", d.typ.Name, ErrMalformed, problem)
	}
	d.pos = d.end
}

// Has aligns, and reports whether n more bytes follow. If not, the decoding fails.
func (d *Decoder) Has(align, n int) bool {
	at := d.aligned(align)
	if n > d.end-at {
		d.broken = true
		return false
	}
	d.pos = at
	return true
}

// Holds reports whether n more bytes follow after aligning, and changes nothing.
func (d *Decoder) Holds(align, n int) bool { return n <= d.end-d.aligned(align) }

// Take returns the n bytes that [Decoder.Has] has found.
func (d *Decoder) Take(n int) Block {
	at := d.pos
	d.pos = at + n
	return Block{d.buf[at : at+n : at+n], d.big}
}

// Length reads the length of a sequence or map whose entries each take at least
// entrySize bytes. A length that the payload cannot hold fails the decoding.
func (d *Decoder) Length(entrySize int) int {
	if !d.Has(4, 4) {
		return 0
	}
	n := d.Take(4).Uint32(0)
	if d.broken || n > math.MaxInt32 || uint64(n)*uint64(entrySize) > uint64(d.end-d.pos) {
		d.broken = true
		return 0
	}
	return int(n)
}

// Reserve reports whether the value may take n more items of size bytes. If not,
// the decoding fails. Reused memory counts, so the answer depends on the payload alone.
func (d *Decoder) Reserve(n, size int) bool {
	need := uint64(n) * uint64(max(size, 1))
	if need > uint64(d.budget) {
		d.fail("the value would take memory out of all proportion to the payload")
		return false
	}
	d.budget -= int(need)
	return true
}

// Enter reports whether a value of a recursive type may be read, in which case
// Leave must follow.
func (d *Decoder) Enter() bool {
	if d.depth >= MaxDepth {
		d.fail(depthProblem)
	}
	if d.broken {
		return false
	}
	d.depth++
	return true
}

// Bound rejects the sample if the named member's length n is over its bound.
func (d *Decoder) Bound(member string, n int, bound uint32) {
	if uint64(n) > uint64(bound) {
		d.overBound(member, n, bound)
	}
}

func (d *Decoder) overBound(member string, n int, bound uint32) {
	if d.rejected == nil {
		d.reject(boundProblem(member, n, bound))
	}
}

// BadEnum rejects the sample because the named member's value is no literal of its enum.
func (d *Decoder) BadEnum(member string, value int32) {
	if d.rejected == nil {
		d.reject(enumProblem(member, value))
	}
}

// OutOfRange rejects the sample because the named member is not within its limits.
func (d *Decoder) OutOfRange(member, limits string) {
	if d.rejected == nil {
		d.reject(rangeProblem(member, limits))
	}
}

func (d *Decoder) reject(problem string) {
	if !d.skimming {
		d.rejected = fmt.Errorf("cdr: decode %s: %w: %s", d.typ.Name, ErrValue, problem)
	}
}

// An Attempt is the state of a Decoder before a value that it may fail to construct.
type Attempt struct{ rejected error }

// Try starts a value under @try_construct(USE_DEFAULT). [Decoder.Failed] ends it.
func (d *Decoder) Try() Attempt {
	a := Attempt{d.rejected}
	d.rejected = nil
	return a
}

// Failed reports whether anything was rejected since a, and forgives it.
func (d *Decoder) Failed(a Attempt) bool {
	failed := d.rejected != nil
	d.rejected = a.rejected
	return failed
}

// Skim says whether the values that follow are unwanted. While they are, strings
// and collections are stepped over, and what is left in them is unspecified.
func (d *Decoder) Skim(on bool) { d.skimming = on }

// Packed returns n, the number of elements of one size that follow with no
// padding between them. When skimming it steps over them and returns 0.
func (d *Decoder) Packed(n, align, size int) int {
	if !d.skimming || n == 0 {
		return n
	}
	if d.Has(align, n*size) {
		d.pos += n * size
	}
	return 0
}

// Skip aligns, and steps over n bytes of values that are not wanted. A call is
// much less code than reading them would be.
//
//go:noinline
func (d *Decoder) Skip(align, n int) {
	if d.Has(align, n) {
		d.pos += n
	}
}
