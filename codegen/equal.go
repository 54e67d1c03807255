package codegen

import (
	"github.com/dave/jennifer/jen"

	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/layout"
)

func (g *generator) equalMethod(f *jen.File, t xtypes.Named, fields []field) {
	other := pointerVariable("o")
	var terms []jen.Code
	for _, field := range fields {
		if field.serialized {
			terms = append(terms, g.equal(self.field(field.path...), other.field(field.path...), memberSlot(field.Member)))
		}
	}
	result := jen.True()
	if g.memoryOf(slot{typ: t}).comparable() {
		result = self.value().Op("==").Add(other.value())
	} else if terms != nil {
		result = joined("&&", terms, 1)
	}
	g.method(f, t, "Equal", "reports whether v and o hold the same data. NaN equals NaN, and nil equals empty.").
		Params(other.address().Op("*").Add(g.goType(t))).Bool().Block(jen.Return(result))
}

// equal returns an expression that compares x and y.
func (g *generator) equal(x, y place, s slot) *jen.Statement {
	same := x.value().Op("==").Add(y.value())
	switch {
	case s.optional:
		return jen.Parens(same.Op("||").Add(x.value()).Op("!=").Nil().Op("&&").Add(y.value()).Op("!=").Nil().
			Op("&&").Add(g.equal(x.pointee(), y.pointee(), s.target())))
	case s.external:
		return jen.Parens(same.Op("||").Add(g.equal(orZero(x), orZero(y), s.target())))
	case g.memoryOf(s).comparable():
		return same
	case s.is(xtypes.KindArray):
		return g.equalElements(x.whole(), y.whole(), s)
	case s.is(xtypes.KindSequence) && !s.element().pointer() && layout.IsOctet(s.element().typ):
		return jen.Qual("bytes", "Equal").Call(x.value(), y.value())
	case s.is(xtypes.KindSequence), s.is(xtypes.KindMap):
		return g.equalElements(x.value(), y.value(), s)
	case isAggregate(xtypes.Resolve(s.typ)):
		return x.call("Equal", y.address())
	}
	return cdr("EqualFloat").Call(x.value(), y.value())
}

func (g *generator) equalElements(x, y jen.Code, s slot) *jen.Statement {
	elem := s.element()
	if g.memoryOf(elem).comparable() {
		return g.standardFunction("Equal", s).Call(x, y)
	}
	equal := cdr("EqualFloat")
	if !elem.is(xtypes.KindFloat32) && !elem.is(xtypes.KindFloat64) {
		equal = jen.Func().Params(jen.Id("x"), jen.Id("y").Add(g.slotType(elem))).Bool().
			Add(returns(g.equal(variable("x"), variable("y"), elem)))
	}
	return g.standardFunction("EqualFunc", s).Call(x, y, equal)
}

func (g *generator) cloneMethod(f *jen.File, t xtypes.Named, fields []field) {
	g.method(f, t, "Clone", "returns a copy of v that shares no memory with it.").Params().Add(g.goType(t), g.function(func(b body) {
		if !b.memoryOf(slot{typ: t}).shared {
			b.Return(self.value())
			return
		}
		b.define(self.value(), "c")
		for _, field := range fields {
			b.unshare(variable("c").field(field.path...), memberSlot(field.Member))
		}
		b.Return(jen.Id("c"))
	}))
}

// unshare replaces the memory that x refers to with a copy.
func (b body) unshare(x place, s slot) {
	switch {
	case !b.memoryOf(s).shared:
	case s.pointer():
		b.when(x.value().Op("!=").Nil(), func(b body) {
			b.Add(x.set(jen.New(x.pointee().value())))
			b.unshare(x.pointee(), s.target())
		})
	case isAggregate(xtypes.Resolve(s.typ)):
		b.Add(x.set(x.call("Clone")))
	case s.is(xtypes.KindMap):
		b.Add(x.set(b.standardFunction("Clone", s).Call(x.value())))
		if b.memoryOf(s.element()).shared {
			key, elem := variable(b.local("key")), variable(b.local("elem"))
			b.loop(jen.List(key.value(), elem.value()).Op(":=").Range().Add(x.value()), func(b body) {
				b.unshare(elem, s.element())
				b.Add(x.index(key.value()).set(elem.value()))
			})
		}
	default:
		if s.is(xtypes.KindSequence) {
			b.Add(x.set(b.standardFunction("Clone", s).Call(x.value())))
		}
		if b.memoryOf(s.element()).shared {
			b.eachElement(x, func(b body, elem place) { b.unshare(elem, s.element()) })
		}
	}
}
