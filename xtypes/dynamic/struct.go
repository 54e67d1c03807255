package dynamic

import (
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// A member is a member of a struct, or the discriminator or a branch of a union.
type member struct {
	slot
	name     string
	index    int    // among its struct's parts
	header   uint32 // the id, as a member header takes it
	optional bool
	nullable bool // null in JSON is the same as leaving it out
	align    int
	size     int // of a scalar that is the same in every dialect; else 0
	code     cdr.LengthCode
}

// encodeIn writes m as a member of a type of the given extensibility.
func (m *member) encodeIn(x xtypes.Extensibility, e *encoder, n *node) {
	e.member = m.name
	present := !m.optional || len(n.parts) > 0
	switch {
	case m.optional && x != xtypes.Mutable:
		if mark, _ := e.BeginOptional(m.header, present); present {
			m.encode(e, n)
			e.EndMember(mark)
		}
	case x != xtypes.Mutable:
		m.encode(e, n)
	case m.optional && !e.Present(present):
	case m.size != 0:
		m.encodeScalar(e, n)
	default:
		mark := e.BeginMember(m.header, m.code)
		m.encode(e, n)
		e.EndMember(mark)
	}
}

// encodeScalar writes a mutable type's member whose header implies its length.
func (m *member) encodeScalar(e *encoder, n *node) {
	c := m.codec
	if p, ok := c.(*pointer); ok {
		c, n = p.target.codec, p.value(n)
	}
	c.(*scalar).check(e, n.bits)
	switch b := e.Member(m.header, m.size); m.size {
	case 1:
		b.PutUint8(0, uint8(n.bits))
	case 2:
		b.PutUint16(0, uint16(n.bits))
	case 4:
		b.PutUint32(0, uint32(n.bits))
	default:
		b.PutUint64(0, n.bits)
	}
}

// decodeNext reads m from a type whose members come in order.
func (m *member) decodeNext(d *decoder, n *node) {
	d.member = m.name
	if !m.optional {
		m.decode(d, n)
	} else if frame, present := d.BeginOptional(); present {
		m.decode(d, n)
		d.End(frame)
	} else {
		n.resize(0)
	}
}

// inJSON moves to m in a JSON object, and reports whether there is a value to read.
func (m *member) inJSON(r *cdr.JSONReader) bool {
	if m.nullable {
		return r.Member(m.name)
	}
	return r.NonNull(m.name)
}

// An aggregate is what structs and unions have in common.
type aggregate struct {
	extensibility xtypes.Extensibility
	recursive     bool
}

// begin starts writing a value. If it may go on, end must follow.
func (a aggregate) begin(e *encoder) (mark cdr.Mark, ok bool) {
	if a.recursive && !e.Enter() {
		return mark, false
	}
	switch a.extensibility {
	case xtypes.Appendable:
		mark = e.BeginAppendable()
	case xtypes.Mutable:
		mark = e.BeginMutable()
	}
	return mark, true
}

func (a aggregate) end(e *encoder, mark cdr.Mark) {
	if a.extensibility == xtypes.Mutable {
		e.EndMutable(mark)
	} else {
		e.End(mark)
	}
	if a.recursive {
		e.Leave()
	}
}

// beginOrdered starts reading a value whose members come in order.
func (a aggregate) beginOrdered(d *decoder) cdr.Frame {
	if a.extensibility == xtypes.Appendable {
		return d.BeginAppendable()
	}
	return cdr.Frame{}
}

// A structure is a struct, or its key. Its parts are all the struct's members.
type structure struct {
	aggregate
	members []*member // those that are encoded, in declaration order
	bare    []*member // the same in id order, for a key
	byID    map[uint32]*member
	whole   *slot // for a key, the struct that it is the key of
}

func (s *structure) inOrder(bare bool) []*member {
	if bare && s.whole != nil {
		return s.bare
	}
	return s.members
}

func (s *structure) reset(n *node) {
	if s.whole != nil {
		s.whole.reset(n)
		return
	}
	for i := range n.resize(len(s.members)) {
		s.members[i].reset(&n.parts[i])
	}
}

func (s *structure) encode(e *encoder, n *node) {
	if mark, ok := s.begin(e); ok {
		for _, m := range s.inOrder(e.Bare()) {
			m.encodeIn(s.extensibility, e, &n.parts[m.index])
		}
		s.end(e, mark)
	}
}

func (s *structure) decode(d *decoder, n *node) {
	if s.recursive {
		if !d.Enter() {
			return
		}
		defer d.Leave()
	}
	if s.whole == nil {
		if len(d.grow(n, len(s.members))) < len(s.members) {
			return
		}
	} else if d.charge(1, s.whole.cost) {
		s.reset(n)
	} else {
		return
	}
	if s.extensibility == xtypes.Mutable && !d.Bare() {
		s.decodeMutable(d, n.parts)
		return
	}
	frame, more := s.beginOrdered(d), true
	for _, m := range s.inOrder(d.Bare()) {
		if more = more && d.More(frame, m.align); more {
			m.decodeNext(d, &n.parts[m.index])
		} else {
			m.absent(d, &n.parts[m.index])
		}
	}
	d.End(frame)
}

func (s *structure) decodeMutable(d *decoder, parts []node) {
	for i := range parts {
		parts[i].seen = false
	}
	var found cdr.Members
	for d.BeginMutable(&found); d.NextMember(&found); {
		if m := s.byID[found.ID]; m != nil {
			d.member, parts[m.index].seen = m.name, true
			m.decode(d, &parts[m.index])
		} else {
			d.UnknownMember(&found)
		}
	}
	for _, m := range s.members {
		if !parts[m.index].seen {
			m.absent(d, &parts[m.index])
		}
	}
}

func (s *structure) writeJSON(w *cdr.JSONWriter, n *node) {
	if s.recursive {
		if !w.Enter() {
			return
		}
		defer w.Leave()
	}
	w.BeginObject()
	for _, m := range s.members {
		m.writeJSON(w.Name(m.name), &n.parts[m.index])
	}
	w.EndObject()
}

func (s *structure) readJSON(r *cdr.JSONReader, n *node) {
	r.BeginObject()
	for i := range n.resize(len(s.members)) {
		if m := s.members[i]; m.inJSON(r) {
			m.readJSON(r, &n.parts[i])
		} else {
			m.reset(&n.parts[i])
		}
	}
	r.EndObject()
}
