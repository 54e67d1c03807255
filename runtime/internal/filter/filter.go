// Package filter compiles content filters (DDS 1.4, annex B) against a type, and applies them to
// payloads. It reads only the members that an expression names, and allocates nothing to do so.
//
// A comparison with a member that is absent, or is NaN, is unknown, as with SQL's NULL.
//
// Vendors read the same text differently, so a [Filter] also tells whether theirs can disagree with it.
package filter

import (
	"bytes"
	"cmp"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// Filter is a compiled expression. It never changes, so it may be shared.
type Filter struct {
	// Canonical is the expression with its parameters written in, and parentheses wherever vendors group differently.
	Canonical string
	// Portable says that any vendor's writer which accepts Canonical sends all that this filter passes.
	Portable bool
	// Unambiguous says that the expression, as it was given, means the same to every vendor.
	Unambiguous bool

	root condition
	typ  *cdr.Type
}

// NeedsEveryWrite reports whether a reader goes by values that its filter refuses, so that no
// writer may withhold them. They keep a deadline, claim an instance, outdate others or show liveliness.
func NeedsEveryWrite(q *qos.Reader) bool {
	return q.Ownership == qos.Exclusive || q.Deadline != 0 || q.DestinationOrder == qos.BySource || q.Liveliness == qos.ManualByTopic
}

// Passes is a reader's test of a sample. It gives no verdict on one that is malformed, or that
// is from an older version of the type and lacks a member.
func (f *Filter) Passes(s *Sample) (passes, ok bool) {
	s.begin(f.typ, math.MaxInt64, false)
	passes = f.root.test(s) == yes
	return passes, !s.failed
}

// MayPass is a writer's test of a sample for a peer's reader. It passes one that would cost too much
// to judge, and for another vendor's reader one on which the two may disagree.
func (f *Filter) MayPass(s *Sample, foreign bool) bool {
	s.begin(f.typ, baseWork+workPerByte*int64(len(s.payload)), foreign)
	result := f.root.test(s)
	return result == yes || s.failed || foreign && result == unknown
}

// truth is ordered so that AND is the least of its operands, and OR the greatest.
type truth uint8

const (
	no truth = iota
	unknown
	yes
)

func truthOf(b bool) truth {
	if b {
		return yes
	}
	return no
}

// operator is that of a condition. For a comparison it is the set of orderings that satisfy it.
type operator uint8

const (
	less operator = 1 << iota
	equal
	greater
	like
	and
	or
	not
)

var spellings = map[operator]string{
	less: "<", less | equal: "<=", equal: "=", less | greater: "<>", greater | equal: ">=", greater: ">",
	like: "LIKE", and: "AND", or: "OR",
}

// condition is a comparison of two operands, or else joins or negates terms.
type condition struct {
	operator    operator
	left, right operand
	terms       []condition
}

// operand is a member, or else a literal.
type operand struct {
	field *field
	value
	source string // as Canonical has it
	at     int    // in the expression
}

func (c *condition) test(s *Sample) truth {
	switch c.operator {
	case not:
		return yes - c.terms[0].test(s)
	case and:
		result := yes
		for i := 0; i < len(c.terms) && result != no; i++ {
			result = min(result, c.terms[i].test(s))
		}
		return result
	case or:
		result := no
		for i := 0; i < len(c.terms) && result != yes; i++ {
			result = max(result, c.terms[i].test(s))
		}
		return result
	}
	left := *s.valueOf(&c.left)
	right := s.valueOf(&c.right)
	switch {
	case left.kind == null || right.kind == null || !s.spend(min(len(left.text), len(right.text))/bytesPerStep):
		return unknown
	case s.foreign && left.kind == text && (!isPlain(left.text) || !isPlain(right.text)):
		return unknown
	case c.operator == like:
		return truthOf(s.matches(left.text, right.text))
	}
	return truthOf(c.operator&(less<<(left.compare(right)+1)) != 0)
}

// isPlain reports whether all vendors compare a string alike. Fast DDS cuts a long one short,
// and its wildcards stand for bytes, and for no line break.
func isPlain(s []byte) bool {
	return len(s) <= maxPlainText && !bytes.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' })
}

// matches is LIKE: % stands for any characters, and _ for one. After a mismatch only the latest
// % need take more, so the cost is at most the product of the lengths.
func (s *Sample) matches(subject, pattern []byte) bool {
	var at, in, retryAt, retryIn int
	for at < len(subject) && s.spend(1) {
		switch {
		case in < len(pattern) && pattern[in] == '%':
			in++
			retryAt, retryIn = at, in
			if in == len(pattern) {
				return true
			}
		case in < len(pattern) && pattern[in] == '_':
			_, size := utf8.DecodeRune(subject[at:])
			at, in = at+size, in+1
		case in < len(pattern) && pattern[in] == subject[at]:
			at, in = at+1, in+1
		case retryIn == 0:
			return false
		default:
			_, size := utf8.DecodeRune(subject[retryAt:])
			retryAt += size
			at, in = retryAt, retryIn
		}
	}
	return len(bytes.TrimLeft(pattern[in:], "%")) == 0
}

// String gives the canonical text.
func (c *condition) String() string {
	if c.terms == nil {
		return c.left.source + " " + spellings[c.operator] + " " + c.right.source
	}
	terms := make([]string, len(c.terms))
	for i := range c.terms {
		terms[i] = c.terms[i].String()
		if c.terms[i].terms != nil {
			terms[i] = "(" + terms[i] + ")"
		}
	}
	if c.operator == not {
		return "NOT " + terms[0]
	}
	return strings.Join(terms, " "+spellings[c.operator]+" ")
}

// value is that of a member or a literal. Booleans and enums are integers.
type value struct {
	kind kind
	bits uint64
	text []byte // also octets
}

type kind uint8

const (
	null kind = iota
	negative
	natural
	float
	text
	octets
)

func signedValue(n int64) value {
	if n < 0 {
		return value{kind: negative, bits: uint64(n)}
	}
	return value{kind: natural, bits: uint64(n)}
}

func floatValue(f float64) value {
	if math.IsNaN(f) {
		return value{}
	}
	return value{kind: float, bits: math.Float64bits(f)}
}

func (v *value) float() float64 {
	switch v.kind {
	case negative:
		return float64(int64(v.bits))
	case natural:
		return float64(v.bits)
	}
	return math.Float64frombits(v.bits)
}

// compare orders two numbers, two strings or two runs of octets.
func (v *value) compare(other *value) int {
	switch {
	case v.kind >= text:
		return bytes.Compare(v.text, other.text)
	case v.kind == float || other.kind == float:
		return cmp.Compare(v.float(), other.float())
	case v.kind != other.kind:
		return cmp.Compare(v.kind, other.kind)
	}
	return cmp.Compare(v.bits, other.bits)
}
