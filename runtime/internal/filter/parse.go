package filter

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// parser descends the grammar, in which NOT binds tighter than AND, and AND than OR.
// After a mistake it is at the end of its input, so every rule returns at once.
type parser struct {
	scanner
	shapes     shapes
	model      xtypes.Named
	parameters []string
	err        error

	nesting, comparisons int
	length               int // of the operands, as they are written in
	portability
}

// Compile checks a filter against a type, which t and model both describe. Its error is a [qos.FilterError].
func Compile(source qos.Filter, t *cdr.Type, model xtypes.Named) (*Filter, error) {
	p := parser{scanner: scanner{input: source.Expression}, shapes: shapes{}, model: model, parameters: source.Parameters}
	p.checkLength(len(p.input), maxLength)
	p.next()
	root := p.disjunction()
	if p.token != "" {
		p.expected("AND or OR")
	}
	if p.err != nil {
		return nil, p.err
	}
	f := &Filter{
		Canonical: root.String(), root: root, typ: t,
		Portable:    !p.differ && !p.patterns && (!p.absences || !p.alternatives),
		Unambiguous: !p.differ && !p.ambiguous,
	}
	p.checkLength(len(f.Canonical), 0)
	if p.err != nil {
		return nil, p.err
	}
	return f, nil
}

func (p *parser) checkLength(length, at int) {
	if length > maxLength {
		p.fail(at, "with its parameters written in, the filter is longer than %d bytes", maxLength)
	}
}

func (p *parser) fail(at int, format string, args ...any) {
	if p.err == nil {
		p.err = &qos.FilterError{Expression: p.input, Position: utf8.RuneCountInString(p.input[:at]) + 1, Problem: fmt.Sprintf(format, args...)}
	}
	p.at, p.token = len(p.input), ""
}

func (p *parser) expected(what string) {
	if p.token == "" {
		p.fail(p.at, "expected %s, but the expression ends", what)
	} else {
		p.fail(p.at, "expected %s, not %.40q", what, p.token)
	}
}

func (p *parser) disjunction() condition {
	c, bare := p.conjunction()
	terms := []condition{c}
	for p.accept("OR") {
		next, nextBare := p.conjunction()
		p.ambiguous = p.ambiguous || bare || nextBare && next.operator == and
		terms, bare, p.alternatives = append(terms, next), nextBare, true
	}
	return join(or, terms)
}

// conjunction and negation also report whether what they read is bare: an AND or a NOT with no
// parentheses around it. Other vendors may group those otherwise.
func (p *parser) conjunction() (c condition, bare bool) {
	c, bare = p.negation()
	terms := []condition{c}
	for p.accept("AND") {
		p.ambiguous = p.ambiguous || bare
		c, bare = p.negation()
		terms = append(terms, c)
	}
	return join(and, terms), bare || len(terms) > 1
}

func join(o operator, terms []condition) condition {
	if len(terms) == 1 {
		return terms[0]
	}
	return condition{operator: o, terms: terms}
}

func (p *parser) negation() (c condition, bare bool) {
	p.nesting++
	if p.nesting > maxNesting {
		p.fail(p.at, "the expression is nested more than %d deep", maxNesting)
	}
	switch {
	case p.accept("NOT"):
		c, _ = p.negation()
		c, bare = p.negate(c), true
	case p.accept("("):
		c = p.disjunction()
		if !p.accept(")") {
			p.expected("AND, OR or )")
		}
	default:
		c = p.predicate()
	}
	p.nesting--
	return c, bare
}

func (p *parser) negate(c condition) condition {
	p.alternatives = true
	return condition{operator: not, terms: []condition{c}}
}

func (p *parser) predicate() condition {
	left := p.operand()
	negated := p.accept("NOT")
	var c condition
	switch {
	case p.accept("BETWEEN"):
		low := p.compare(left, greater|equal, p.operand())
		if !p.accept("AND") {
			p.expected("AND")
		}
		c = join(and, []condition{low, p.compare(left, less|equal, p.operand())})
	case p.accept("LIKE"):
		c = p.compare(left, like, p.operand())
	case negated:
		p.expected("BETWEEN or LIKE")
	default:
		c = p.compare(left, p.relation(), p.operand())
	}
	if negated {
		return p.negate(c)
	}
	return c
}

func (p *parser) relation() operator {
	for o := less; o < less|equal|greater; o++ {
		if p.accept(spellings[o]) || o == less|greater && p.accept("!=") {
			return o
		}
	}
	p.expected("=, <>, <, <=, >, >=, BETWEEN or LIKE")
	return equal
}

func (p *parser) operand() operand {
	token, at := p.token, p.at
	o := p.literal(token)
	switch {
	case o.kind != null:
	case strings.HasPrefix(token, "%"):
		o = p.parameter()
	case strings.HasPrefix(token, "'"):
		p.fail(at, "the string has no closing quote, or holds a NUL")
	case token != "" && isLetter(token[0]):
		o = operand{field: p.field(), source: token}
	default:
		p.expected("a member, a number, a 'string' or a parameter such as %0")
	}
	o.at = at
	p.length += len(o.source)
	p.checkLength(p.length, at)
	p.next()
	return o
}

func (p *parser) literal(token string) operand {
	o := parseLiteral(token)
	// Fast DDS reads a number with a leading zero as octal.
	if digits := strings.TrimLeft(token, "+-"); o.kind != null && len(digits) > 1 && digits[0] == '0' && isDigit(digits[1]) {
		p.ambiguous = true
	}
	return o
}

func (p *parser) parameter() (o operand) {
	n, err := strconv.ParseUint(p.token[1:], 10, 8)
	switch {
	case err != nil || n >= maxParameters:
		p.expected("a parameter from %0 to %99")
	case int(n) >= len(p.parameters):
		p.fail(p.at, "%s has no value, as there are %d parameters", p.token, len(p.parameters))
	default:
		s := scanner{input: p.parameters[n]}
		s.next()
		o = p.literal(s.token)
		s.next()
		if o.kind == null || s.token != "" {
			p.fail(p.at, "%s is %.40q, which is no number, 'string', TRUE or FALSE", p.token, s.input)
		}
	}
	return o
}
