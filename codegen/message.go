package codegen

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/layout"
)

// endpoints writes the constructors of a topic type's writers and readers. They are
// generic so that only a package that calls one compiles its dds.Writer or dds.Reader,
// which is far more code than all the rest of a type.
func (g *generator) endpoints(f *jen.File, t xtypes.Named) {
	s := g.symbols[t]
	if s.writer == "" || g.opts.CodecsOnly {
		return
	}
	for _, end := range []struct{ name, kind string }{{s.writer, "Writer"}, {s.reader, "Reader"}} {
		documented(f, "%s returns a %s of %s samples on a topic.", end.name, strings.ToLower(end.kind), s.name).
			Func().Id(end.name).Types(jen.Id("name").Op("~").String()).
			Params(jen.Id("p").Op("*").Qual(ddsPath, "Participant"), jen.Id("topic").Id("name"), jen.Id("q").Qual(qosPath, end.kind)).
			Params(jen.Op("*").Qual(ddsPath, end.kind).Types(jen.Id(s.name)), jen.Error()).
			Block(jen.Return(jen.Qual(ddsPath, "New"+end.kind).Types(jen.Id(s.name)).Call(jen.Id("p"), jen.String().Call(jen.Id("topic")), jen.Id("q"))))
	}
}

// A codec writes the bodies of a struct's or union's CDR methods.
type codec struct {
	size, encode, decode func(b body)
	encodeKey, decodeKey func(b body)
	// scanKey reads the key out of a whole sample. Where it is nil, decodeKey can.
	scanKey func(b body)
}

const implementsMessage = "implements [cdr.Message]."

var mode = variable("m")

func (g *generator) messageMethods(f *jen.File, t xtypes.Named, c codec) {
	table := jen.Op("&").Id(g.symbols[t].table)
	g.describe(f, t, g.description(t))
	if g.has(t, holdsCycle) {
		c.size = func(b body) { b.Return(variable("f").call("Measure", jen.Id("v"))) }
	}
	g.method(f, t, "SizeCDR", implementsMessage).Params(jen.Id("f").Add(cdr("Format"))).Int().Add(g.function(c.size))
	g.marshalMethod(f, t, table)
	g.unmarshalMethod(f, t, table, c.scanKey != nil)

	half := func(name, doc string, codec place, codecType string, keys bool, write func(b body)) {
		g.method(f, t, name, doc).Params(codec.address().Op("*").Add(cdr(codecType))).Add(g.function(func(b body) {
			b.keys = keys
			if g.recursive(t) {
				b.guardDepth(codec)
			}
			write(b)
		}))
	}
	half("EncodeCDR", "writes v as part of a payload.", encoder, "Encoder", false, c.encode)
	half("DecodeCDR", "reads v as part of a payload.", decoder, "Decoder", false, c.decode)
	if g.has(t, ownKeyCodec) {
		half("EncodeKeyCDR", "writes v as part of a key.", encoder, "Encoder", true, c.encodeKey)
		half("DecodeKeyCDR", "reads v as part of a key.", decoder, "Decoder", true, c.decodeKey)
	}
	if xtypes.HasKey(t) && c.scanKey != nil {
		half("scanKey", "reads the key members out of a whole sample.", decoder, "Decoder", false, c.scanKey)
	}
}

// description returns the fields of t's cdr.Type.
func (g *generator) description(t xtypes.Named) []jen.Code {
	desc := layout.DescribeAs(t, g.representation(t), g.has(t, nestsAppendable))
	fields := []jen.Code{
		keyed("Name", jen.Lit(desc.Name)),
		keyed("Extensibility", cdr(camel(desc.Extensibility.String()))),
		keyed("Encoding", cdr(desc.Encoding.String())),
	}
	for _, flag := range []struct {
		name string
		set  bool
	}{
		{"XCDR1", desc.XCDR1}, {"XCDR2", desc.XCDR2}, {"NestsAppendable", desc.NestsAppendable},
		{"Keyed", desc.Keyed}, {"ShortKey", desc.ShortKey},
	} {
		if flag.set {
			fields = append(fields, keyed(flag.name, jen.True()))
		}
	}
	if desc.OptionalTail != 0 {
		fields = append(fields, keyed("OptionalTail", number(desc.OptionalTail)))
	}
	return fields
}

