package xtypes

import (
	"cmp"
	"fmt"
	"slices"
)

// rules returns the extensibility by whose rules two aggregates are compared.
// If that is Final, why explains it.
func (a *assigner) rules(r, w Extensibility, at place) (rules Extensibility, why string, m *Mismatch) {
	switch {
	case r == w && r == Appendable && a.XCDR1 && at != outermost:
		return Final, "a nested type cannot grow in XCDR1", nil
	case r == w:
		return r, "the type is final", nil
	case a.XCDR1 && r != Mutable && w != Mutable:
		return Final, "the type is final on one side", nil
	}
	return 0, "", differs("is", r, w)
}

func (m *Mismatch) because(why string) *Mismatch {
	m.Reason += ", and " + why
	return m
}

func memberName(members ...*Member) string {
	name := ""
	for _, m := range members {
		name = cmp.Or(name, m.Name)
	}
	return spell(name, members[0].NameHash)
}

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
		return a.check(r.Type, w.Type, inKey)
	}
	return a.check(r.Type, w.Type, elsewhere)
}

func (a *assigner) unions(r, w *Union, at place) *Mismatch {
	rules, whyClosed, m := a.rules(r.Extensibility, w.Extensibility, at)
	if m != nil {
		return m
	}
	closed := rules == Final
	if a.DisallowCoercion {
		closed, whyClosed = true, "the reader disallows type coercion"
	}
	keyed := at != elsewhere
	if m := a.members(&Member{Type: r.Discriminator.Type}, &Member{Type: w.Discriminator.Type},
		keyed && r.Discriminator.Key, keyed && w.Discriminator.Key, rules); m != nil {
		return m.within("_d")
	}
	if r.Discriminator.Key {
		at = elsewhere
	}
	readerCases, writerCases := casesOf(r), casesOf(w)
	shared := false
	for _, c := range slices.Concat(readerCases.all, writerCases.all) {
		rb, wb := readerCases.explicit[c], writerCases.explicit[c]
		if rb != nil && wb != nil {
			shared = true
		} else if closed {
			return only("has "+c.String(), rb != nil).because(whyClosed).within(memberName(&cmp.Or(rb, wb).Member))
		}
		named := rb != nil && wb != nil
		rb, wb = cmp.Or(rb, readerCases.explicit[defaultCase]), cmp.Or(wb, writerCases.explicit[defaultCase])
		if m := a.branches(rb, wb, named, rules, at); m != nil {
			return m
		}
	}
	if !shared && len(r.Branches)+len(w.Branches) > 0 {
		return mismatch("has no case that is in both the reader and the writer")
	}
	return nil
}

// branches checks what one discriminator value selects on each side; named says
// that both sides list the value.
func (a *assigner) branches(r, w *Branch, named bool, rules Extensibility, at place) *Mismatch {
	switch {
	case r == nil && at == inKey:
		return only("is", false).because("is part of the key").within(memberName(&w.Member))
	case w == nil && a.PreventWidening:
		return only("is", true).because("the reader prevents type widening").within(memberName(&r.Member))
	case r == nil || w == nil:
		return nil
	case named && r.NameHash != w.NameHash && !a.IgnoreMemberNames:
		return mismatch("is called %s in the writer", memberName(&w.Member)).within(memberName(&r.Member))
	case named && rules == Mutable && r.ID != w.ID:
		return differs("has id", r.ID, w.ID).within(memberName(&r.Member, &w.Member))
	}
	return a.check(r.Type, w.Type, at.inner()).within(memberName(&r.Member, &w.Member))
}

// unionCase is one label of a union, or its default.
type unionCase struct {
	label     int64
	isDefault bool
}

var defaultCase = unionCase{isDefault: true}

func (c unionCase) String() string {
	if c.isDefault {
		return "the default case"
	}
	return fmt.Sprint("case ", c.label)
}

type caseIndex struct {
	all      []unionCase
	explicit map[unionCase]*Branch
}

func casesOf(t *Union) caseIndex {
	x := caseIndex{explicit: map[unionCase]*Branch{}}
	add := func(c unionCase, b *Branch) { x.all, x.explicit[c] = append(x.all, c), b }
	isChar := Resolve(t.Discriminator.Type) == Char8
	for _, b := range t.Branches {
		for _, label := range b.Labels {
			if isChar {
				label = int64(int8(label)) // as the int8 that it may stand for
			}
			add(unionCase{label: label}, b)
		}
		if b.IsDefault {
			add(defaultCase, b)
		}
	}
	return x
}
