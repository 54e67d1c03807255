package codegen

import (
	"github.com/dave/jennifer/jen"

	"github.com/zdds-go/zdds/xtypes"
)

// deepestInferred is well under the 50 levels of nesting at which the Go compiler's type inference crashes.
const deepestInferred = 32

// nesting counts the slices, arrays, maps and pointers on the way down a slot's Go type.
func nesting(s slot) int {
	switch {
	case s.pointer():
		return 1 + nesting(s.target())
	case isList(s):
		return 1 + nesting(s.element())
	}
	return 0
}

// instance returns a generic function that is called on the collection s. It
// spells out the type arguments only where the compiler could not infer them.
func instance(function *jen.Statement, s slot, arguments func() []jen.Code) *jen.Statement {
	if nesting(s) <= deepestInferred {
		return function
	}
	return function.Types(arguments()...)
}

// standardFunction returns Clone, Equal or EqualFunc of package slices or maps, for the collection s.
func (g *generator) standardFunction(name string, s slot) *jen.Statement {
	pkg := "slices"
	if s.is(xtypes.KindMap) {
		pkg = "maps"
	}
	return instance(jen.Qual(pkg, name), s, func() []jen.Code {
		elem := g.slotType(s.element())
		whole, key := jen.Index().Add(elem), jen.Null()
		if s.is(xtypes.KindMap) {
			whole, key = g.goType(s.typ), g.slotType(s.key())
		}
		switch {
		case name == "EqualFunc":
			return []jen.Code{whole, whole, key, elem, elem}
		case name == "Equal" && s.is(xtypes.KindMap):
			return []jen.Code{whole, whole, key, elem}
		}
		return []jen.Code{whole, key, elem}
	})
}

// mapFunction returns a function of package cdr that is generic in the key and value of the map s.
func (g *generator) mapFunction(name string, s slot) *jen.Statement {
	return instance(cdr(name), s, func() []jen.Code { return []jen.Code{g.slotType(s.key()), g.slotType(s.element())} })
}

// entryVisitor returns the function that visits a map in key order.
func (g *generator) entryVisitor(s slot) *jen.Statement {
	if xtypes.Resolve(s.key().typ) == xtypes.Bool {
		return instance(cdr("EachBoolEntry"), s, func() []jen.Code { return []jen.Code{g.slotType(s.element())} })
	}
	return g.mapFunction("EachEntry", s)
}
