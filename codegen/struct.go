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
		size: func(b body) { b.returnSize(func(n *sum) { b.sizeStruct(n, t, members) }) },
		encode: func(b body) {
			b.whenBare(t, encoder, func(b body) { b.encodeSteps(b.steps(members...)) })
			b.encodeStruct(t, members)
		},
		decode: func(b body) {
			for _, field := range fields {
				if !field.serialized {
					b.reset(self.field(field.path...), memberSlot(field.Member))
				}
			}
			b.whenBare(t, decoder, func(b body) { b.decodeSteps(b.steps(members...)) })
			b.decodeStruct(t, members, true)
		},
		encodeKey: func(b body) { b.encodeStructKey(t, self, nil) },
		decodeKey: func(b body) { b.decodeStructKey(t, self, nil) },
		scanKey:   func(b body) { b.scanStructKey(t, slices.Clone(members)) },
	})
}

// whenBare writes the unframed form of a mutable struct that, having no key codec
// of its own, can be part of another type's key as it is.
func (b body) whenBare(t *xtypes.Struct, codec place, write func(b body)) {
	if t.Extensibility == xtypes.Mutable && !b.has(t, ownKeyCodec) {
		b.when(codec.call("Bare"), func(b body) {
			write(b)
			b.Return()
		})
	}
}
