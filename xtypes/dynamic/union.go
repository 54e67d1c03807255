package dynamic

import (
	"cmp"

	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// A union keeps its discriminator in its own bits, and any branch as its one part.
type union struct {
	aggregate
	discriminator *member
	branches      []branch
	byLabel       map[uint64]*member
	otherwise     *member // the default branch, or nil
	labelOnly     bool    // this is a key, of which the branch is no part
}

type branch struct {
	*member
	label uint64 // one that selects it
}

func (u *union) selected(n *node) *member { return cmp.Or(u.byLabel[n.bits], u.otherwise) }

func (u *union) reset(n *node) {
	u.discriminator.reset(n)
	u.resetBranch(n)
}

func (u *union) resetBranch(n *node) {
	if m := u.selected(n); m != nil {
		m.reset(&n.resize(1)[0])
	}
}

func (u *union) encode(e *encoder, n *node) {
	if mark, ok := u.begin(e); ok {
		u.discriminator.encodeIn(u.extensibility, e, n)
		if m := u.selected(n); m != nil && !u.labelOnly {
			m.encodeIn(u.extensibility, e, &n.parts[0])
		}
		u.end(e, mark)
	}
}

func (u *union) decode(d *decoder, n *node) {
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
		u.discriminator.decode(d, n)
	} else {
		u.discriminator.reset(n)
	}
	if m := u.selected(n); m != nil && len(d.grow(n, 1)) > 0 {
		if u.labelOnly || !follows(m) {
			m.absent(d, &n.parts[0])
		} else {
			m.decodeNext(d, &n.parts[0])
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
	u.discriminator.writeJSON(w.Name(cdr.DiscriminatorName), n)
	if m := u.selected(n); m != nil {
		m.writeJSON(w.Name(m.name), &n.parts[0])
	}
	w.EndObject()
}

func (u *union) readJSON(r *cdr.JSONReader, n *node) {
	r.BeginObject()
	var given *member
	for _, b := range u.branches {
		if given == nil && b.inJSON(r) {
			given, n.bits = b.member, b.label
			b.readJSON(r, &n.resize(1)[0])
		}
	}
	if u.discriminator.inJSON(r) {
		u.discriminator.readJSON(r, n)
		r.Selects(u.selected(n) == given)
	} else if given == nil {
		u.discriminator.reset(n)
	}
	if u.selected(n) != given {
		u.resetBranch(n)
	}
	r.EndObject()
}
