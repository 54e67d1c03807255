package cdr

import (
	"math"
	"math/bits"
)

// A Mark is where something framed begins, for the call that ends it.
type Mark struct {
	body     int // the position after the header; 0 if there is nothing to complete
	origin   int
	id       uint32
	optional bool
}

// BeginCollection starts a sequence, array or map. [Encoder.End] ends it.
func (e *Encoder) BeginCollection(f Framing) Mark {
	if !e.hasHeader(f) {
		return Mark{}
	}
	e.Block(4, 4)
	return Mark{body: e.pos}
}

// BeginAppendable starts an appendable struct or union. [Encoder.End] ends it.
func (e *Encoder) BeginAppendable() Mark {
	if e.bare {
		return Mark{}
	}
	return e.BeginCollection(Delimited)
}

// End fills in the length of what began at m.
func (e *Encoder) End(m Mark) {
	if m.body != 0 {
		Block{e.buf[m.body-4 : m.body], e.big}.PutUint32(0, uint32(e.pos-m.body))
	}
}

// BeginMutable starts a mutable struct or union. [Encoder.EndMutable] ends it.
func (e *Encoder) BeginMutable() Mark { return e.BeginAppendable() }

// EndMutable ends what [Encoder.BeginMutable] started.
func (e *Encoder) EndMutable(m Mark) {
	if e.xcdr2 || e.bare {
		e.End(m)
		return
	}
	b := e.Block(4, 4)
	b.PutUint16(0, pidListEnd)
	b.PutUint16(2, 0)
}

// Member writes the header of a primitive member of a mutable type, and returns
// the room for its value, whose size is 1, 2, 4 or 8.
func (e *Encoder) Member(id uint32, size int) Block { return Block{e.member(id, size)[:size], e.big} }

func (e *Encoder) member(id uint32, size int) []byte {
	if e.xcdr2 && !e.bare {
		b := e.Block(4, 4+size)
		b.PutUint32(0, e.Header(id, uint32(size)))
		return b.buf[4:]
	}
	m := e.BeginMember(id, OwnLength)
	e.Block(size, size)
	e.EndMember(m)
	return e.buf[e.pos-size : e.pos]
}

// Members returns n bytes for a run of primitive members of a mutable type, the
// last of lastSize bytes. Each is a [Encoder.Header] and a value, padded to 4 bytes
// unless it is the last: that is the same in both encodings, but not in a bare key.
func (e *Encoder) Members(n, lastSize int) Block { return Block{e.members(n, lastSize)[:n], e.big} }

func (e *Encoder) members(n, lastSize int) []byte {
	e.room(4, n)
	b := e.Block(4, n)
	if !e.xcdr2 && e.keepsOrigin() {
		e.origin = e.pos - lastSize
	}
	return b.buf
}

// Header returns the header of a member in a run. Its id is under [FirstLongID],
// and it need not be understood.
func (e *Encoder) Header(id, size uint32) uint32 {
	switch {
	case e.xcdr2:
		return id | uint32(bits.TrailingZeros32(size))<<28
	case e.big:
		return id<<16 | size
	}
	return size<<16 | id
}

// BeginMember starts any member of a mutable type. [Encoder.EndMember] ends it.
func (e *Encoder) BeginMember(id uint32, code LengthCode) Mark {
	switch {
	case e.bare:
		return Mark{}
	case !e.xcdr2:
		return e.beginParameter(id)
	case code == OwnLength:
		e.Block(4, 8).PutUint32(0, id|uint32(code)<<28)
		return Mark{body: e.pos}
	}
	e.Block(4, 4).PutUint32(0, id|uint32(code)<<28)
	return Mark{}
}

// Present returns present, which says whether an optional member of a mutable type
// follows. A bare key has no member headers to tell, so there it is written.
func (e *Encoder) Present(present bool) bool {
	if e.bare {
		e.Bool(present)
	}
	return present
}

// BeginOptional starts an optional member of a final or appendable struct, and
// returns present. If it is, the value and [Encoder.EndMember] must follow.
func (e *Encoder) BeginOptional(id uint32, present bool) (Mark, bool) {
	if e.xcdr2 || e.bare {
		e.Bool(present)
		return Mark{}, present
	}
	m := e.beginParameter(id)
	m.optional = true
	if !present {
		e.endParameter(m)
	}
	return m, present
}

// EndMember ends the member that began at m.
func (e *Encoder) EndMember(m Mark) {
	if m.body != 0 {
		e.endMember(m)
	}
}

func (e *Encoder) endMember(m Mark) {
	if e.xcdr2 {
		e.End(m)
		return
	}
	if e.pos == m.body && m.optional {
		e.Uint8(0) // a length of 0 would say that the empty struct is absent
	}
	e.endParameter(m)
}

// beginParameter leaves room for a short XCDR1 member header.
func (e *Encoder) beginParameter(id uint32) Mark {
	e.Block(4, 4)
	m := Mark{body: e.pos, origin: e.origin, id: id}
	e.origin = e.pos
	return m
}

// endParameter writes the short header with the exact length where it can, which
// is the one form that every vendor reads.
func (e *Encoder) endParameter(m Mark) {
	id, length := m.id&idMask, e.pos-m.body
	if id < FirstLongID && length <= math.MaxUint16 {
		if m.id&MustUnderstand != 0 {
			id |= pidMustUnderstand
		}
		b := Block{e.buf[m.body-4:], e.big}
		b.PutUint16(0, uint16(id))
		b.PutUint16(2, uint16(length))
	} else {
		const extension = 8
		e.Block(1, extension)
		b := Block{e.buf[m.body-4 : e.pos], e.big}
		copy(b.buf[4+extension:], b.buf[4:])
		b.PutUint16(0, pidExtended|pidMustUnderstand)
		b.PutUint16(2, extension)
		b.PutUint32(4, id)
		b.PutUint32(8, uint32(length))
	}
	e.origin = m.origin
	if e.keepsOrigin() {
		e.origin = e.pos - length
	}
}
