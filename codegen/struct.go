package codegen

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/zdds-go/zdds/xtypes"
)

func (g *generator) structure(f *jen.File, t *xtypes.Struct) {
	fields, members := g.fields(t), g.members(t, self)
	g.typeDecl(f, t).StructFunc(func(list *jen.Group) {
		if base := t.BaseStruct(); base != nil {
			list.Add(g.goType(base))
		}
		for _, field := range fields {
			if len(field.bases) > 0 {
				continue
			}
			tag := field.Name
			if !field.serialized {
				tag = "-"
			}
			comment(list, field.Doc)
			list.Id(field.goName()).Add(g.slotType(memberSlot(field.Member))).
				Tag(map[string]string{"json": tag}).Add(remarks(field.Member))
		}
	})
	g.constructor(f, t, func(b body, v place) {
		for _, field := range fields {
			if s := memberSlot(field.Member); !b.defaultIsZero(s) {
				b.reset(v.field(field.path...), s)
			}
		}
	})
	g.endpoints(f, t)
	g.equalMethod(f, t, fields)
	g.cloneMethod(f, t, fields)
	g.jsonMethods(f, t, func(b body) { b.writeJSONStruct(members) }, func(b body) { b.readJSONStruct(t, members) })
	g.messageMethods(f, t, codec{
		size:   func(b body) { b.returnSize(func(n *sum) { b.sizeStruct(n, t, members) }) },
		encode: func(b body) { b.encodeStruct(t, members) },
		decode: func(b body) {
			for _, field := range fields {
				if !field.serialized {
					b.reset(self.field(field.path...), memberSlot(field.Member))
				}
			}
			if t.Extensibility == xtypes.Mutable && !b.has(t, ownKeyCodec) {
				b.when(decoder.call("Bare"), func(b body) { // it is all of another type's key
					b.decodeSteps(b.steps(members...))
					b.Return()
				})
			}
			b.decodeStruct(t, members, true)
		},
		encodeKey: func(b body) { b.encodeStructKey(t, self, nil) },
		decodeKey: func(b body) { b.decodeStructKey(t, self, nil) },
		scanKey:   func(b body) { b.scanStructKey(t, slices.Clone(members)) },
	})
}
