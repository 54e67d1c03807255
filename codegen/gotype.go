package codegen

import (
	"fmt"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/layout"
)

// primitiveNames are the names of the primitives in package cdr's methods.
var primitiveNames = map[xtypes.Primitive]string{
	xtypes.Bool: "Bool", xtypes.Byte: "Uint8", xtypes.Char8: "Uint8", xtypes.Char16: "WChar",
	xtypes.Int8: "Int8", xtypes.Int16: "Int16", xtypes.Int32: "Int32", xtypes.Int64: "Int64",
	xtypes.Uint8: "Uint8", xtypes.Uint16: "Uint16", xtypes.Uint32: "Uint32", xtypes.Uint64: "Uint64",
	xtypes.Float32: "Float32", xtypes.Float64: "Float64", xtypes.Float128: "LongDouble",
}

func primitiveType(p xtypes.Primitive) *jen.Statement {
	switch p {
	case xtypes.Byte, xtypes.Char8:
		return jen.Byte()
	case xtypes.Char16:
		return jen.Uint16()
	case xtypes.Float128:
		return cdr("LongDouble")
	}
	return jen.Id(strings.ToLower(primitiveNames[p]))
}

// qualified returns one of a symbol's names as the file being printed writes it.
func (g *generator) qualified(s *symbol, name string) *jen.Statement {
	switch {
	case s.pkg == g.outPkg:
		return jen.Id(name)
	case isLocalName(s.pkg.Name):
		g.out.ImportAlias(s.pkg.Path, s.pkg.Name+"types")
	default:
		g.out.ImportName(s.pkg.Path, s.pkg.Name)
	}
	return jen.Qual(s.pkg.Path, name)
}

func (g *generator) goType(t xtypes.Type) *jen.Statement {
	switch t := t.(type) {
	case xtypes.Primitive:
		return primitiveType(t)
	case *xtypes.String:
		return jen.String()
	case *xtypes.Fixed:
		return jen.Index(number(t.Size())).Byte()
	case *xtypes.Sequence:
		return jen.Index().Add(g.slotType(slot{typ: t}.element()))
	case *xtypes.Array:
		return jen.Index(number(t.Dims[0])).Add(g.slotType(slot{typ: t}.element()))
	case *xtypes.Map:
		return jen.Map(g.goType(t.Key.Type)).Add(g.slotType(slot{typ: t}.element()))
	}
	s := g.symbols[t.(xtypes.Named)]
	return g.qualified(s, s.name)
}

func (g *generator) slotType(s slot) *jen.Statement {
	if s.pointer() {
		return pointerTo(g.goType(s.typ))
	}
	return g.goType(s.typ)
}

// typeDecl starts the declaration of a type. Its directive is what -use reads.
func (g *generator) typeDecl(f *jen.File, t xtypes.Named) *jen.Statement {
	decl, name := t.Declaration(), g.symbols[t].name
	kind := t.Kind().String()
	if isAggregate(t) {
		kind = decl.Extensibility.String() + " " + kind
	}
	documented(f, "%s", strings.TrimSpace(fmt.Sprintf("%s is the %s %s.\n\n%s", name, kind, decl.Name, decl.Doc)))
	f.Comment("//")
	f.Comment(typeDirective + decl.Name + " " + fingerprint(t))
	return f.Type().Id(name)
}

// method starts a method of t whose receiver is the pointer v.
func (g *generator) method(f *jen.File, t xtypes.Named, name, doc string) *jen.Statement {
	return documented(f, "%s %s", name, doc).Func().Params(jen.Id("v").Op("*").Add(g.goType(t))).Id(name)
}

// valueMethod starts a method of t whose receiver is the value v.
func (g *generator) valueMethod(f *jen.File, t xtypes.Named, name, doc string) *jen.Statement {
	return documented(f, "%s %s", name, doc).Func().Params(jen.Id("v").Add(g.goType(t))).Id(name)
}

// returns is the block of a function of one short line.
func returns(values ...jen.Code) *jen.Statement { return jen.Op("{").Return(values...).Op("}") }

// remarks returns what the Go type of a member does not show, as a line comment.
func remarks(m *xtypes.Member) *jen.Statement {
	var notes []string
	if m.Key {
		notes = append(notes, "key")
	}
	if memberSlot(m).external && !m.Optional {
		notes = append(notes, "nil stands for the zero value")
	}
	if kind := m.Type.Kind(); memberSlot(m).bound() > 0 || kind == xtypes.KindString16 || kind == xtypes.KindFixed {
		notes = append(notes, xtypes.Resolve(m.Type).String())
	}
	c := m.EffectiveConstraints()
	if limits := (layout.Range{Min: c.Min, Max: c.Max}); limits.Limited() {
		notes = append(notes, limits.String())
	}
	if c.Unit != "" {
		notes = append(notes, "in "+c.Unit)
	}
	if notes == nil {
		return jen.Null()
	}
	return jen.Comment("// " + plainText(strings.Join(notes, ", ")))
}
