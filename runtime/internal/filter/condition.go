package filter

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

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
