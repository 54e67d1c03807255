package codegen

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/dave/jennifer/jen"

	"github.com/zdds-go/zdds/idl"
	"github.com/zdds-go/zdds/xtypes"
)

func (g *generator) constant(f *jen.File, c *idl.Const) {
	name := g.constants[c]
	s := documented(f, "%s", strings.TrimSpace(name+" is the constant "+c.Name+".\n\n"+c.Doc))
	switch x, isFloat := c.Value.(xtypes.FloatValue); {
	case isFloat && !isFinite(float64(x)):
		s.Var().Id(name)
	case isOpaque(c.Type):
		s.Const().Id(name)
	default:
		s.Const().Id(name).Add(g.goType(c.Type))
	}
	s.Op("=").Add(g.literal(c.Type, c.Value))
}

// isOpaque reports whether Go has t only as bytes.
func isOpaque(t xtypes.Type) bool {
	kind := xtypes.Resolve(t).Kind()
	return kind == xtypes.KindFixed || kind == xtypes.KindFloat128
}

func isFinite(x float64) bool { return !math.IsInf(x, 0) && !math.IsNaN(x) }

// literal returns an expression for a value of type t.
func (g *generator) literal(t xtypes.Type, value xtypes.Value) *jen.Statement {
	switch x := value.(type) {
	case xtypes.BoolValue:
		return jen.Lit(bool(x))
	case xtypes.StringValue:
		return jen.Lit(string(x))
	case xtypes.IntValue:
		return g.label(t, int64(x))
	case xtypes.UintValue:
		return g.label(t, int64(x))
	case xtypes.FloatValue:
		return floatLiteral(float64(x), xtypes.Resolve(t) == xtypes.Float32)
	case xtypes.FixedValue:
		if !strings.Contains(string(x), ".") {
			x += ".0" // or a leading zero would make it octal
		}
		return jen.Op(string(x))
	}
	elem := slot{typ: t}.element().typ
	return g.goType(t).ValuesFunc(func(list *jen.Group) {
		for _, x := range value.(xtypes.ListValue) {
			list.Add(g.literal(elem, x))
		}
	})
}

func floatLiteral(x float64, single bool) *jen.Statement {
	bits, special := 64, jen.Qual("math", "NaN").Call()
	if math.IsInf(x, 0) {
		special = jen.Qual("math", "Inf").Call(number(int(math.Copysign(1, x))))
	}
	if single {
		bits, special = 32, jen.Float32().Call(special)
	}
	if !isFinite(x) {
		return special
	}
	text := strconv.FormatFloat(x, 'g', -1, bits)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return jen.Op(text)
}

// label returns a constant of a type that can be a discriminator; see [xtypes.Branch].
func (g *generator) label(t xtypes.Type, x int64) *jen.Statement {
	holder, _ := xtypes.Holder(t)
	if enum, ok := xtypes.Resolve(t).(*xtypes.Enum); ok {
		if i := slices.IndexFunc(enum.Literals, func(l *xtypes.Literal) bool { return int64(l.Value) == x }); i >= 0 {
			return g.qualified(g.symbols[enum], g.symbols[enum].values[i])
		}
	}
	switch {
	case holder == xtypes.Bool:
		return jen.Lit(x != 0)
	case holder.IsChar() && unicode.IsPrint(rune(x)):
		return jen.LitRune(rune(x))
	case holder.IsSigned():
		return number(x)
	}
	return number(uint64(x) & (math.MaxUint64 >> (64 - 8*holder.Size())))
}

// initialValue returns the default of a slot if a literal gives it, or else nil.
func initialValue(s slot) xtypes.Value {
	t := xtypes.Resolve(s.typ)
	if enum, ok := t.(*xtypes.Enum); ok && s.initial == nil && enum.Default() != nil {
		return xtypes.IntValue(enum.Default().Value)
	}
	if bitset, ok := t.(*xtypes.Bitset); ok && s.initial == nil {
		var bits uint64
		for _, f := range bitset.AllFields() {
			bits |= uint64(integer(f.Default)) & (1<<f.Bits - 1) << f.Position
		}
		return xtypes.UintValue(bits)
	}
	if isOpaque(t) {
		return nil
	}
	return s.initial
}

