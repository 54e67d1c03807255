package codegen

import (
	"github.com/dave/jennifer/jen"

	"github.com/zdds-go/zdds/xtypes"
	xcdr "github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/layout"
)

var (
	jsonWriter = pointerVariable("w")
	jsonReader = pointerVariable("r")
)

func (g *generator) jsonMethods(f *jen.File, t xtypes.Named, write, read func(b body)) {
	g.valueMethod(f, t, "MarshalJSON", "returns the JSON form of v; see [cdr.JSONMessage].").
		Params().Params(jen.Index().Byte(), jen.Error()).Add(returns(cdr("AppendJSON").Call(jen.Nil(), jen.Op("&").Id("v"))))
	g.method(f, t, "UnmarshalJSON", "sets v from its JSON form.").
		Params(jen.Id("data").Index().Byte()).Error().Add(returns(cdr("UnmarshalJSON").Call(jen.Id("data"), jen.Id("v"))))
	g.method(f, t, "EncodeJSON", "implements [cdr.JSONMessage].").Params(jen.Id("w").Op("*").Add(cdr("JSONWriter"))).
		Add(g.function(func(b body) {
			if g.recursive(t) {
				b.guardDepth(jsonWriter)
			}
			write(b)
		}))
	g.method(f, t, "DecodeJSON", "implements [cdr.JSONMessage].").Params(jen.Id("r").Op("*").Add(cdr("JSONReader"))).
		Add(g.function(read))
}

// jsonName returns the writer, once it has written the name of a member.
func jsonName(name string) place { return pointedTo(jsonWriter.call("Name", jen.Lit(name))) }

func (b body) writeJSONStruct(members []member) {
	b.Add(jsonWriter.call("BeginObject"))
	for _, m := range members {
		b.writeJSON(jsonName(m.name), m.at, m.slot)
	}
	b.Add(jsonWriter.call("EndObject"))
}

func (b body) writeJSONUnion(u union) {
	b.Add(jsonWriter.call("BeginObject"))
	b.writeJSON(jsonName(xcdr.DiscriminatorName), discriminator, discriminatorSlot(u.Union))
	b.eachBranch(u, func(b body, br branch) { b.writeJSON(jsonName(br.Name), br.at(), br.slot) })
	b.Add(jsonWriter.call("EndObject"))
}

// isBase64 reports whether the JSON form of a slot is bytes.
func isBase64(s slot) bool {
	if s.is(xtypes.KindSequence) || s.is(xtypes.KindArray) {
		return !s.element().pointer() && layout.IsOctet(s.element().typ)
	}
	return isOpaque(s.typ)
}

// hasJSONMethods reports whether the slot's type is a cdr.JSONMessage.
func hasJSONMethods(s slot) bool {
	return s.is(xtypes.KindStruct) || s.is(xtypes.KindUnion) || s.is(xtypes.KindEnum) || s.is(xtypes.KindBitset)
}

// nullIfNil reports whether the slot is a pointer that is null in JSON when it is nil.
// A nil external is the zero value, as on the wire, unless that may have no end.
func (b body) nullIfNil(s slot) bool {
	resolved := xtypes.Resolve(s.typ)
	return !s.boxed && (s.optional || s.external && isAggregate(resolved) && b.recursive(resolved))
}

// writeJSON writes x. It evaluates w, which may write a name, once and first.
func (b body) writeJSON(w, x place, s slot) {
	holder, isScalar := xtypes.Holder(s.typ)
	zeroIfNil := s.pointer() && !b.nullIfNil(s)
	switch {
	case zeroIfNil && isList(s):
		b.withTarget(x, func(b body, target place) { b.writeJSON(w, target, s.target()) })
	case zeroIfNil:
		b.writeJSON(w, orZero(x), s.target())
	case s.pointer():
		b.when(x.value().Op("!=").Nil(), func(b body) { b.writeJSON(w, x.pointee(), s.target()) }).Else().Block(w.call("Null"))
	case hasJSONMethods(s):
		b.Add(x.call("EncodeJSON", w.address()))
	case isBase64(s) && s.is(xtypes.KindSequence):
		b.Add(w.call("Bytes", x.value()))
	case isBase64(s):
		b.Add(w.call("Bytes", x.whole()))
	case s.is(xtypes.KindBitmask):
		b.Add(w.call("Uint", jen.Uint64().Call(x.value())))
	case isScalar:
		b.Add(writeJSONPrimitive(w, x.value(), holder))
	case s.is(xtypes.KindString8), s.is(xtypes.KindString16):
		b.Add(w.call("String", x.value()))
	case s.is(xtypes.KindMap):
		b.Add(w.call("BeginObject"))
		b.eachEntry(x, s, func(b body, key, elem place) {
			b.Add(jsonWriter.call("BeginKey"))
			b.writeJSON(jsonWriter, key, s.key())
			b.Add(jsonWriter.call("EndKey"))
			b.writeJSON(jsonWriter, elem, s.element())
		})
		b.Add(jsonWriter.call("EndObject"))
	default:
		b.Add(w.call("BeginList"))
		b.eachElement(x, func(b body, elem place) { b.writeJSON(jsonWriter, elem, s.element()) })
		b.Add(jsonWriter.call("EndList"))
	}
}

// jsonMethod returns the method of the JSON reader and writer for p, and the type that it deals in.
func jsonMethod(p xtypes.Primitive) (string, xtypes.Primitive) {
	switch {
	case p.IsSigned():
		return "Int", xtypes.Int64
	case p.IsUnsigned():
		return "Uint", xtypes.Uint64
	case p.IsChar():
		return "Char", xtypes.Char16
	}
	return primitiveNames[p], p
}

