package codegen

import (
	"cmp"
	"slices"

	"github.com/zdds-go/zdds/xtypes"
	xcdr "github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/layout"
)

// facts answers questions about types. It remembers each answer, so that a run
// takes time in proportion to its input however the types share their parts.
type facts struct {
	reach     map[xtypes.Type]*component
	minSizes  layout.MinSizes
	maxSizes  map[xtypes.Type]maxSize
	weights   map[xtypes.Type]int
	memory    map[xtypes.Type]memory
	zeroValue map[xtypes.Type]bool
}

func newFacts() facts {
	return facts{
		reach:     map[xtypes.Type]*component{},
		maxSizes:  map[xtypes.Type]maxSize{},
		weights:   map[xtypes.Type]int{},
		memory:    map[xtypes.Type]memory{},
		zeroValue: map[xtypes.Type]bool{},
	}
}

func remember[V any](known map[xtypes.Type]V, t xtypes.Type, find func() V) V {
	v, ok := known[t]
	if !ok {
		v = find()
		known[t] = v
	}
	return v
}

// A trait is something that a type has if any part of it has.
type trait uint8

const (
	holdsCycle trait = 1 << iota
	needsXCDR2
	nestsAppendable
	// ownKeyCodec is set where the key is not simply the value with its framing off.
	ownKeyCodec
	holdsWideText
	holdsNarrowEnum
	holdsEnumCollection
)

func ownTraits(t xtypes.Type) trait {
	var traits trait
	set := func(one trait, on bool) {
		if on {
			traits |= one
		}
	}
	set(needsXCDR2, xtypes.NeedsXCDR2(t))
	set(nestsAppendable, layout.NestsAppendable(t))
	set(ownKeyCodec, xtypes.HasKey(t))
	set(holdsWideText, t.Kind() == xtypes.KindString16 || t.Kind() == xtypes.KindChar16)
	set(holdsEnumCollection, layout.Framing(t) == xcdr.Enumerated)
	switch t := t.(type) {
	case *xtypes.Enum:
		set(holdsNarrowEnum, t.Holder() != xtypes.Int32)
	case *xtypes.Struct:
		inOrder := slices.IsSortedFunc(t.AllMembers(), func(a, b *xtypes.Member) int { return cmp.Compare(a.ID, b.ID) })
		set(ownKeyCodec, !inOrder)
	}
	return traits
}

// A component describes types that hold each other, or one that is in no cycle.
type component struct {
	recursive bool
	traits    trait
}

func (f *facts) has(t xtypes.Type, one trait) bool { return f.componentOf(t).traits&one != 0 }

// recursive reports whether t holds itself.
func (f *facts) recursive(t xtypes.Type) bool { return f.componentOf(t).recursive }

func (f *facts) componentOf(t xtypes.Type) *component {
	if c := f.reach[t]; c != nil {
		return c
	}
	newParts := func(t xtypes.Type) []xtypes.Type {
		return slices.DeleteFunc(xtypes.Parts(t), func(part xtypes.Type) bool { return f.reach[part] != nil })
	}
	for _, group := range xtypes.StronglyConnected([]xtypes.Type{t}, newParts) {
		c := &component{}
		for _, member := range group {
			f.reach[member] = c
		}
		for _, member := range group {
			c.traits |= ownTraits(member)
			for _, part := range xtypes.Parts(member) {
				c.traits |= f.reach[part].traits
				c.recursive = c.recursive || f.reach[part] == c
			}
		}
		if c.recursive {
			c.traits |= holdsCycle
		}
	}
	return f.reach[t]
}

// representation is [xtypes.DefaultRepresentation] without a search for each type.
func (f *facts) representation(t xtypes.Type) xtypes.Representations {
	if allowed := xtypes.AllowedRepresentations(t); allowed == xtypes.XCDR1 || allowed == xtypes.XCDR2 {
		return allowed
	}
	if f.has(t, needsXCDR2) {
		return xtypes.XCDR2
	}
	return xtypes.XCDR1
}

// memory describes a Go value: its size, and what assignment and == miss about it.
type memory struct {
	size    uint64 // roughly, and at most 1<<31
	shared  bool   // it has slices, maps or pointers
	inexact bool   // it has floats, or members that Equal ignores
}

func (m memory) comparable() bool { return !m.shared && !m.inexact }

func (f *facts) memoryOf(s slot) memory {
	if s.pointer() {
		return memory{size: 8, shared: true}
	}
	t := xtypes.Resolve(s.typ)
	return remember(f.memory, t, func() (m memory) {
		for _, part := range f.heldSlots(t) {
			p := f.memoryOf(part)
			m = memory{m.size + p.size, m.shared || p.shared, m.inexact || p.inexact}
		}
		switch t := t.(type) {
		case *xtypes.Sequence, *xtypes.Map:
			m.size, m.shared = 24, true
		case *xtypes.String:
			m.size = 16
		case *xtypes.Array:
			m.size *= t.Len()
		case xtypes.Primitive:
			m.size, m.inexact = uint64(t.Size()), t == xtypes.Float32 || t == xtypes.Float64
		case *xtypes.Struct:
			m.inexact = m.inexact || len(t.NonSerialized) > 0
		}
		m.size = min(max(m.size, 1), 1<<31)
		return m
	})
}

// heldSlots returns the parts of an array, struct or union that lie in its own memory.
func (f *facts) heldSlots(t xtypes.Type) []slot {
	var slots []slot
	switch t := t.(type) {
	case *xtypes.Array:
		slots = append(slots, elementSlot("", t.Elem))
	case *xtypes.Struct:
		if t.Base != nil {
			slots = append(slots, slot{typ: t.Base})
		}
		for _, m := range slices.Concat(t.Members, t.NonSerialized) {
			slots = append(slots, memberSlot(m))
		}
	case *xtypes.Union:
		slots = f.branchSlots(t)
	}
	return slots
}

// branchSlots returns how a union holds its branches. If they are large together it
// boxes the large ones, so that a list of the small ones takes memory in proportion.
func (f *facts) branchSlots(t *xtypes.Union) []slot {
	const largeUnion, largeBranch = 1024, 64
	var slots []slot
	var size uint64
	for _, b := range t.Branches {
		slots = append(slots, branchSlot(b))
		size += f.memoryOf(branchSlot(b)).size
	}
	for i, s := range slots {
		if size > largeUnion && f.memoryOf(s).size > largeBranch {
			slots[i].external, slots[i].boxed = true, true
		}
	}
	return slots
}
