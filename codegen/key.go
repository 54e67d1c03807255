package codegen

import (
	"cmp"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/zdds-go/zdds/xtypes"
)

func compareIDs(a, b member) int { return cmp.Compare(a.model.ID, b.model.ID) }

func inIDOrder(members []member) []member {
	return slices.SortedFunc(slices.Values(members), compareIDs)
}

// encodeStructKey writes the key members of the struct at v. Framing is the
// encoder's business, so one body serves bare keys too unless the order differs.
func (b body) encodeStructKey(t *xtypes.Struct, v place, paths [][]string) {
	keys := b.keyMembers(t, v, paths)
	if slices.IsSortedFunc(keys, compareIDs) {
		b.encodeStruct(t, keys)
		return
	}
	b.when(encoder.call("Bare"), func(b body) { b.encodeSteps(b.steps(inIDOrder(keys)...)) }).
		Else().Add(b.nested(func(b body) { b.encodeStruct(t, keys) }))
}

// decodeStructKey is the reverse of encodeStructKey, and zeroes the other members.
func (b body) decodeStructKey(t *xtypes.Struct, v place, paths [][]string) {
	keys := b.keyMembers(t, v, paths)
	isKey := map[*xtypes.Member]bool{}
	for _, key := range keys {
		isKey[key.model] = true
	}
	for _, f := range b.fields(t) {
		if !isKey[f.Member] {
			b.zero(v.field(f.path...), memberSlot(f.Member))
		}
	}
	if slices.IsSortedFunc(keys, compareIDs) && t.Extensibility != xtypes.Mutable {
		b.decodeStruct(t, keys, false)
		return
	}
	b.when(decoder.call("Bare"), func(b body) { b.decodeSteps(b.steps(inIDOrder(keys)...)) }).
		Else().Add(b.nested(func(b body) { b.decodeStruct(t, keys, false) }))
}

// scanStructKey reads a whole sample as far as its last key member, skimming the others.
func (b body) scanStructKey(t *xtypes.Struct, members []member) {
	if t.Extensibility == xtypes.Mutable {
		b.decodeTagged(slices.DeleteFunc(members, func(m member) bool { return !m.model.Key }), false)
		return
	}
	for !members[len(members)-1].model.Key {
		members = members[:len(members)-1]
	}
	if t.Extensibility == xtypes.Appendable {
		// An older writer's type has the same keys, so none of these members is missing.
		b.Add(decoder.call("BeginAppendable"))
	}
	for len(members) > 0 {
		first := slices.IndexFunc(members, func(m member) bool { return m.model.Key })
		if first > 0 {
			b.skim(b.steps(members[:first]...))
		}
		b.decodeSteps(b.steps(members[first]))
		members = members[first+1:]
	}
}

// skim passes over values that are not wanted. Those of a fixed size are not read at all.
func (b body) skim(steps []step) {
	if slices.ContainsFunc(steps, func(s step) bool { return s.run == nil }) {
		b.Add(decoder.call("Skim", jen.True()))
		defer func() { b.Add(decoder.call("Skim", jen.False())) }()
	}
	for _, s := range steps {
		if s.run != nil {
			b.Add(decoder.call("Skip", number(s.align), number(s.size)))
			continue
		}
		present := b.steps(member{slot: s.other.target(), at: s.other.at.pointee()})
		if s.other.optional && !slices.ContainsFunc(present, func(s step) bool { return s.run == nil }) {
			b.whenPresent(func(b body) { b.skim(present) })
		} else {
			b.decodeSteps([]step{s})
		}
	}
}
