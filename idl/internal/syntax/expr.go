package syntax

import (
	"slices"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/zdds-go/zdds/idl/internal/scan"
)

// maxOperators is the most operators and brackets that one expression may have.
const maxOperators = 1000

// Expr is a constant expression: a name, a literal, or Op applied to one, two
// or (for "?") three operands.
type Expr struct {
	Pos  Index // of its first token
	Name *Name
	// Literals is one number or character, or adjacent strings, as written.
	Literals []string
	Op       string
	Operands []*Expr
}

// Equal reports whether two expressions, which may be nil, are written alike.
func (e *Expr) Equal(other *Expr) bool {
	if e == nil || other == nil {
		return e == other
	}
	if e.Name != nil || other.Name != nil {
		return e.Name != nil && other.Name != nil && e.Name.String() == other.Name.String()
	}
	return e.Op == other.Op && slices.Equal(e.Literals, other.Literals) && slices.EqualFunc(e.Operands, other.Operands, (*Expr).Equal)
}

// Bound is an expression between angle brackets, where ">" is no operator.
type Bound struct{ Expr }

// Parse implements [participle.Parseable].
func (e *Expr) Parse(lex *lexer.PeekingLexer) error { return e.parse(&exprParser{lex: lex}) }

// Parse implements [participle.Parseable].
func (b *Bound) Parse(lex *lexer.PeekingLexer) error {
	return b.parse(&exprParser{lex: lex, inAngles: true})
}

func (e *Expr) parse(p *exprParser) error {
	parsed, err := p.expression()
	if err == nil {
		*e = *parsed
	}
	return err
}

type exprParser struct {
	lex       *lexer.PeekingLexer
	condition bool // C's operators for #if are allowed
	inAngles  bool
	operators int
}

type operator struct {
	precedence    int
	conditionOnly bool
}

var operators = map[string]operator{
	"||": {1, true}, "&&": {2, true}, "|": {3, false}, "^": {4, false}, "&": {5, false},
	"==": {6, true}, "!=": {6, true}, "<": {7, true}, ">": {7, true}, "<=": {7, true}, ">=": {7, true},
	"<<": {8, false}, ">>": {8, false}, "+": {9, false}, "-": {9, false},
	"*": {10, false}, "/": {10, false}, "%": {10, false},
}

func (p *exprParser) expression() (*Expr, error) {
	test, err := p.binary(1)
	if err != nil || !p.condition || !accept(p.lex, "?") {
		return test, err
	}
	yes, err := p.expression()
	if err != nil {
		return nil, err
	}
	if !accept(p.lex, ":") {
		return nil, expected(p.lex, `":"`)
	}
	no, err := p.expression()
	return &Expr{Pos: test.Pos, Op: "?", Operands: []*Expr{test, yes, no}}, err
}

func (p *exprParser) binary(lowest int) (*Expr, error) {
	left, err := p.unary()
	for err == nil {
		start := p.lex.MakeCheckpoint()
		sign := p.lex.Next().Value
		if next := p.lex.Peek().Value; sign == ">" && (next == ">" || next == "=") {
			sign += p.lex.Next().Value
		}
		op := operators[sign]
		if op.precedence < lowest || op.conditionOnly && !p.condition || p.inAngles && sign[0] == '>' {
			p.lex.LoadCheckpoint(start)
			break
		}
		var right *Expr
		right, err = p.binary(op.precedence + 1)
		left = &Expr{Pos: left.Pos, Op: sign, Operands: []*Expr{left, right}}
	}
	return left, err
}

func (p *exprParser) unary() (*Expr, error) {
	t := p.lex.Peek()
	p.operators++
	if p.operators > maxOperators {
		return nil, participle.Errorf(t.Pos, "this expression has more than the limit of %d operators", maxOperators)
	}
	e := &Expr{Pos: t.Pos}
	switch {
	case t.Value == "-" || t.Value == "+" || t.Value == "~" || t.Value == "!" && p.condition:
		e.Op = p.lex.Next().Value
		operand, err := p.unary()
		e.Operands = []*Expr{operand}
		return e, err
	case accept(p.lex, "("):
		return p.bracketed()
	case t.Type == literalToken:
		e.Literals = []string{p.lex.Next().Value}
	case t.Type == stringToken:
		for p.lex.Peek().Type == stringToken {
			e.Literals = append(e.Literals, p.lex.Next().Value)
		}
	case p.condition && t.Value != "" && scan.IsLetter(t.Value[0]):
		// IDL's keywords and scopes mean nothing to the preprocessor.
		e.Name = &Name{Pos: t.Pos, Parts: []string{p.lex.Next().Value}}
		if p.lex.Peek().Value == "(" {
			return nil, participle.Errorf(t.Pos, "%s is not a macro with parameters", t.Value)
		}
	case t.Type == identToken || t.Value == "::" && !p.condition:
		e.Name = new(Name)
		return e, e.Name.Parse(p.lex)
	default:
		return nil, expected(p.lex, "a value")
	}
	return e, nil
}

func (p *exprParser) bracketed() (*Expr, error) {
	inAngles := p.inAngles
	p.inAngles = false
	e, err := p.expression()
	p.inAngles = inAngles
	if err == nil && !accept(p.lex, ")") {
		return nil, expected(p.lex, `")"`)
	}
	return e, err
}
