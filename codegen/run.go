package codegen

import (
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/layout"
)

const (
	// maxInlineWeight is how many members, at all depths, a struct may have and
	// still be written out in the methods of a type that holds it.
	maxInlineWeight = 20
	// maxRunArray is the size of the largest array in a run. A larger one is
	// read by a call that can step over it.
	maxRunArray = 512
)

// A step is part of a series of members: either a run of fixed-size ones whose
// offsets are the same in every format, or a single member of another kind.
type step struct {
	run         []cell
	align, size int
	other       member
}

// A cell is a scalar, or an array of numbers, in a run.
type cell struct {
	member
	holder       xtypes.Primitive
	offset, size int
}

func (c cell) isArray() bool { return c.is(xtypes.KindArray) }

// asCell returns m as a cell with no offset yet, if it can be part of a run.
func asCell(m member) (cell, bool) {
	if m.pointer() || m.try == xtypes.UseDefault {
		return cell{}, false
	}
	if array, ok := xtypes.Resolve(m.typ).(*xtypes.Array); ok {
		holder, _ := xtypes.Holder(array.Elem.Type)
		size := array.Len() * uint64(holder.Size())
		return cell{member: m, holder: holder, size: int(size)}, m.element().isNumber() && size <= maxRunArray
	}
	holder, ok := layout.Scalar(m.typ)
	return cell{member: m, holder: holder, size: holder.Size()}, ok
}

// add appends c to the run if its offset there is known.
func (s *step) add(c cell) bool {
	align := c.holder.Size()
	short := min(align, 4) // XCDR2 aligns no further, and must agree with XCDR1
	c.offset = (s.size + short - 1) / short * short
	if align > s.align || c.offset%align != 0 {
		return false
	}
	s.run, s.size = append(s.run, c), c.offset+c.size
	return true
}

// steps groups consecutive members, and those of the small final structs among them, into runs.
func (b body) steps(members ...member) []step { return b.appendSteps(nil, members) }

func (b body) appendSteps(steps []step, members []member) []step {
	for _, m := range members {
		c, ok := asCell(m)
		switch {
		case b.inlines(m.slot):
			parts := b.members(xtypes.Resolve(m.typ).(*xtypes.Struct), m.at)
			for i := range parts {
				parts[i].name = m.name + "." + parts[i].name
			}
			steps = b.appendSteps(steps, parts)
		case !ok:
			steps = append(steps, step{other: m})
		case len(steps) == 0 || !steps[len(steps)-1].add(c):
			steps = append(steps, step{run: []cell{c}, align: c.holder.Size(), size: c.size})
		}
	}
	return steps
}

func (b body) inlines(s slot) bool {
	if b.keys && (b.has(s.typ, ownKeyCodec) || s.keyPaths != nil) {
		return false
	}
	return s.is(xtypes.KindStruct) && b.weight(s) <= maxInlineWeight
}

// weight counts the members of a slot at all depths. It is over maxInlineWeight
// for anything but cells, strings and final structs of those.
func (g *generator) weight(s slot) int {
	const tooHeavy = maxInlineWeight + 1
	if _, ok := asCell(member{slot: s}); ok || s.is(xtypes.KindString8) {
		return 1
	}
	t, ok := xtypes.Resolve(s.typ).(*xtypes.Struct)
	if !ok || s.pointer() || s.try == xtypes.UseDefault || t.Extensibility != xtypes.Final || g.isMixed(t) {
		return tooHeavy
	}
	return remember(g.weights, t, func() int {
		weight := 1
		for _, f := range g.fields(t) {
			if !f.serialized {
				return tooHeavy
			}
			weight = min(weight+g.weight(memberSlot(f.Member)), tooHeavy)
		}
		return weight
	})
}

// packed returns the run that is the whole of an element, if elements follow each other with no padding.
func (b body) packed(elem member) (step, bool) {
	steps := b.steps(elem)
	if len(steps) != 1 || steps[0].run == nil {
		return step{}, false
	}
	return steps[0], steps[0].size%steps[0].align == 0
}
