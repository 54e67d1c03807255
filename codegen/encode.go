package codegen

import (
	"github.com/dave/jennifer/jen"

	"github.com/zdds-go/zdds/xtypes"
	xcdr "github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/layout"
)

var (
	framingNames = map[xcdr.Framing]string{xcdr.Plain: "Plain", xcdr.Enumerated: "Enumerated", xcdr.Delimited: "Delimited"}
	lengthCodes  = map[xcdr.LengthCode]string{
		xcdr.OwnLength: "OwnLength", xcdr.ByteCount: "ByteCount", xcdr.WordCount: "WordCount", xcdr.LongCount: "LongCount",
	}
)

func memberID(id uint32) *jen.Statement {
	if id&xcdr.MustUnderstand != 0 {
		return number(id &^ xcdr.MustUnderstand).Op("|").Add(cdr("MustUnderstand"))
	}
	return number(id)
}

// encodeFramed writes the contents of a struct or union between its header and its end.
func (b body) encodeFramed(x xtypes.Extensibility, contents func()) {
	switch x {
	case xtypes.Final:
		contents()
	case xtypes.Appendable:
		b.define(encoder.call("BeginAppendable"), "body")
		contents()
		b.Add(encoder.call("End", jen.Id("body")))
	case xtypes.Mutable:
		b.define(encoder.call("BeginMutable"), "body")
		contents()
		b.Add(encoder.call("EndMutable", jen.Id("body")))
	}
}

func (b body) encodeStruct(t *xtypes.Struct, members []member) {
	b.encodeFramed(t.Extensibility, func() {
		if t.Extensibility != xtypes.Mutable {
			b.encodeSteps(b.steps(members...))
			return
		}
		for len(members) > 0 {
			n := 0
			for !b.keys && n < len(members) && joinsMemberRun(members[n]) {
				n++
			}
			if n > 0 {
				b.encodeMemberRun(members[:n])
			} else {
				b.encodeTagged(members[0].at, members[0].slot, layout.MemberID(members[0].model))
			}
			members = members[max(n, 1):]
		}
	})
}

func joinsMemberRun(m member) bool {
	_, isScalar := layout.Scalar(m.typ)
	return isScalar && !m.pointer() && layout.MemberID(m.model) < xcdr.FirstLongID
}

// encodeMemberRun writes scalar members of a mutable struct as one block.
func (b body) encodeMemberRun(members []member) {
	var run step
	for _, m := range members {
		holder, _ := layout.Scalar(m.typ)
		offset := (run.size+3)&^3 + 4
		run.run, run.size = append(run.run, cell{m, holder, offset, holder.Size()}), offset+holder.Size()
	}
	b.define(encoder.call("Members", number(run.size), number(run.run[len(members)-1].size)), "b")
	end := 0
	for _, c := range run.run {
		b.pad(end, c.offset-4)
		b.Add(block.call("PutUint32", number(c.offset-4), encoder.call("Header", number(c.model.ID), number(c.size))))
		b.put(c)
		end = c.offset + c.size
	}
}

func (b body) encodeUnion(u union) {
	encode := func(b body, x place, s slot, id uint32) {
		switch holder, isScalar := layout.Scalar(s.typ); {
		case u.Extensibility == xtypes.Mutable:
			b.encodeTagged(x, s, id)
		case isScalar && !s.pointer(): // a Block is inlined, and a call would be most of a small union's time
			b.putAlone(encoder.call("Block", number(holder.Size()), number(holder.Size())), x, s)
		default:
			b.encodeSteps(b.steps(member{slot: s, at: x}))
		}
	}
	b.encodeFramed(u.Extensibility, func() {
		encode(b, discriminator, discriminatorSlot(u.Union), layout.DiscriminatorID)
		b.eachBranch(u, func(b body, br branch) { encode(b, br.at(), br.slot, layout.MemberID(&br.Member)) })
	})
}

