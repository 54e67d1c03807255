package xtypes

import (
	"cmp"
	"fmt"
	"slices"
)

func (a *assigner) unions(r, w *Union, at place) *Mismatch {
	rules, whyClosed, m := a.rules(r.Extensibility, w.Extensibility, at)
	if m != nil {
		return m
	}
	closed := rules == Final
	if a.DisallowCoercion {
		closed, whyClosed = true, "the reader disallows type coercion"
	}
	if m := a.discriminators(r.Discriminator, w.Discriminator, at); m != nil {
		return m.within("_d")
	}
	if r.Discriminator.Key {
		at = elsewhere
	}
	readerCases, writerCases := casesOf(r), casesOf(w)
	labelled, shared := false, false
	for _, c := range slices.Concat(readerCases.all, writerCases.all) {
		rb, wb := readerCases.explicit[c], writerCases.explicit[c]
		named := rb != nil && wb != nil
		if !named && closed {
			return only("has "+c.String(), rb != nil).because(whyClosed).within(memberName(&cmp.Or(rb, wb).Member))
		}
		if !c.isDefault {
			labelled, shared = true, shared || named
		}
		rb, wb = cmp.Or(rb, readerCases.explicit[defaultCase]), cmp.Or(wb, writerCases.explicit[defaultCase])
		if m := a.branches(rb, wb, named, rules, at); m != nil {
			return m
		}
	}
	if labelled && !shared {
		return mismatch("has no case that is in both the reader and the writer")
	}
	return nil
}

func (a *assigner) discriminators(r, w Discriminator, at place) *Mismatch {
	switch {
	case at != elsewhere && r.Key != w.Key:
		return only("is a key", r.Key)
	case at == outermost && r.Key:
		at = inKey
	}
	return a.check(r.Type, w.Type, at.inner())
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
