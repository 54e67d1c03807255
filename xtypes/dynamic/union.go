package dynamic

import (
	"cmp"

	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// The parts of a union. The branch means nothing while none is selected.
const (
	discriminatorPart = iota
	branchPart
	unionParts
)

type union struct {
	aggregate
	discriminator *member
	branches      []branch
	byLabel       map[uint64]*member
	small         [32]*member // what the usual labels select, which spares them the map
	otherwise     *member     // the default branch, or nil
	plain         bool        // it is unframed and whole, and has no @try_construct(USE_DEFAULT)
	labelOnly     bool        // this is a key, of which the branch is no part
}

type branch struct {
	*member
	label uint64 // one that selects it
}

func (u *union) selected(n *node) *member {
	label := n.parts[discriminatorPart].bits
	if label < uint64(len(u.small)) {
		return u.small[label]
	}
	return cmp.Or(u.byLabel[label], u.otherwise)
}

func (u *union) reset(n *node) {
	u.discriminator.resetIn(n.resize(unionParts))
	u.resetBranch(n)
}

func (u *union) resetBranch(n *node) {
	if m := u.selected(n); m != nil {
		m.resetIn(n.parts)
	}
}

func (u *union) encode(e *encoder, n *node) {
	m := u.selected(n)
	if u.plain {
		e.member = cdr.DiscriminatorName
		u.discriminator.encode(e, &n.parts[discriminatorPart])
		if m != nil {
			e.member = m.name
			m.encode(e, &n.parts[branchPart])
		}
		return
	}
	mark, ok := u.begin(e)
	if !ok {
		return
	}
	u.discriminator.encodeIn(u.extensibility, e, n.parts)
	if m != nil && !u.labelOnly {
		m.encodeIn(u.extensibility, e, n.parts)
	}
	u.end(e, mark)
}

func (u *union) decode(d *decoder, n *node) {
	parts := n.resize(unionParts)
	if !u.plain {
		u.decodeAny(d, n)
		return
	}
	d.member = cdr.DiscriminatorName
	u.discriminator.codec.decode(d, &parts[discriminatorPart])
	if m := u.selected(n); m != nil && d.charge(1, nodeCost) {
		d.member = m.name
		m.codec.decode(d, &parts[branchPart])
	}
}

func (u *union) decodeAny(d *decoder, n *node) {
	if u.recursive {
		if !d.Enter() {
			return
		}
		defer d.Leave()
	}
	var found cdr.Members
	frame, mutable := u.beginOrdered(d), u.extensibility == xtypes.Mutable
	if mutable {
		d.BeginMutable(&found)
	}
	follows := func(m *member) bool { return (!mutable || d.UnionMember(&found)) && d.More(frame, m.align) }
	if follows(u.discriminator) {
		u.discriminator.decodeValue(d, n.parts)
	} else {
		u.discriminator.resetIn(n.parts)
	}
	if m := u.selected(n); m != nil && d.charge(1, nodeCost) {
		if u.labelOnly || !follows(m) {
			m.absentIn(d, n.parts)
		} else {
			m.decodeValue(d, n.parts)
		}
	}
	if mutable {
		d.EndMutable(&found)
	}
	d.End(frame)
}

func (u *union) writeJSON(w *cdr.JSONWriter, n *node) {
	if u.recursive {
		if !w.Enter() {
			return
		}
		defer w.Leave()
	}
	w.BeginObject()
	u.discriminator.writeJSON(w.Name(cdr.DiscriminatorName), &n.parts[discriminatorPart])
	if m := u.selected(n); m != nil && !u.labelOnly {
		m.writeJSON(w.Name(m.name), &n.parts[branchPart])
	}
	w.EndObject()
}

func (u *union) readJSON(r *cdr.JSONReader, n *node) {
	parts := n.resize(unionParts)
	r.BeginObject()
	var given *member
	for _, b := range u.branches {
		if given == nil && b.inJSON(r) {
			given, parts[discriminatorPart].bits = b.member, b.label
			b.readJSON(r, &parts[branchPart])
		}
	}
	if u.discriminator.inJSON(r) {
		u.discriminator.readJSON(r, &parts[discriminatorPart])
		r.Selects(u.selected(n) == given)
	} else if given == nil {
		u.discriminator.resetIn(parts)
	}
	if u.selected(n) != given {
		u.resetBranch(n)
	}
	r.EndObject()
}