func writeJSONPrimitive(w place, x *jen.Statement, p xtypes.Primitive) *jen.Statement {
	method, wide := jsonMethod(p)
	if wide != p {
		x = primitiveType(wide).Call(x)
	}
	return w.call(method, x)
}

func readJSONPrimitive(p xtypes.Primitive, bits int) *jen.Statement {
	method, wide := jsonMethod(p)
	if p == xtypes.Bool || p.IsFloat() {
		return jsonReader.call(method)
	}
	x := jsonReader.call(method, number(bits))
	if wide != p {
		x = primitiveType(p).Call(x)
	}
	return x
}

// jsonMember moves to a member, and tells whether there is a value to read.
func (b body) jsonMember(name string, s slot) *jen.Statement {
	if b.nullIfNil(s) || layout.IsEmptiable(s.typ) {
		return jsonReader.call("Member", jen.Lit(name))
	}
	return jsonReader.call("NonNull", jen.Lit(name))
}

func (b body) readJSONStruct(t *xtypes.Struct, members []member) {
	b.reset(self, slot{typ: t})
	b.Add(jsonReader.call("BeginObject"))
	for _, m := range members {
		b.when(b.jsonMember(m.name, m.slot), func(b body) { b.readJSONPresent(m.at, m.slot) })
	}
	b.Add(jsonReader.call("EndObject"))
}

func (b body) readJSONUnion(u union) {
	b.reset(self, slot{typ: u.Union})
	b.Add(jsonReader.call("BeginObject"))
	b.Switch().BlockFunc(func(cases *jen.Group) {
		for _, br := range u.branches {
			if _, selectable := u.LabelOf(br.Branch); !selectable {
				continue
			}
			cases.Case(b.jsonMember(br.Name, br.slot.unboxed())).BlockFunc(b.statements(func(b body) {
				s := br.slot.unboxed()
				x := b.temporary("x", s, readJSONAssigns(s))
				b.readJSONPresent(x, s)
				b.Add(self.call(br.setter, x.value()))
			}))
		}
	})
	s := discriminatorSlot(u.Union)
	b.when(b.jsonMember(xcdr.DiscriminatorName, s), func(b body) {
		disc := b.temporary("disc", s, readJSONAssigns(s))
		b.readJSONPresent(disc, s)
		b.define(self.call("branch"), "name")
		b.Add(self.call("SetDiscriminator", disc.value()))
		b.Add(jsonReader.call("Selects", self.call("branch").Op("==").Id("name")))
	})
	b.Add(jsonReader.call("EndObject"))
}

// readJSONElement reads an element, or leaves it nil.
func (b body) readJSONElement(x place, s slot) {
	if b.nullIfNil(s) {
		b.when(jen.Op("!").Add(jsonReader.call("Null")), func(b body) { b.readJSONPresent(x, s) })
	} else {
		b.readJSONPresent(x, s)
	}
}

// readJSONAssigns reports whether readJSONPresent starts with an assignment.
func readJSONAssigns(s slot) bool {
	return s.pointer() || !hasJSONMethods(s) && !isOpaque(s.typ) && !s.is(xtypes.KindArray)
}

func (b body) readJSONPresent(x place, s slot) {
	holder, isScalar := xtypes.Holder(s.typ)
	switch {
	case s.pointer():
		b.Add(x.set(jen.New(b.goType(s.typ))))
		b.readJSONPresent(x.pointee(), s.target())
	case hasJSONMethods(s):
		b.Add(x.call("DecodeJSON", jsonReader.address()))
	case isBase64(s) && s.is(xtypes.KindSequence):
		b.Add(x.set(jsonReader.call("Bytes")))
	case isBase64(s):
		b.Add(jsonReader.call("ByteArray", x.whole()))
	case s.is(xtypes.KindBitmask):
		b.Add(x.set(b.goType(s.typ).Call(jsonReader.call("Uint", number(8*holder.Size())))))
	case isScalar:
		b.Add(x.set(readJSONPrimitive(holder, 8*holder.Size())))
	case s.is(xtypes.KindString8), s.is(xtypes.KindString16):
		b.Add(x.set(jsonReader.call("Text")))
	case s.is(xtypes.KindMap):
		b.readJSONMap(x, s)
	default:
		if !s.element().pointer() && layout.IsChar(s.element().typ) {
			b.Add(jsonReader.call("Chars"))
		}
		if array, ok := xtypes.Resolve(s.typ).(*xtypes.Array); ok {
			b.Add(jsonReader.call("BeginArray", number(array.Dims[0])))
		} else {
			b.Add(x.set(jen.Make(b.goType(s.typ), jsonReader.call("BeginList"))))
		}
		i := jen.Id(b.local("i"))
		b.eachElement(x, func(b body, elem place) {
			b.Add(jsonReader.call("Element", i))
			b.readJSONElement(elem, s.element())
		})
		b.Add(jsonReader.call("EndList"))
	}
}

func (b body) readJSONMap(x place, s slot) {
	name, keyName, elemName := jen.Id(b.local("name")), b.local("key"), b.local("elem")
	b.Add(x.set(b.goType(s.typ).Values()))
	b.Add(jsonReader.call("BeginObject"))
	b.loop(jen.List(jen.Id("_"), name).Op(":=").Range().Add(jsonReader.call("Keys")), func(b body) {
		b.Add(jsonReader.call("Key", name))
		key := b.temporary(keyName, s.key(), readJSONAssigns(s.key()))
		b.readJSONPresent(key, s.key())
		b.Add(jsonReader.call("Member", name))
		elem := b.temporary(elemName, s.element(), !s.element().pointer() && readJSONAssigns(s.element()))
		b.readJSONElement(elem, s.element())
		b.Add(x.index(key.value()).set(elem.value()))
	})
	b.Add(jsonReader.call("EndObject"))
}
