package syntax

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/zdds-go/zdds/idl/internal/scan"
	"github.com/zdds-go/zdds/idl/internal/source"
)

// MaxNesting is how deep braces and templates may nest.
const MaxNesting = 100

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
		u.Report(err, report)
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
	for i, t := range tokens {
		switch t.Kind {
		case scan.Invalid:
			// A word in another alphabet is one mistake.
			if ok || t.Spaced || tokens[i-1].Kind != scan.Invalid {
				report.Errorf(t.Pos, "%s", t.Complaint())
			}
			ok = false
		case scan.Pragma, scan.SkippedPragma:
			u.Pragmas = append(u.Pragmas, Aside{t, len(u.Tokens)})
		case scan.Directive:
			u.Directives = append(u.Directives, Aside{t, len(u.Tokens)})
		default:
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
		if braces+angles > MaxNesting {
			report.Errorf(u.Tokens[i].Pos, "declarations nest deeper than the limit of %d", MaxNesting)
			return false
		}
	}
	return true
}

// expectation is a syntax error from a rule that is written by hand.
type expectation struct {
	at   Index
	what string
}

func (e *expectation) Error() string { return "expected " + e.what }

func expected(lex *lexer.PeekingLexer, what string) error {
	return &expectation{lex.Peek().Pos, what}
}

// Report reports a syntax error in the unit.
func (u *Unit) Report(err error, report *source.Report) {
	if e, ok := errors.AsType[*expectation](err); ok {
		u.Expected(e.at, e.what, report)
	} else if e, ok := errors.AsType[*participle.UnexpectedTokenError](err); ok {
		u.Expected(e.Unexpected.Pos, describeRule(e.Message()), report)
	} else if e, ok := errors.AsType[participle.Error](err); ok {
		report.Errorf(u.Pos(e.Position()), "%s", e.Message())
	} else {
		report.Errorf(u.Tokens[0].Pos, "%v", err)
	}
}

// Expected reports that something else should stand at a token.
func (u *Unit) Expected(at Index, what string, report *source.Report) {
	pos, found := u.Pos(at), "the end of the input"
	if at.Offset < len(u.Tokens) {
		t := u.Tokens[at.Offset]
		found = fmt.Sprintf("%.40q", t.Text)
		if kind, _ := (&feed{}).word(t.Text); kind == keywordToken && what == "a name" {
			found += ", which is reserved; write _" + t.Text
		}
		if what == `";"` && t.StartsLine && at.Offset > 0 {
			pos = u.After(at)
		}
	}
	report.Errorf(pos, "expected %s, found %s", what, found)
}

// ruleNames are plain words for how the rest of a rule can start.
var ruleNames = []struct{ prefix, words string }{
	{"Ident", "a name"}, {"Name", "a name"}, {"Declarator", "a name"},
	{"Type", "a type"}, {"Element", "a type"}, {"Member", "a type"}, {"Enum", "a name"},
	{"Label", `"case" or "default"`}, {"(Constructed", "a definition"}, {`(("{"`, `"{"`},
}

// describeRule turns participle's "... (expected EBNF)" into plain words.
func describeRule(message string) string {
	const marker = " (expected "
	at := strings.LastIndex(message, marker)
	if at < 0 {
		return "a definition"
	}
	rule := strings.TrimSuffix(message[at+len(marker):], ")")
	for _, r := range ruleNames {
		if strings.HasPrefix(rule, r.prefix) {
			return r.words
		}
	}
	first, _, _ := strings.Cut(rule, " ")
	return first
}
