package codegen

import (
	"github.com/dave/jennifer/jen"

	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/layout"
)

var (
	frame      = variable("body")
	memberList = variable("members")
)

// decodeStruct reads members of t. Unless they are all that the payload should
// have, it does not mind others.
func (b body) decodeStruct(t *xtypes.Struct, members []member, all bool) {
	switch t.Extensibility {
	case xtypes.Final:
		b.decodeSteps(b.steps(members...))
	case xtypes.Appendable:
		b.define(decoder.call("BeginAppendable"), "body")
		for _, m := range members {
			b.decodeIf(more(m.model), m)
		}
		b.Add(decoder.call("End", frame.value()))
	case xtypes.Mutable:
		b.decodeTagged(members, all)
	}
}

func more(m *xtypes.Member) *jen.Statement {
	return decoder.call("More", frame.value(), number(layout.Align(m)))
}

// decodeIf reads a member if it is present, and else gives it its default.
func (b body) decodeIf(present jen.Code, m member) {
	b.when(present, func(b body) { b.decodeSteps(b.steps(m)) }).
		Else().Add(b.nested(func(b body) { b.reset(m.at, m.slot) }))
}

func (b body) beginMutable() {
	b.Var().Add(memberList.value(), cdr("Members"))
	b.Add(decoder.call("BeginMutable", memberList.address()))
}

// decodeTagged reads the members of a mutable struct. Scalars get their defaults
// first; the others only if they did not come, so that their memory is reused.
func (b body) decodeTagged(members []member, all bool) {
	seen := map[*xtypes.Member]place{}
	for _, m := range members {
		if _, isScalar := xtypes.Holder(m.typ); isScalar && !m.pointer() {
			b.reset(m.at, m.slot)
		} else {
			seen[m.model] = variable("seen").index(number(len(seen)))
		}
	}
	if len(seen) > 0 {
		b.Var().Id("seen").Index(number(len(seen))).Bool()
	}
	b.beginMutable()
	b.For(decoder.call("NextMember", memberList.address())).Block(
		jen.Switch(memberList.field("ID").value()).BlockFunc(func(cases *jen.Group) {
			for _, m := range members {
				cases.Case(number(m.model.ID)).BlockFunc(b.statements(func(b body) {
					if flag, ok := seen[m.model]; ok {
						b.Add(flag.set(jen.True()))
					}
					b.decodeValue(m.at, m.slot)
				}))
			}
			if all {
				cases.Default().Block(decoder.call("UnknownMember", memberList.address()))
			}
		}))
	for _, m := range members {
		if flag, ok := seen[m.model]; ok {
			b.when(jen.Op("!").Add(flag.value()), func(b body) { b.reset(m.at, m.slot) })
		}
	}
}

func (b body) decodeUnion(u union) {
	switch u.Extensibility {
	case xtypes.Appendable:
		b.define(decoder.call("BeginAppendable"), "body")
		defer b.Add(decoder.call("End", frame.value()))
	case xtypes.Mutable:
		b.beginMutable()
		defer b.Add(decoder.call("EndMutable", memberList.address()))
	}
	decode := func(b body, m member) {
		switch u.Extensibility {
		case xtypes.Final:
			b.decodeSteps(b.steps(m))
		case xtypes.Appendable:
			b.decodeIf(more(&xtypes.Member{Type: m.typ}), m)
		case xtypes.Mutable:
			b.decodeIf(decoder.call("UnionMember", memberList.address()), m)
		}
	}
	s := discriminatorSlot(u.Union)
	disc := b.temporary("disc", s, u.Extensibility == xtypes.Final && decodeAssigns(s))
	decode(b, member{slot: s, at: disc})
	fresh := self.set(b.goType(u.Union).Values(keyed(discriminatorField, disc.value())))
	if len(u.branches) == 0 {
		b.Add(fresh)
		return
	}
	b.If(disc.value().Op("!=").Add(discriminator.value())).Block(fresh)
	b.eachBranch(u, func(b body, br branch) { decode(b, member{slot: br.slot, at: br.at()}) })
}

