package syntax

import (
	"errors"
	"fmt"
	"strings"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/zdds-go/zdds/idl/internal/source"
)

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
	if what == `"}"` {
		what = u.expectedInBraces(at)
	}
	if at.Offset == len(u.Tokens) {
		report.Errorf(u.Pos(at), "expected %s, found the end of the input", what)
		return
	}
	t, next := u.Tokens[at.Offset], (&feed{tokens: u.Tokens, next: at.Offset}).text(1)
	switch {
	case isReserved(t.Text) && (what == "a name" || len(next) == 1 && strings.Contains(";,[=}", next)):
		report.Errorf(t.Pos, "%s is a reserved word; as a name, write it _%[1]s", t.Text)
	case what == `";"` && t.StartsLine && at.Offset > 0:
		report.Errorf(u.After(at), "expected %s, found %.40q", what, t.Text)
	default:
		report.Errorf(t.Pos, "expected %s, found %.40q", what, t.Text)
	}
}

// expectedInBraces says what may come next in the braces that are open at a token.
func (u *Unit) expectedInBraces(at Index) string {
	open := at.Offset
	for depth := 0; open > 0 && depth <= 0; {
		open--
		if u.Tokens[open].Is("{") {
			depth++
		} else if u.Tokens[open].Is("}") {
			depth--
		}
	}
	before := &feed{tokens: u.Tokens, next: open}
	switch {
	case at.Offset == len(u.Tokens):
		return fmt.Sprintf(`"}" to close the "{" at %v`, u.Tokens[open].Pos)
	case before.text(-1) == ")":
		return `"case", "default" or "}"`
	case before.text(-2) == "enum" || before.text(-2) == "bitmask":
		return `"," or "}"`
	}
	return `a declaration or "}"`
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
