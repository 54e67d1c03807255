package syntax

import (
	"errors"
	"strings"
	"sync"

	"github.com/alecthomas/participle/v2"

	"github.com/zdds-go/zdds/idl/internal/scan"
	"github.com/zdds-go/zdds/idl/internal/source"
)

const (
	// maxNesting is how deep braces and templates may nest.
	maxNesting = 100
	// maxNameLength is the length of the longest identifier.
	maxNameLength = 1000
)

// Unit is the tokens that a tree was parsed from.
type Unit struct {
	Tokens []scan.Token
	// Pragmas and Directives are the tokens that the grammar does not see.
	Pragmas, Directives []Aside
}

// Aside is a token that stood before Tokens[Before].
type Aside struct {
	scan.Token
	Before int
}

// Pos returns the source position of a node. Past the last token it is that token's end.
func (u *Unit) Pos(at Index) source.Pos {
	if at.Offset < len(u.Tokens) {
		return u.Tokens[at.Offset].Pos
	}
	return u.After(at)
}

// After returns the position just past the token before at.
func (u *Unit) After(at Index) source.Pos {
	t := u.Tokens[at.Offset-1]
	if t.Pos.Offset >= 0 && strings.HasPrefix(t.Pos.File.Text[t.Pos.Offset:], t.Text) {
		return t.Pos.Add(len(t.Text))
	}
	return t.Pos
}

var grammar = sync.OnceValue(func() *participle.Parser[Specification] {
	return participle.MustBuild[Specification](participle.Lexer(symbols{}), participle.UseLookahead(0))
})

// Parse parses definitions, reusing the memory of tokens. After an error the
// specification is nil.
func Parse(tokens []scan.Token, report *source.Report) (*Unit, *Specification) {
	u, ok := newUnit(tokens, report)
	if !ok || !u.checkNesting(report) {
		return u, nil
	}
	if len(u.Tokens) == 0 {
		return u, &Specification{}
	}
	spec, err := grammar().ParseFromLexer(peeker(u.Tokens))
	if err != nil {
		u.reportAll(err, report)
		return u, nil
	}
	return u, spec
}

// ParseCondition parses the expression of an #if, which must not be empty.
// After an error it is nil.
func ParseCondition(tokens []scan.Token, report *source.Report) (*Unit, *Expr) {
	u, ok := newUnit(tokens, report)
	if !ok {
		return u, nil
	}
	p := exprParser{lex: peeker(u.Tokens), condition: true}
	e, err := p.expression()
	if err == nil && !p.lex.Peek().EOF() {
		err = expected(p.lex, "an operator")
	}
	if err != nil {
		u.Report(err, report)
		return u, nil
	}
	return u, e
}

// ParseArgs parses the bracketed arguments at the start of tokens, if there are any.
func ParseArgs(tokens []scan.Token) (*Unit, *Args) {
	args := new(Args)
	if err := args.Parse(peeker(tokens)); errors.Is(err, participle.NextMatch) {
		args = nil
	}
	return &Unit{Tokens: tokens}, args
}

func newUnit(tokens []scan.Token, report *source.Report) (u *Unit, ok bool) {
	u, ok = &Unit{Tokens: tokens[:0]}, true
	wordReported := false // a word in another alphabet is one mistake
	for _, t := range tokens {
		wordReported = wordReported && !t.Spaced && t.Kind != scan.Punct
		switch t.Kind {
		case scan.Invalid:
			if !wordReported {
				report.Errorf(t.Pos, "%s", t.Complaint())
			}
			ok, wordReported = false, true
		case scan.Pragma, scan.SkippedPragma:
			u.Pragmas = append(u.Pragmas, Aside{t, len(u.Tokens)})
		case scan.Directive:
			u.Directives = append(u.Directives, Aside{t, len(u.Tokens)})
		default:
			if t.Kind == scan.Ident && len(t.Text) > maxNameLength {
				report.Errorf(t.Pos, "this name is longer than the limit of %d characters", maxNameLength)
				ok = false
			}
			u.Tokens = append(u.Tokens, t)
		}
	}
	return u, ok
}

// checkNesting keeps the parser's recursion short.
func (u *Unit) checkNesting(report *source.Report) bool {
	braces, angles := 0, 0
	for i := range u.Tokens {
		switch u.Tokens[i].Text {
		case "{":
			braces++
		case "}":
			braces = max(0, braces-1)
		case "<":
			angles++
		case ">":
			angles = max(0, angles-1)
		}
		if braces+angles > maxNesting {
			report.Errorf(u.Tokens[i].Pos, "declarations nest deeper than the limit of %d", maxNesting)
			return false
		}
	}
	return true
}