// encodeTagged writes a member of a mutable type.
func (b body) encodeTagged(x place, s slot, id uint32) {
	if s.optional {
		present := x.value().Op("!=").Nil()
		if b.keys {
			present = encoder.call("Present", present)
		}
		b.when(present, func(b body) { b.encodeTagged(x.pointee(), s.target(), id) })
		return
	}
	if holder, ok := layout.Scalar(s.typ); ok {
		if s.external {
			x, s = orZero(x), s.target()
		}
		b.putAlone(encoder.call("Member", memberID(id), number(holder.Size())), x, s)
		return
	}
	b.define(encoder.call("BeginMember", memberID(id), cdr(lengthCodes[layout.LengthCode(s.typ)])), "member")
	b.encodeValue(x, s)
	b.Add(encoder.call("EndMember", jen.Id("member")))
}

// putAlone writes a scalar into the Block that room gives.
func (b body) putAlone(room *jen.Statement, x place, s slot) {
	holder, _ := layout.Scalar(s.typ)
	b.checkScalar(encoder, x, s)
	b.Add(place{code: room}.call("Put"+primitiveNames[holder], number(0), toHolder(x, s.typ)))
}

func (b body) encodeSteps(steps []step) {
	for _, s := range steps {
		switch m := s.other; {
		case len(s.run) > 1:
			b.encodeRun(s)
		case len(s.run) == 1:
			b.encodeValue(s.run[0].at, s.run[0].slot)
		case m.optional:
			begin := encoder.call("BeginOptional", memberID(layout.MemberID(m.model)), m.at.value().Op("!=").Nil())
			b.If(jen.List(jen.Id("member"), jen.Id("ok")).Op(":=").Add(begin), jen.Id("ok")).Add(b.nested(func(b body) {
				b.encodeValue(m.at.pointee(), m.target())
				b.Add(encoder.call("EndMember", jen.Id("member")))
			}))
		default:
			b.encodeValue(m.at, m.slot)
		}
	}
}

func (b body) encodeRun(s step) {
	b.define(encoder.call("Block", number(s.align), number(s.size)), "b")
	end := 0
	for _, c := range s.run {
		b.pad(end, c.offset)
		b.put(c)
		end = c.offset + c.size
	}
}

func (b body) pad(from, to int) {
	if to > from {
		b.Add(block.call("Zero", number(from), number(to-from)))
	}
}

func (b body) put(c cell) {
	if c.isArray() {
		b.Add(cdr("PutArray").Call(block.value(), number(c.offset), c.at.whole()))
		return
	}
	b.checkScalar(encoder, c.at, c.slot)
	b.Add(block.call("Put"+primitiveNames[c.holder], number(c.offset), toHolder(c.at, c.typ)))
}

// toHolder returns the value of a primitive, enum, bitmask or bitset as a primitive.
func toHolder(x place, t xtypes.Type) *jen.Statement {
	switch xtypes.Resolve(t).(type) {
	case xtypes.Primitive:
		return x.value()
	case *xtypes.Enum:
		return jen.Int32().Call(x.value())
	}
	holder, _ := xtypes.Holder(t)
	return primitiveType(holder).Call(x.value())
}

// checkScalar tells the encoder or decoder if x is an enum with a value that it lacks, or a number out of range.
func (b body) checkScalar(codec, x place, s slot) {
	if s.is(xtypes.KindEnum) {
		b.If(jen.Op("!").Add(x.call("IsValid"))).Block(codec.call("BadEnum", jen.Lit(s.name), toHolder(x, s.typ)))
	}
	var outside []jen.Code
	if s.limits.Min != nil {
		outside = append(outside, x.value().Op("<").Add(b.literal(s.typ, s.limits.Min)))
	}
	if s.limits.Max != nil {
		outside = append(outside, x.value().Op(">").Add(b.literal(s.typ, s.limits.Max)))
	}
	if outside != nil {
		b.If(joined("||", outside, 2)).Block(codec.call("OutOfRange", jen.Lit(s.name), jen.Lit(s.limits.String())))
	}
}

// boundedLength returns the length that a bound applies to.
func boundedLength(x place, s slot) *jen.Statement {
	if s.is(xtypes.KindString16) {
		return cdr("WideLen").Call(x.value())
	}
	return jen.Len(x.value())
}

// checkBound tells the encoder or decoder the length of x, if it has a bound.
func (b body) checkBound(codec, x place, s slot) {
	if s.bound() > 0 {
		b.Add(codec.call("Bound", jen.Lit(s.name), boundedLength(x, s), number(s.bound())))
	}
}

