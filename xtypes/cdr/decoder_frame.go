package cdr

import "fmt"

// A Frame is a value being read, for the call that ends it.
type Frame struct {
	outerEnd int
	origin   int
	kind     frameKind
}

type frameKind uint8

const (
	unframed  frameKind = iota
	openEnded           // an XCDR1 appendable that ends with the payload or member that it is
	delimited           // it has its own length
	parameter           // it has its own length, and alignment restarts in it
)

// narrow confines reading to the next n bytes.
func (d *Decoder) narrow(n uint64, kind frameKind) Frame {
	f := Frame{d.end, d.origin, kind}
	if n > uint64(d.end-d.pos) {
		d.broken, n = true, 0
	}
	d.end = d.pos + int(n)
	if kind == parameter {
		d.origin = d.pos
	}
	return f
}

// BeginCollection starts an array, sequence or map. [Decoder.End] ends it.
func (d *Decoder) BeginCollection(f Framing) Frame {
	if !d.hasHeader(f) {
		return Frame{}
	}
	return d.narrow(uint64(d.Uint32()), delimited)
}

// BeginSequence is [Decoder.BeginCollection] and [Decoder.Length] together,
// which lets a skimming Decoder step over the elements.
func (d *Decoder) BeginSequence(f Framing, entrySize int) (Frame, int) {
	frame := d.BeginCollection(f)
	if d.skimming && frame.kind == delimited {
		return frame, 0
	}
	return frame, d.Length(entrySize)
}

// BeginAppendable starts an appendable struct or union. [Decoder.End] ends it.
func (d *Decoder) BeginAppendable() Frame {
	switch {
	case d.bare:
		return Frame{}
	case d.xcdr2:
		return d.narrow(uint64(d.Uint32()), delimited)
	case d.pos == d.origin:
		return Frame{kind: openEnded}
	}
	return Frame{}
}

// More reports whether the appendable value f has a next member, of the given
// alignment. A writer with an older type ends it early.
func (d *Decoder) More(f Frame, align int) bool {
	if f.kind == unframed || d.aligned(align) < d.end {
		return true
	}
	d.pos = d.end // what is left is padding, and no smaller member either
	return false
}

// End moves past what is left of f.
func (d *Decoder) End(f Frame) {
	if f.kind >= delimited {
		d.pos, d.end = d.end, f.outerEnd
		if !d.keepsOrigin() {
			d.origin = f.origin
		}
	}
}

// BeginOptional starts an optional member of a final or appendable struct, and
// reports whether it is present. If it is, the value and [Decoder.End] must follow.
func (d *Decoder) BeginOptional() (Frame, bool) {
	if d.xcdr2 || d.bare {
		return Frame{}, d.Bool() && !d.broken
	}
	// The id is not checked: Fast DDS sends the member's position instead.
	_, length, _ := d.parameterHeader()
	f := d.narrow(uint64(length), parameter)
	if length == 0 || d.broken {
		d.End(f)
		return Frame{}, false
	}
	return f, true
}

// Members is the state of reading a mutable struct or union.
type Members struct {
	// ID is the id of the member that [Decoder.NextMember] found.
	ID             uint32
	mustUnderstand bool
	done           bool
	end            int   // of the XCDR2 members; 0 if there are no more, or they are XCDR1
	frame          Frame // the whole in XCDR2, and the latest member in XCDR1
}

// BeginMutable starts a mutable struct or union. It ends when
// [Decoder.NextMember] returns false, or with [Decoder.EndMutable].
func (d *Decoder) BeginMutable(m *Members) {
	m.done = d.bare
	if d.xcdr2 && !d.bare {
		m.frame = d.narrow(uint64(d.Uint32()), delimited)
		m.end, d.end = d.end, d.pos // as if an empty member had been read
	}
}

// NextMember moves to the value of the next member, and reports whether there is one.
func (d *Decoder) NextMember(m *Members) bool {
	at := (d.end + 3) &^ 3
	if at+4 > m.end {
		return d.otherMember(m)
	}
	header := Block{d.buf[at : at+4 : at+4], d.big}.Uint32(0)
	at += 4
	m.ID, m.mustUnderstand = header&idMask, header&MustUnderstand != 0
	code := LengthCode(header >> 28 & 7)
	length := uint64(1) << code
	if code >= OwnLength && at+4 <= m.end {
		length = uint64(Block{d.buf[at : at+4 : at+4], d.big}.Uint32(0))
		switch code {
		case OwnLength:
			at += 4
		case ByteCount:
			length += 4
		default:
			length = 4 + length<<(code-OwnLength)
		}
	}
	if length > uint64(m.end-at) {
		d.broken, d.end = true, m.end
		return d.otherMember(m)
	}
	d.pos, d.end = at, at+int(length)
	return true
}

// otherMember is NextMember at the end of XCDR2 members, and for XCDR1.
func (d *Decoder) otherMember(m *Members) bool {
	switch {
	case m.done:
		return false
	case !d.xcdr2:
		d.End(m.frame)
		return d.nextParameter(m)
	case (d.end+3)&^3 < m.end: // part of a header
		d.broken = true
	}
	d.end, m.end, m.done = m.end, 0, true
	d.End(m.frame)
	return false
}

func (d *Decoder) nextParameter(m *Members) bool {
	for {
		id, length, pid := d.parameterHeader()
		// Dust DDS ends the list as RTPS does. Anywhere but at the end, that is an empty member 1.
		sentinel := pid == pidSentinel && length == 0 && d.end-d.pos < 4
		m.done = d.broken || pid == pidListEnd || sentinel
		if m.done {
			return false
		}
		m.ID, m.mustUnderstand = id&^MustUnderstand, id&MustUnderstand != 0
		m.frame = d.narrow(uint64(length), parameter)
		if pid != pidIgnore {
			return true
		}
		d.End(m.frame)
	}
}

// parameterHeader reads an XCDR1 member header. The id has the MustUnderstand
// flag, and is over idMask for a parameter that is no member.
func (d *Decoder) parameterHeader() (id, length uint32, pid uint16) {
	const notMember = idMask + 1
	if !d.Has(4, 4) {
		return 0, 0, 0
	}
	b := d.Take(4)
	flags := b.Uint16(0)
	pid, length = flags&pidMask, uint32(b.Uint16(2))
	id = uint32(pid)
	if pid == pidExtended {
		if length != 8 {
			d.fail("an extended member header is not 8 bytes long")
		}
		id, length = d.Uint32(), d.Uint32()
		id, flags = id&idMask, uint16(id>>16)
	} else if pid > pidExtended {
		id |= notMember
	}
	if flags&pidVendor != 0 {
		id |= notMember
	}
	if flags&pidMustUnderstand != 0 {
		id |= MustUnderstand
	}
	return id, length, pid
}

// UnknownMember skips a member that the type lacks, or rejects the sample if its
// writer said that the member must be understood.
func (d *Decoder) UnknownMember(m *Members) {
	if m.mustUnderstand && d.rejected == nil {
		d.reject(fmt.Sprintf("member %d must be understood, and this type lacks it", m.ID&idMask))
	}
}

// UnionMember moves to the discriminator of a mutable union, or to the branch
// after it, and reports whether there is one.
func (d *Decoder) UnionMember(m *Members) bool { return d.bare || d.NextMember(m) }

// EndMutable moves past the members that are left.
func (d *Decoder) EndMutable(m *Members) {
	for d.NextMember(m) {
	}
}