func (b body) decodeSteps(steps []step) {
	for _, s := range steps {
		switch m := s.other; {
		case len(s.run) > 1:
			b.decodeRun(s)
		case len(s.run) == 1:
			b.decodeValue(s.run[0].at, s.run[0].slot)
		case m.optional:
			b.whenPresent(func(b body) { b.decodeValue(m.at, m.slot) }).Else().Block(m.at.set(jen.Nil()))
		default:
			b.decodeValue(m.at, m.slot)
		}
	}
}

// whenPresent reads an optional member of a type that is not mutable.
func (b body) whenPresent(read func(b body)) *jen.Statement {
	begin := jen.List(jen.Id("member"), jen.Id("ok")).Op(":=").Add(decoder.call("BeginOptional"))
	return b.If(begin, jen.Id("ok")).Add(b.nested(func(b body) {
		read(b)
		b.Add(decoder.call("End", jen.Id("member")))
	}))
}

func (b body) decodeRun(s step) {
	b.when(decoder.call("Has", number(s.align), number(s.size)), func(b body) {
		b.define(decoder.call("Take", number(s.size)), "b")
		for _, c := range s.run {
			if c.isArray() {
				b.Add(cdr("GetArray").Call(block.value(), number(c.offset), c.at.whole()))
			} else {
				b.Add(c.at.set(b.fromHolder(block.call(primitiveNames[c.holder], number(c.offset)), c.typ)))
				b.checkScalar(decoder, c.at, c.slot)
			}
		}
	})
}

// fromHolder is the reverse of toHolder.
func (g *generator) fromHolder(x *jen.Statement, t xtypes.Type) *jen.Statement {
	if xtypes.Resolve(t).Kind().IsPrimitive() {
		return x
	}
	return g.goType(t).Call(x)
}

// decodeAssigns reports whether decodeValue is one assignment.
func decodeAssigns(s slot) bool {
	_, isScalar := xtypes.Holder(s.typ)
	return isScalar && !s.pointer() && s.try != xtypes.UseDefault
}

// decodeValue reads a value that is present.
func (b body) decodeValue(x place, s slot) {
	switch {
	case s.pointer():
		b.when(cdr("Alloc").Call(decoder.address(), x.address()), func(b body) { b.decodeValue(x.pointee(), s.target()) })
	case s.try == xtypes.UseDefault:
		b.define(decoder.call("Try"), "attempt")
		s.try = xtypes.Discard
		b.decodeValue(x, s)
		b.when(decoder.call("Failed", jen.Id("attempt")), func(b body) { b.reset(x, s) })
	case s.try == xtypes.Trim && s.bound() > 0:
		b.decodeUnchecked(x, s)
		b.trim(x, s)
	default:
		b.decodeUnchecked(x, s)
		b.checkScalar(decoder, x, s)
		b.checkBound(decoder, x, s)
	}
}

func (b body) decodeUnchecked(x place, s slot) {
	switch t := xtypes.Resolve(s.typ).(type) {
	case *xtypes.String:
		b.Add(decoder.call(stringMethod(t), x.address()))
	case *xtypes.Fixed:
		b.Add(cdr("ReadArray").Call(decoder.address(), x.whole()))
	case *xtypes.Sequence, *xtypes.Array, *xtypes.Map:
		b.decodeCollection(x, s)
	case *xtypes.Struct, *xtypes.Union:
		if st, ok := t.(*xtypes.Struct); ok && b.keys && s.keyPaths != nil {
			b.Add(b.nested(func(b body) { b.decodeStructKey(st, x, s.keyPaths) }))
		} else {
			b.Add(x.call("Decode"+b.codecSuffix(t), decoder.address()))
		}
	default:
		holder, _ := xtypes.Holder(t)
		read := decoder.call(primitiveNames[holder])
		if isNarrowEnum(t) {
			read = decoder.call("Enum", number(holder.Size()), jen.Lit(layout.SignedEnum(t.(*xtypes.Enum))))
		}
		b.Add(x.set(b.fromHolder(read, s.typ)))
	}
}
