package dynamic

import (
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// A member is a member of a struct, or the discriminator or a branch of a union.
// Its methods take the parts of what holds it.
type member struct {
	slot
	name  string
	index int // of its first part
	// inline is set for a struct whose own parts lie among those of its holder.
	inline   *structure
	number   *scalar // set for a plain number, any bits of which are a value
	header   uint32  // the id, as a member header takes it
	optional bool
	unwanted bool // it is only stepped over, on the way to a key
	nullable bool // null in JSON is the same as leaving it out
	align    int
	size     int // of a scalar that is the same in every dialect; else 0
	code     cdr.LengthCode
}

func (m *member) id() uint32 { return m.header &^ cdr.MustUnderstand }

// width returns how many parts m takes.
func (m *member) width() int {
	if m.inline != nil {
		return m.inline.width
	}
	return 1
}

// node returns m's value. For an inline struct that is a view, through which its parts can change.
func (m *member) node(parts []node) *node {
	if m.inline != nil {
		return &node{parts: m.span(parts)}
	}
	return &parts[m.index]
}

func (m *member) span(parts []node) []node {
	end := m.index + m.inline.width
	return parts[m.index:end:end]
}

func (m *member) resetIn(parts []node) {
	if m.inline != nil {
		m.inline.resetParts(m.span(parts))
	} else {
		m.reset(&parts[m.index])
	}
}

// absentIn gives m its default because the payload has nothing for it.
func (m *member) absentIn(d *decoder, parts []node) {
	cost := m.cost
	if m.inline != nil {
		cost -= m.inline.values * nodeCost // its holder has paid for these
	}
	if d.charge(1, max(cost, 0)) {
		m.resetIn(parts)
	}
}

// encodeValue writes m with nothing around it.
func (m *member) encodeValue(e *encoder, parts []node) {
	if m.inline != nil {
		m.inline.encodeParts(e, m.span(parts))
	} else {
		m.encode(e, &parts[m.index])
	}
}

// encodeIn writes m as a member of a type of the given extensibility.
func (m *member) encodeIn(x xtypes.Extensibility, e *encoder, parts []node) {
	e.member = m.name
	present := !m.optional || len(parts[m.index].parts) > 0
	switch {
	case m.optional && x != xtypes.Mutable:
		mark, _ := e.BeginOptional(m.header, present)
		if present {
			m.encodeValue(e, parts)
			e.EndMember(mark)
		}
	case x != xtypes.Mutable:
		m.encodeValue(e, parts)
	case m.optional && !e.Present(present):
	case m.size != 0:
		m.encodeScalar(e, &parts[m.index])
	default:
		mark := e.BeginMember(m.header, m.code)
		m.encodeValue(e, parts)
		e.EndMember(mark)
	}
}

// encodeScalar writes a mutable type's member whose header implies its length.
func (m *member) encodeScalar(e *encoder, n *node) {
	if m.number == nil {
		c := m.codec
		if p, ok := c.(*pointer); ok {
			c, n = p.target.codec, p.value(n)
		}
		c.(*scalar).check(e, n.bits)
	}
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

// decodeValue reads m with nothing around it.
func (m *member) decodeValue(d *decoder, parts []node) {
	d.member = m.name
	switch {
	case m.unwanted:
		m.skim(d, parts)
	case m.inline != nil:
		if m.inline.whole == nil || d.charge(1, m.cost) { // reading a key resets the whole
			m.inline.decodeParts(d, m.span(parts))
		}
	case m.useDefault:
		m.decode(d, &parts[m.index])
	default:
		m.codec.decode(d, &parts[m.index])
	}
}

// skim steps over m, and accepts what its type does not allow.
func (m *member) skim(d *decoder, parts []node) {
	d.Skim(true)
	if m.inline != nil {
		m.inline.decodeParts(d, m.span(parts))
	} else {
		m.codec.decode(d, &parts[m.index])
	}
	d.Skim(false)
}

// decodeNext reads m from a type whose members come in order.
func (m *member) decodeNext(d *decoder, parts []node) {
	if !m.optional {
		m.decodeValue(d, parts)
	} else if frame, present := d.BeginOptional(); present {
		m.decodeValue(d, parts)
		d.End(frame)
	} else {
		parts[m.index].resize(0)
	}
}

// inJSON moves to m in a JSON object, and reports whether there is a value to read.
func (m *member) inJSON(r *cdr.JSONReader) bool {
	if m.nullable {
		return r.Member(m.name)
	}
	return r.NonNull(m.name)
}