// orZero returns the value that an external slot stands for.
func orZero(x place) place { return pointedTo(cdr("OrZero").Call(x.value())) }

// isList reports whether the code for an external slot would name it in a loop.
func isList(s slot) bool {
	s = s.target()
	return s.is(xtypes.KindArray) || s.is(xtypes.KindSequence) || s.is(xtypes.KindMap)
}

// withTarget writes a block in which a variable points to what an external slot stands for.
func (b body) withTarget(x place, write func(b body, target place)) {
	b.Add(b.nested(func(b body) {
		b.define(orZero(x).address(), b.local("p"))
		write(b, pointerVariable(b.local("p")))
	}))
}

func (b body) encodeValue(x place, s slot) {
	if s.external && isList(s) {
		b.withTarget(x, func(b body, target place) { b.encodeValue(target, s.target()) })
		return
	} else if s.external {
		x, s = orZero(x), s.target()
	}
	b.checkBound(encoder, x, s)
	b.checkScalar(encoder, x, s)
	switch t := xtypes.Resolve(s.typ).(type) {
	case *xtypes.String:
		b.Add(encoder.call(stringMethod(t), x.value()))
	case *xtypes.Fixed:
		b.Add(cdr("WriteArray").Call(encoder.address(), x.whole()))
	case *xtypes.Sequence, *xtypes.Array, *xtypes.Map:
		b.encodeCollection(x, s)
	case *xtypes.Struct, *xtypes.Union:
		if st, ok := t.(*xtypes.Struct); ok && b.keys && s.keyPaths != nil {
			b.Add(b.nested(func(b body) { b.encodeStructKey(st, x, s.keyPaths) }))
		} else {
			b.Add(x.call("Encode"+b.codecSuffix(t), encoder.address()))
		}
	default:
		holder, _ := xtypes.Holder(t)
		if isNarrowEnum(t) {
			b.Add(encoder.call("Enum", toHolder(x, t), number(holder.Size())))
		} else {
			b.Add(encoder.call(primitiveNames[holder], toHolder(x, t)))
		}
	}
}

func isNarrowEnum(t xtypes.Type) bool {
	enum, ok := xtypes.Resolve(t).(*xtypes.Enum)
	return ok && enum.Holder() != xtypes.Int32
}

func stringMethod(t *xtypes.String) string {
	if t.Wide {
		return "WString"
	}
	return "String"
}

func (b body) codecSuffix(t xtypes.Type) string {
	if b.keys && b.has(t, ownKeyCodec) {
		return "KeyCDR"
	}
	return "CDR"
}

func (b body) encodeCollection(x place, s slot) {
	if framing := layout.Framing(s.typ); framing != xcdr.Plain {
		b.define(encoder.call("BeginCollection", cdr(framingNames[framing])), "list")
		defer func() { b.Add(encoder.call("End", jen.Id("list"))) }()
	}
	switch {
	case s.is(xtypes.KindArray):
		b.encodeArray(x, s)
	case s.is(xtypes.KindMap):
		b.Add(encoder.call("Length", jen.Len(x.value())))
		b.eachEntry(x, s, func(b body, key, elem place) {
			b.encodeValue(key, s.key())
			b.encodeValue(elem, s.element())
		})
	case s.element().isNumber():
		b.Add(cdr("WriteSequence").Call(encoder.address(), x.value()))
	default:
		b.Add(encoder.call("Length", jen.Len(x.value())))
		b.eachElement(x, func(b body, elem place) { b.encodeElement(elem, s.element()) })
	}
}

// encodeArray writes the elements of an array, and of the arrays in it, with no framing.
func (b body) encodeArray(x place, s slot) {
	if s.element().isNumber() {
		b.Add(cdr("WriteArray").Call(encoder.address(), x.whole()))
		return
	}
	b.eachElement(x, func(b body, elem place) {
		if s.element().is(xtypes.KindArray) {
			b.encodeArray(elem, s.element())
		} else {
			b.encodeElement(elem, s.element())
		}
	})
}

func (b body) encodeElement(x place, s slot) {
	if run, ok := b.packed(member{slot: s, at: x}); ok {
		b.encodeSteps([]step{run})
	} else {
		b.encodeValue(x, s)
	}
}
