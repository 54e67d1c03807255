package syntax

import (
	"strings"

	"github.com/zdds-go/zdds/idl/internal/scan"
	"github.com/zdds-go/zdds/idl/internal/source"
)

// ParseList parses the Python tuple or list in which rosidl gives the default
// of an array. If it holds strings, they may be in single quotes.
func ParseList(text string, ofStrings bool, pos source.Pos) (*Unit, []*Expr, error) {
	tokens := scan.Text(text, pos)
	for i := range tokens {
		if t := &tokens[i]; t.Kind == scan.Char && ofStrings {
			t.Kind, t.Text = scan.String, `"`+strings.TrimPrefix(t.Text[:len(t.Text)-1], "'")+`"`
		}
	}
	lex, closer := peeker(tokens), ")"
	if accept(lex, "[") {
		closer = "]"
	} else if !accept(lex, "(") {
		return nil, nil, expected(lex, `"("`)
	}
	var items []*Expr
	for !accept(lex, closer) {
		item := new(Expr)
		if err := item.Parse(lex); err != nil {
			return nil, nil, err
		}
		items = append(items, item)
		if !accept(lex, ",") && lex.Peek().Value != closer {
			return nil, nil, expected(lex, `","`)
		}
	}
	if !lex.Peek().EOF() {
		return nil, nil, expected(lex, "nothing after the list")
	}
	return &Unit{Tokens: tokens}, items, nil
}
