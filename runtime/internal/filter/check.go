package filter

import (
	"math"
	"slices"
	"strings"

	"github.com/zdds-go/zdds/xtypes"
)

// portability collects what other vendors may make of an expression. Most of it is known from Fast DDS's source.
type portability struct {
	ambiguous bool // they may parse the text as it was given differently, though not the canonical text
	differ    bool // they may evaluate it differently, however it is written
	patterns  bool // it has a LIKE or compares two string members, on which they agree only if isPlain
	// Fast DDS refuses a sample as soon as it finds a member absent, even if an alternative would pass it.
	absences, alternatives bool
}

// compare checks that two operands can be compared.
func (p *parser) compare(left operand, o operator, right operand) condition {
	c := condition{operator: o, left: left, right: right}
	member, other := &c.left, &c.right
	if member.field == nil {
		member, other = other, member
	}
	p.comparisons++
	switch {
	case p.err != nil:
	case p.comparisons > maxComparisons:
		p.fail(left.at, "the expression has more than %d comparisons", maxComparisons)
	case member.field == nil:
		p.fail(left.at, "one side of a comparison must be a member")
	case o == like && (left.field == nil || left.class() != text || right.field != nil || right.kind != text):
		p.fail(left.at, "LIKE needs a string member on its left, and a 'pattern' on its right")
	default:
		p.convert(member.field, other)
		if member.class() != other.class() {
			p.fail(other.at, "%s, of type %v, cannot be compared with %.40s", member.source, member.field.leaf.model, other.source)
		}
		p.notePortability(member.field, o, other)
	}
	return c
}

// class is the same for operands that can be compared: natural, text or octets.
func (o *operand) class() kind {
	switch {
	case o.field != nil:
		return o.field.leaf.class()
	case o.kind < text:
		return natural
	}
	return o.kind
}

// convert makes a literal a value of the member's type, where that differs.
func (p *parser) convert(f *field, o *operand) {
	enum, isEnum := f.leaf.model.(*xtypes.Enum)
	switch {
	case o.field != nil:
	case isEnum && o.kind == text:
		i := slices.IndexFunc(enum.Literals, func(l *xtypes.Literal) bool { return isNamed(l.Name, l.NameHash, string(o.text)) })
		if i < 0 {
			p.fail(o.at, "%v has no literal %.40s", enum, o.source)
			return
		}
		o.value = signedValue(int64(enum.Literals[i].Value))
	case f.leaf.holder == xtypes.Float32 && o.kind < text:
		// The literal 0.1 must equal the float that was written as 0.1.
		if rounded := float64(float32(o.float())); rounded != o.float() && !math.IsInf(rounded, 0) {
			literal := floatOperand(rounded)
			o.value, o.source, p.ambiguous = literal.value, literal.source, true
		}
	}
}

func (p *parser) notePortability(f *field, o operator, other *operand) {
	holder, ordered := f.leaf.holder, o != equal && o != less|greater
	switch {
	case other.field != nil && (other.field.leaf.holder != holder || other.field.leaf.model.Kind() != f.leaf.model.Kind()),
		other.kind == float && (!holder.IsFloat() || holder == xtypes.Float32 && math.Abs(other.float()) > math.MaxFloat32),
		other.kind == text && (!isPlain(other.text) || strings.ContainsAny(string(other.text), `'\`)),
		ordered && (holder == xtypes.Char8 || holder == xtypes.Char16 || f.leaf.model.Kind() == xtypes.KindEnum || other.kind == octets):
		p.differ = true
	case o == like:
		// Fast DDS takes a pattern for a regular expression, and throws if it is a bad one.
		p.patterns = true
		p.differ = p.differ || strings.ContainsAny(string(other.text), `*?.+^$|()[]{}`)
	case other.field != nil && other.class() == text:
		p.patterns = true // two long strings are the same to Fast DDS if they start alike
	}
	p.absences = p.absences || f.mayBeAbsent || other.field != nil && other.field.mayBeAbsent
}
