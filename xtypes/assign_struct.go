package xtypes

import "cmp"

// memberIndex finds the members of one side's struct.
type memberIndex struct {
	all    []*Member
	byID   map[uint32]*Member
	byName map[NameHash]*Member
	keys   map[uint32]bool // those that are part of the topic's key
}

func indexMembers(t *Struct, at place) memberIndex {
	x := memberIndex{t.AllMembers(), map[uint32]*Member{}, map[NameHash]*Member{}, map[uint32]bool{}}
	for _, m := range x.all {
		x.byID[m.ID], x.byName[m.NameHash] = m, m
	}
	var keys []*Member
	switch at {
	case outermost:
		keys = t.Keys()
	case inKey:
		keys = t.NestedKeys(nil)
	}
	for _, m := range keys {
		x.keys[m.ID] = true
	}
	return x
}

func (a *assigner) structs(reader, writer *Struct, at place) *Mismatch {
	rules, whyFinal, m := a.rules(reader.Extensibility, writer.Extensibility, at)
	if m != nil {
		return m
	}
	r, w := indexMembers(reader, at), indexMembers(writer, at)
	for _, wm := range w.all {
		if m := a.identity(r, wm); m != nil {
			return m
		}
	}
	for i := 0; rules != Mutable && i < min(len(r.all), len(w.all)); i++ {
		if rm, wm := r.all[i], w.all[i]; rm.ID != wm.ID {
			return mismatch("is where the writer has %s, and only a mutable type can be reordered", memberName(wm)).within(memberName(rm))
		}
	}
	for i, sides := range [][2]memberIndex{{r, w}, {w, r}} {
		for _, own := range sides[0].all {
			if sides[1].byID[own.ID] != nil {
				continue
			}
			if why := a.whyRequired(own, sides[0].keys[own.ID], i == 0); why != "" || rules == Final {
				return only("is", i == 0).because(cmp.Or(why, whyFinal)).within(memberName(own))
			}
		}
	}
	shared := len(r.all)+len(w.all) == 0
	for _, rm := range r.all {
		if wm := w.byID[rm.ID]; wm != nil {
			shared = true
			if m := a.members(rm, wm, r.keys[rm.ID], w.keys[wm.ID], rules); m != nil {
				return m.within(memberName(rm, wm))
			}
		}
	}
	if !shared {
		return mismatch("has no member that is in both the reader and the writer")
	}
	return nil
}

// identity checks that a writer's member has one name and one id on both sides.
func (a *assigner) identity(r memberIndex, wm *Member) *Mismatch {
	same, namesake := r.byID[wm.ID], r.byName[wm.NameHash]
	switch {
	case a.IgnoreMemberNames || same == nil && namesake == nil || same != nil && same.NameHash == wm.NameHash:
		return nil
	case namesake != nil:
		return differs("has id", namesake.ID, wm.ID).within(memberName(namesake, wm))
	}
	return mismatch("is called %s in the writer", memberName(wm)).within(memberName(same))
}

// whyRequired says why the other side must have m too, or returns "".
func (a *assigner) whyRequired(m *Member, key, inReader bool) string {
	switch {
	case key:
		return "is part of the key"
	case m.MustUnderstand && !m.Optional:
		return "is @must_understand"
	case a.DisallowCoercion:
		return "the reader disallows type coercion"
	case a.PreventWidening && inReader && !m.Optional:
		return "the reader prevents type widening"
	}
	return ""
}

func (a *assigner) members(r, w *Member, readerKey, writerKey bool, rules Extensibility) *Mismatch {
	switch {
	case readerKey != writerKey:
		return only("is a key", readerKey)
	case r.Optional != w.Optional && (rules != Mutable || a.DisallowCoercion):
		return only("is optional", r.Optional)
	case readerKey:
		return a.check(r.NarrowedType(), w.NarrowedType(), inKey)
	}
	return a.check(r.Type, w.Type, elsewhere)
}