// describe writes t's cdr.Type, from the given fields, and the method that returns it.
func (g *generator) describe(f *jen.File, t xtypes.Named, fields []jen.Code) {
	table := variable(g.symbols[t].table)
	if !g.opts.CodecsOnly {
		fields = append(fields, g.typeObjects(t)...)
	}
	f.Line().Var().Add(table.set(cdr("Type").Add(onLines(fields...))))
	documented(f, "CDRType implements [cdr.Described].").Func().Params(pointerTo(g.goType(t))).Id("CDRType").Params().
		Add(pointerTo(cdr("Type")), returns(table.address()))
}

// typeObjects returns the fields of t's cdr.Type that package typeobject reads.
func (g *generator) typeObjects(t xtypes.Named) []jen.Code {
	const bytesPerLine = 40
	objects, uses, err := g.objects.Embed(t)
	if err != nil {
		return nil // check has warned
	}
	lines := []jen.Code{jen.Lit("")}
	for line := range slices.Chunk(objects, bytesPerLine) {
		lines = append(lines, jen.Op(strconv.QuoteToASCII(string(line))))
	}
	fields := []jen.Code{keyed("TypeObjects", joined("+", lines, 1))}
	var used []jen.Code
	for _, u := range uses {
		used = append(used, jen.Parens(pointerTo(g.goType(u))).Call(jen.Nil()))
	}
	if used != nil {
		fields = append(fields, keyed("Uses", jen.Index().Add(cdr("Described"), onLines(used...))))
	}
	return fields
}

func (g *generator) marshalMethod(f *jen.File, t xtypes.Named, table jen.Code) {
	e := variable("e")
	whole := self.call("EncodeCDR", e.address())
	encode := jen.If(jen.Op("!").Add(mode.call("KeyOnly"))).Block(whole)
	if xtypes.HasKey(t) {
		encode = jen.If(mode.call("KeyOnly")).Block(self.call("EncodeKeyCDR", e.address())).Else().Block(whole)
	}
	g.method(f, t, "MarshalCDR", implementsMessage).
		Params(jen.Id("dst").Index().Byte(), mode.value().Add(cdr("Mode"))).Params(jen.Index().Byte(), jen.Error()).
		Block(
			jen.Var().Add(e.value(), cdr("Encoder")),
			e.call("Begin", jen.Id("dst"), mode.value(), table),
			encode,
			jen.Return(e.call("Finish")),
		)
}

func (g *generator) unmarshalMethod(f *jen.File, t xtypes.Named, table jen.Code, scans bool) {
	d := variable("d")
	whole := self.call("DecodeCDR", d.address())
	g.method(f, t, "UnmarshalCDR", implementsMessage).
		Params(jen.Id("payload").Index().Byte(), mode.value().Add(cdr("Mode"))).Error().
		BlockFunc(func(b *jen.Group) {
			if !xtypes.HasKey(t) {
				b.If(mode.call("KeyOnly")).Block(self.set(g.goType(t).Values()), jen.Return(jen.Nil()))
			}
			b.Var().Add(d.value(), cdr("Decoder"))
			b.Add(d.call("Begin", jen.Id("payload"), mode.value(), table))
			if xtypes.HasKey(t) {
				b.Switch().BlockFunc(func(cases *jen.Group) {
					if scans {
						cases.Case(mode.call("KeyOfSample")).Block(self.call("scanKey", d.address()))
					}
					cases.Case(mode.call("KeyOnly")).Block(self.call("DecodeKeyCDR", d.address()))
					cases.Default().Block(whole)
				})
			} else {
				b.Add(whole)
			}
			if layout.OptionalTail(t) != 0 {
				b.Return(d.call("FinishTail", jen.Id("v"), mode.value()))
			} else {
				b.Return(d.call("Finish"))
			}
		})
}
