package codegen

import (
	"math"

	"github.com/dave/jennifer/jen"

	"github.com/zdds-go/zdds/xtypes"
	xcdr "github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/layout"
)

func (b body) decodeCollection(x place, s slot) {
	elem := s.element()
	if s.is(xtypes.KindSequence) && elem.isNumber() {
		b.Add(x.set(cdr("ReadSequence").Call(decoder.address(), x.value())))
		return
	}
	framing := layout.Framing(s.typ)
	// begin opens a sequence or map, and returns its length.
	begin := func(entrySize int) *jen.Statement {
		if framing == xcdr.Plain {
			return decoder.call("Length", number(entrySize))
		}
		b.define(decoder.call("BeginSequence", cdr(framingNames[framing]), number(entrySize)), "list", "n")
		return jen.Id("n")
	}
	switch {
	case s.is(xtypes.KindArray):
		if framing != xcdr.Plain {
			b.define(decoder.call("BeginCollection", cdr(framingNames[framing])), "list")
		}
		b.decodeArray(x, s)
	case s.is(xtypes.KindMap):
		b.decodeEntries(x, s, begin(b.minSize(s.key())+b.minSize(elem)))
	default:
		var n *jen.Statement
		if run, ok := b.packed(member{slot: elem}); ok {
			n = decoder.call("Packed", begin(run.size), number(run.align), number(run.size))
		} else {
			n = begin(b.minSize(elem))
		}
		b.Add(x.set(cdr("Resize").Call(decoder.address(), x.value(), n)))
		if elem.is(xtypes.KindString8) && elem.bound() == 0 {
			b.Add(decoder.call("Strings", x.value()))
		} else {
			b.eachElement(x, func(b body, at place) { b.decodeElement(at, elem) })
		}
	}
	if framing != xcdr.Plain {
		b.Add(decoder.call("End", jen.Id("list")))
	}
}

func (b body) minSize(s slot) int { return b.minSizes.Of(s.typ) }

// decodeArray is the reverse of encodeArray.
func (b body) decodeArray(x place, s slot) {
	if s.element().isNumber() {
		b.Add(cdr("ReadArray").Call(decoder.address(), x.whole()))
		return
	}
	b.eachElement(x, func(b body, elem place) {
		if s.element().is(xtypes.KindArray) {
			b.decodeArray(elem, s.element())
		} else {
			b.decodeElement(elem, s.element())
		}
	})
}

func (b body) decodeElement(x place, s slot) {
	if run, ok := b.packed(member{slot: s, at: x}); ok {
		b.decodeSteps([]step{run})
	} else {
		b.decodeValue(x, s)
	}
}

func (b body) decodeEntries(x place, s slot, n jen.Code) {
	keyName, elemName := b.local("key"), b.local("elem")
	b.loop(jen.Range().Add(cdr("ResetMap")).Call(decoder.address(), x.address(), n), func(b body) {
		key := b.temporary(keyName, s.key(), decodeAssigns(s.key()))
		b.decodeValue(key, s.key())
		elem := b.temporary(elemName, s.element(), decodeAssigns(s.element()))
		b.decodeValue(elem, s.element())
		b.Add(x.index(key.value()).set(elem.value()))
	})
}

// trim cuts a string, sequence or map to its bound.
func (b body) trim(x place, s slot) {
	bound := number(min(s.bound(), math.MaxInt32))
	switch {
	case s.is(xtypes.KindString16):
		b.Add(x.set(cdr("TrimWide").Call(x.value(), bound)))
	case s.is(xtypes.KindMap):
		b.Add(b.mapFunction("TrimMap", s).Call(x.value(), bound, b.entryVisitor(s)))
	default:
		b.Add(x.set(x.operand().Index(jen.Empty(), jen.Min(jen.Len(x.value()), bound))))
	}
}
