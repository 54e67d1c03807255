package syntax

import (
	"errors"
	"slices"

	"github.com/alecthomas/participle/v2"

	"github.com/zdds-go/zdds/idl/internal/scan"
	"github.com/zdds-go/zdds/idl/internal/source"
)

// maxSyntaxErrors bounds how often one unit is parsed.
const maxSyntaxErrors = 10

// reportAll reports a syntax error, and finds further ones by parsing again without
// the statement at fault. Where braces do not pair up, no statement's end is certain.
func (u *Unit) reportAll(err error, report *source.Report) {
	rest, paired := &Unit{Tokens: slices.Clone(u.Tokens)}, bracesPair(u.Tokens)
	for range maxSyntaxErrors {
		rest.Report(err, report)
		start, end := statementAround(rest.Tokens, errorOffset(err))
		rest.Tokens = slices.Delete(rest.Tokens, start, end)
		if !paired || start == end || len(rest.Tokens) == 0 {
			return
		}
		_, err = grammar().ParseFromLexer(peeker(rest.Tokens))
		if err == nil {
			return
		}
	}
}

func errorOffset(err error) int {
	if e, ok := errors.AsType[*expectation](err); ok {
		return e.at.Offset
	} else if e, ok := errors.AsType[participle.Error](err); ok {
		return e.Position().Offset
	}
	return 0
}

// braceStep is how a token changes the depth of braces.
func braceStep(t *scan.Token) int {
	if t.Is("{") || t.Is("}") {
		return nesting(t.Text)
	}
	return 0
}

func bracesPair(tokens []scan.Token) bool {
	depth := 0
	for i := 0; i < len(tokens) && depth >= 0; i++ {
		depth += braceStep(&tokens[i])
	}
	return depth == 0
}

// statementAround returns the bounds of the innermost statement at a token, with its semicolon.
func statementAround(tokens []scan.Token, at int) (start, end int) {
	start, end = at, at
	for depth := 0; start > 0; start-- {
		t := &tokens[start-1]
		depth -= braceStep(t)
		if depth < 0 || depth == 0 && t.Is(";") {
			break
		}
	}
	for depth := 0; end < len(tokens); end++ {
		t := &tokens[end]
		depth += braceStep(t)
		if depth < 0 {
			break
		} else if depth == 0 && t.Is(";") {
			return start, end + 1
		}
	}
	return start, end
}
