package codegen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/zdds-go/zdds/xtypes"
)

func (g *generator) enum(f *jen.File, t *xtypes.Enum) {
	s := g.symbols[t]
	g.typeDecl(f, t).Int32()
	documented(f, "The values of %s.", s.name).Const().DefsFunc(func(defs *jen.Group) {
		for i, l := range t.Literals {
			comment(defs, l.Doc)
			defs.Id(s.values[i]).Id(s.name).Op("=").Add(number(l.Value))
		}
	})

	sorted := slices.SortedFunc(slices.Values(t.Literals), func(a, b *xtypes.Literal) int { return cmp.Compare(a.Value, b.Value) })
	var entries []jen.Code
	for _, l := range sorted {
		entries = append(entries, jen.Values(keyed("Name", jen.Lit(l.Name)), keyed("Value", number(l.Value))))
	}
	table, value := variable("literalsOf"+s.name), jen.Int32().Call(jen.Id("v"))
	f.Line().Var().Add(table.set(cdr("Literals").Add(onLines(entries...))))

	valid := table.call("Name", value).Op("!=").Lit("")
	if n := len(sorted); n > 0 && int64(sorted[n-1].Value)-int64(sorted[0].Value) == int64(n-1) {
		first, last := g.label(t, int64(sorted[0].Value)), g.label(t, int64(sorted[n-1].Value))
		valid = jen.Id("v").Op(">=").Add(first).Op("&&").Id("v").Op("<=").Add(last)
	}
	g.valueMethod(f, t, "IsValid", "reports whether v is one of the enum's values.").Params().Bool().Add(returns(valid))
	g.valueMethod(f, t, "String", "returns the IDL name of v.").Params().String().
		Add(returns(table.call("Format", jen.Lit(s.name), value)))
	g.jsonMethods(f, t, func(b body) {
		value := jen.Int32().Call(self.value())
		b.Add(jsonWriter.call("Enum", table.call("Name", value), value))
	}, func(b body) {
		b.Add(self.set(jen.Id(s.name).Call(jsonReader.call("Enum", table.field("Lookup").value()))))
	})
	g.describe(f, t, []jen.Code{keyed("Name", jen.Lit(t.Name))})
}

func (g *generator) bitmask(f *jen.File, t *xtypes.Bitmask) {
	s := g.symbols[t]
	g.typeDecl(f, t).Add(primitiveType(t.Holder()))
	var entries []jen.Code
	documented(f, "The flags of %s.", s.name).Const().DefsFunc(func(defs *jen.Group) {
		for i, flag := range t.Flags {
			comment(defs, flag.Doc)
			defs.Id(s.values[i]).Id(s.name).Op("=").Lit(1).Op("<<").Add(number(flag.Position))
			entries = append(entries, jen.Values(keyed("Name", jen.Lit(flag.Name)), keyed("Position", number(flag.Position))))
		}
	})
	f.Line().Var().Id(s.table).Op("=").Index().Add(cdr("Flag"), onLines(entries...))
	g.valueMethod(f, t, "String", `returns the IDL names of the flags in v, separated by "|".`).Params().String().
		Add(returns(cdr("FormatFlags").Call(jen.Uint64().Call(jen.Id("v")), jen.Id(s.table))))
}

// A bitfield is a named field of a bitset, and its accessors.
type bitfield struct {
	*xtypes.Bitfield
	getter, setter string
}

func bitfields(t *xtypes.Bitset) []bitfield {
	var fields []bitfield
	names := newScope(slices.Concat(messageMethods, standardMethods)...)
	for _, f := range t.AllFields() {
		if f.Name != "" {
			fields = append(fields, bitfield{Bitfield: f, getter: names.take(exported(camel(f.Name)))})
		}
	}
	for i, f := range fields {
		fields[i].setter = names.take("Set" + exported(camel(f.Name)))
	}
	return fields
}

func (g *generator) bitset(f *jen.File, t *xtypes.Bitset) {
	g.typeDecl(f, t).Add(primitiveType(t.Holder()))
	g.constructor(f, t, func(b body, v place) { b.reset(v, slot{typ: t}) })
	fields := bitfields(t)
	var verbs []string
	var values []jen.Code
	for _, field := range fields {
		g.bitfield(f, t, field)
		verbs, values = append(verbs, field.Name+":%v"), append(values, self.call(field.getter))
	}
	text := jen.Lit("{" + strings.Join(verbs, " ") + "}")
	if len(fields) > 0 {
		text = jen.Qual("fmt", "Sprintf").Call(slices.Insert(values, 0, jen.Code(text))...)
	}
	g.valueMethod(f, t, "String", "returns the fields of v by their IDL names.").Params().String().Block(jen.Return(text))
	g.jsonMethods(f, t, func(b body) {
		b.Add(jsonWriter.call("BeginObject"))
		for _, field := range fields {
			b.Add(writeJSONPrimitive(jsonName(field.Name), self.call(field.getter), field.Holder))
		}
		b.Add(jsonWriter.call("EndObject"))
	}, func(b body) {
		b.reset(self, slot{typ: t})
		b.Add(jsonReader.call("BeginObject"))
		for _, field := range fields {
			b.If(jsonReader.call("NonNull", jen.Lit(field.Name))).
				Block(self.call(field.setter, readJSONPrimitive(field.Holder, int(field.Bits))))
		}
		b.Add(jsonReader.call("EndObject"))
	})
}

func (g *generator) bitfield(f *jen.File, t *xtypes.Bitset, field bitfield) {
	holder, width := primitiveType(field.Holder), int(field.Bits)
	mask := jen.Op(fmt.Sprintf("%#x", uint64(1)<<width-1))
	shifted := func(x jen.Code, op string, by int) *jen.Statement {
		if by == 0 {
			return jen.Add(x)
		}
		return jen.Add(x).Op(op).Add(number(by))
	}
	at := int(field.Position)
	get := shifted(jen.Id("v"), ">>", at).Op("&").Add(mask)
	set := []jen.Code{self.value().Op("&^=").Add(shifted(mask, "<<", at))}
	if field.Holder == xtypes.Bool {
		get.Op("!=").Lit(0)
		set = append(set, jen.If(jen.Id("x")).Block(self.value().Op("|=").Add(shifted(number(1), "<<", at))))
	} else {
		get = jen.Add(holder).Call(get)
		set = append(set, self.value().Op("|=").Add(shifted(g.goType(t).Call(jen.Id("x")).Op("&").Add(mask), "<<", at)))
	}
	if spare := 8*field.Holder.Size() - width; field.Holder.IsSigned() {
		get = shifted(shifted(get, "<<", spare), ">>", spare)
	}
	g.valueMethod(f, t, field.getter, strings.TrimSpace("returns the field "+field.Name+".\n\n"+field.Doc)).
		Params().Add(holder, returns(get))
	g.method(f, t, field.setter, "sets the field "+field.Name+" to as many low bits of x as it has.").
		Params(jen.Id("x").Add(holder)).Block(set...)
}
