package xtypes

import (
	"fmt"
	"slices"
)

func (a *assigner) enums(r, w *Enum, at place) *Mismatch {
	if r.Holder() != w.Holder() && !a.WideEnums {
		return differs("has a bit bound of", r.BitBound, w.BitBound)
	}
	closed := a.DisallowCoercion || r.Extensibility == Final || w.Extensibility == Final
	ignoreNames := a.IgnoreMemberNames || r.IgnoreLiteralNames && w.IgnoreLiteralNames && !a.DisallowCoercion
	byValue, byName := map[int32]*Literal{}, map[NameHash]*Literal{}
	for _, l := range r.Literals {
		byValue[l.Value], byName[l.NameHash] = l, l
	}
	for _, l := range w.Literals {
		same, namesake := byValue[l.Value], byName[l.NameHash]
		switch {
		case ignoreNames || same == namesake:
		case same != nil:
			return differs(fmt.Sprintf("calls the value %d", l.Value), spell(same.Name, same.NameHash), spell(l.Name, l.NameHash))
		default:
			return differs("gives "+spell(namesake.Name, l.NameHash)+" the value", namesake.Value, l.Value)
		}
		if same == nil && (closed || at == inKey) {
			return only("has the literal "+spell(l.Name, l.NameHash), false)
		}
		delete(byValue, l.Value)
	}
	for _, l := range r.Literals {
		if closed && byValue[l.Value] != nil {
			return only("has the literal "+spell(l.Name, l.NameHash), true)
		}
	}
	return nil
}

func (a *assigner) bitmasks(r, w *Bitmask) *Mismatch {
	if r.BitBound != w.BitBound {
		return differs("has a bit bound of", r.BitBound, w.BitBound)
	}
	same := func(x, y *Flag) bool { return x.Position == y.Position && x.NameHash == y.NameHash }
	if f, inReader := unpaired(r.Flags, w.Flags, same); f != nil && a.DisallowCoercion {
		return only(fmt.Sprintf("has the flag %s at position %d", spell(f.Name, f.NameHash), f.Position), inReader)
	}
	return nil
}

func (a *assigner) bitsets(r, w *Bitset) *Mismatch {
	if r.Holder() != w.Holder() {
		return differs("is held in", r.Holder(), w.Holder())
	}
	same := func(x, y *Bitfield) bool {
		return x.Position == y.Position && x.Bits == y.Bits && (a.IgnoreMemberNames || x.NameHash == y.NameHash)
	}
	if f, inReader := unpaired(r.NamedFields(), w.NamedFields(), same); f != nil {
		return only(fmt.Sprintf("has %d bits at position %d", f.Bits, f.Position), inReader).within(spell(f.Name, f.NameHash))
	}
	return nil
}

// unpaired returns the first item that has no like on the other side, or nil.
func unpaired[T any](reader, writer []*T, same func(x, y *T) bool) (item *T, inReader bool) {
	for i, sides := range [][2][]*T{{reader, writer}, {writer, reader}} {
		for _, own := range sides[0] {
			if !slices.ContainsFunc(sides[1], func(other *T) bool { return same(own, other) }) {
				return own, i == 0
			}
		}
	}
	return nil, false
}