// initialLabel returns the discriminator of a union's default value.
func initialLabel(u *xtypes.Union) int64 { return integer(initialValue(discriminatorSlot(u))) }

// integer returns the bits of a boolean or integer value, or 0 for nil.
func integer(value xtypes.Value) int64 {
	switch x := value.(type) {
	case xtypes.IntValue:
		return int64(x)
	case xtypes.UintValue:
		return int64(x)
	case xtypes.BoolValue:
		if x {
			return 1
		}
	}
	return 0
}

func isZeroValue(t xtypes.Type, value xtypes.Value) bool {
	switch x := value.(type) {
	case xtypes.ListValue:
		elem := slot{typ: t}.element().typ
		return len(x) == 0 || xtypes.Resolve(t).Kind() == xtypes.KindArray &&
			!slices.ContainsFunc(x, func(x xtypes.Value) bool { return !isZeroValue(elem, x) })
	default:
		return slices.Contains([]xtypes.Value{
			xtypes.BoolValue(false), xtypes.IntValue(0), xtypes.UintValue(0), xtypes.FloatValue(0), xtypes.StringValue(""),
		}, x)
	}
}

// defaultIsZero reports whether the default value of a slot is Go's zero value.
func (f *facts) defaultIsZero(s slot) bool {
	if s.optional || s.external && !s.boxed && f.recursive(s.typ) {
		return true
	}
	if value := initialValue(s); value != nil {
		return isZeroValue(s.typ, value)
	}
	t := xtypes.Resolve(s.typ)
	return remember(f.zeroValue, t, func() bool {
		f.zeroValue[t] = true // what a member that is not serialized finds, if it points to t
		if u, ok := t.(*xtypes.Union); ok {
			selected := u.Select(0)
			return initialLabel(u) == 0 && (selected == nil || f.defaultIsZero(branchSlot(selected)))
		}
		return !slices.ContainsFunc(f.heldSlots(t), func(s slot) bool { return !f.defaultIsZero(s) })
	})
}

// reset gives x its default value, keeping the memory of a slice or map.
func (b body) reset(x place, s slot) {
	value := initialValue(s)
	switch {
	case b.defaultIsZero(s):
		b.zero(x, s)
	case s.external:
		b.Add(x.set(jen.New(b.goType(s.typ))))
		b.reset(x.pointee(), s.target())
	case value != nil:
		b.Add(x.set(b.literal(s.typ, value)))
	case s.is(xtypes.KindArray):
		b.eachElement(x, func(b body, elem place) { b.reset(elem, s.element()) })
	default:
		symbol := b.symbols[xtypes.Resolve(s.typ).(xtypes.Named)]
		b.Add(x.set(b.qualified(symbol, symbol.constructor).Call()))
	}
}

func (b body) zero(x place, s slot) {
	_, isScalar := xtypes.Holder(s.typ)
	switch {
	case s.pointer():
		b.Add(x.set(jen.Nil()))
	case s.is(xtypes.KindSequence):
		b.Add(x.set(x.operand().Index(jen.Empty(), number(0))))
	case s.is(xtypes.KindMap):
		b.Clear(x.value())
	case s.is(xtypes.KindString8), s.is(xtypes.KindString16):
		b.Add(x.set(jen.Lit("")))
	case isScalar && !isOpaque(s.typ):
		b.Add(x.set(b.label(s.typ, 0)))
	default:
		b.Add(x.set(b.goType(s.typ).Values()))
	}
}

// constructor writes the function that returns t's default value, if that is not zero.
func (g *generator) constructor(f *jen.File, t xtypes.Named, initialize func(b body, v place)) {
	s := g.symbols[t]
	if s.constructor == "" {
		return
	}
	documented(f, "%s returns the default %s, which is not the zero value.", s.constructor, s.name).
		Func().Id(s.constructor).Params().Id(s.name).Add(g.function(func(b body) {
		b.Var().Id("v").Id(s.name)
		initialize(b, variable("v"))
		b.Return(jen.Id("v"))
	}))
}
