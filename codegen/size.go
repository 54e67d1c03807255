package codegen

import (
	"github.com/dave/jennifer/jen"

	"github.com/zdds-go/zdds/xtypes"
	xcdr "github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/layout"
)

// The most that each of these takes in any format, with the padding before it.
const (
	wordSize       = 3 + 4  // a length, a DHEADER, or the header of a scalar member
	longHeaderSize = 3 + 12 // XCDR1's extended member header
	wideCharSize   = 4
)

// A sum is an upper bound on an encoded size: a constant, terms, and statements that add to n.
type sum struct {
	fixed      int64
	terms      []jen.Code
	statements []func(b body)
}

func (n *sum) isFixed() bool { return n.terms == nil && n.statements == nil }

func (n *sum) addEach(size int64, list place) {
	if size == 1 {
		n.terms = append(n.terms, jen.Len(list.value()))
	} else if size > 1 {
		n.terms = append(n.terms, number(size).Op("*").Len(list.value()))
	}
}

func (n *sum) expression() *jen.Statement {
	terms := n.terms
	if n.fixed > 0 || terms == nil {
		terms = append([]jen.Code{number(n.fixed)}, terms...)
	}
	return joined("+", terms, 5)
}

// returnSize writes the body of a method that returns a sum.
func (b body) returnSize(find func(n *sum)) {
	var n sum
	find(&n)
	if n.statements == nil {
		b.Return(n.expression())
		return
	}
	b.define(n.expression(), "n")
	for _, write := range n.statements {
		write(b)
	}
	b.Return(jen.Id("n"))
}

// addSize writes statements that add the size of x to n.
func (b body) addSize(x place, s slot) {
	var n sum
	b.sizeValue(&n, x, s)
	if n.fixed == 1 && n.terms == nil {
		b.Id("n").Op("++")
	} else if n.fixed > 0 || n.terms != nil {
		b.Id("n").Op("+=").Add(n.expression())
	}
	for _, write := range n.statements {
		write(b)
	}
}

func headerSize(m *xtypes.Member) int64 {
	if _, ok := layout.Scalar(m.Type); ok && m.ID < xcdr.FirstLongID {
		return wordSize
	}
	return longHeaderSize + 1 // an empty optional takes a byte
}

func (b body) sizeStruct(n *sum, t *xtypes.Struct, members []member) {
	if t.Extensibility != xtypes.Final {
		n.fixed += wordSize
	}
	if t.Extensibility == xtypes.Mutable {
		for _, m := range members {
			n.fixed += headerSize(m.model)
			b.sizeValue(n, m.at, m.slot)
		}
		return
	}
	for _, s := range b.steps(members...) {
		if s.run != nil {
			n.fixed += int64(s.align - 1 + s.size)
			continue
		}
		if s.other.optional {
			n.fixed += headerSize(s.other.model)
		}
		b.sizeValue(n, s.other.at, s.other.slot)
	}
}

func (b body) sizeUnion(u union) {
	b.returnSize(func(n *sum) {
		b.sizeValue(n, discriminator, discriminatorSlot(u.Union))
		switch u.Extensibility {
		case xtypes.Appendable:
			n.fixed += wordSize
		case xtypes.Mutable:
			n.fixed += wordSize + 2*longHeaderSize
		}
		n.statements = append(n.statements, func(b body) {
			b.eachBranch(u, func(b body, br branch) { b.addSize(br.at(), br.slot) })
		})
	})
}

// maxSize is the bound on a struct's size, if it is the same for all values.
type maxSize struct {
	size  int64
	fixed bool
}

func (b body) sizeValue(n *sum, x place, s slot) {
	if s.optional {
		n.statements = append(n.statements, func(b body) {
			b.when(x.value().Op("!=").Nil(), func(b body) { b.addSize(x.pointee(), s.target()) })
		})
		return
	}
	if s.external && isList(s) {
		var whole sum
		b.sizeValue(&whole, x, s.target())
		if !whole.isFixed() {
			n.statements = append(n.statements, func(b body) {
				b.withTarget(x, func(b body, target place) { b.addSize(target, s.target()) })
			})
			return
		}
	}
	if s.external {
		x, s = orZero(x), s.target()
	}
	switch t := xtypes.Resolve(s.typ).(type) {
	case *xtypes.String:
		n.fixed += wordSize + 1
		if t.Wide {
			n.addEach(wideCharSize, x)
		} else {
			n.addEach(1, x)
		}
	case *xtypes.Fixed:
		n.fixed += int64(t.Size())
	case *xtypes.Sequence, *xtypes.Array, *xtypes.Map:
		b.sizeCollection(n, x, s)
	case *xtypes.Union:
		n.terms = append(n.terms, x.call("SizeCDR", jen.Id("f")))
	case *xtypes.Struct:
		bound := remember(b.maxSizes, t, func() maxSize {
			var whole sum
			b.sizeStruct(&whole, t, b.members(t, x))
			return maxSize{whole.fixed, whole.isFixed()}
		})
		if bound.fixed {
			n.fixed += bound.size
		} else {
			n.terms = append(n.terms, x.call("SizeCDR", jen.Id("f")))
		}
	default:
		size := widestScalar(t)
		n.fixed += min(size, 8) - 1 + size
	}
}

// widestScalar returns the size of a primitive, enum, bitmask or bitset in the dialect that gives it most.
func widestScalar(t xtypes.Type) int64 {
	holder, _ := xtypes.Holder(t)
	if holder == xtypes.Char16 || isNarrowEnum(t) {
		return 4
	}
	return int64(holder.Size())
}

func (b body) sizeCollection(n *sum, x place, s slot) {
	if layout.Framing(s.typ) != xcdr.Plain {
		n.fixed += wordSize
	}
	var each sum
	elem := s.element()
	if run, ok := b.packed(member{slot: elem}); ok && !s.is(xtypes.KindMap) {
		n.fixed, each.fixed = n.fixed+int64(run.align-1), int64(run.size)
	} else {
		b.sizeValue(&each, x, elem)
	}
	if array, ok := xtypes.Resolve(s.typ).(*xtypes.Array); ok && each.isFixed() {
		n.fixed += each.fixed * int64(array.Dims[0])
		return
	}
	n.fixed += wordSize
	if each.isFixed() {
		n.addEach(each.fixed, x)
	}
	switch {
	case s.is(xtypes.KindMap):
		b.sizeEntries(n, x, s, each.isFixed())
	case !each.isFixed():
		n.statements = append(n.statements, func(b body) {
			b.eachElement(x, func(b body, at place) { b.addSize(at, elem) })
		})
	}
}

// sizeEntries adds the keys of a map, and its values unless they are counted already.
func (b body) sizeEntries(n *sum, x place, s slot, counted bool) {
	var eachKey sum
	b.sizeValue(&eachKey, x, s.key())
	if eachKey.isFixed() {
		n.addEach(eachKey.fixed, x)
	} else {
		n.statements = append(n.statements, func(b body) {
			key := variable(b.local("key"))
			b.loop(key.value().Op(":=").Range().Add(x.value()), func(b body) { b.addSize(key, s.key()) })
		})
	}
	if !counted {
		n.statements = append(n.statements, func(b body) {
			elem := variable(b.local("elem"))
			b.loop(jen.List(jen.Id("_"), elem.value()).Op(":=").Range().Add(x.value()), func(b body) { b.addSize(elem, s.element()) })
		})
	}
}
