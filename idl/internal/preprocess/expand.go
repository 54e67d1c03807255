package preprocess

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zdds-go/zdds/idl/internal/scan"
)

// input is tokens to be expanded: some text, under the results of the macros met in it.
type input []layer

type layer struct {
	tokens []scan.Token
	macro  *macro
}

// peek returns the next token, or nil.
func (in *input) peek() *scan.Token {
	for ; len(*in) > 0; *in = (*in)[:len(*in)-1] {
		top := (*in)[len(*in)-1]
		if len(top.tokens) > 0 {
			return &top.tokens[0]
		}
		if top.macro != nil {
			top.macro.expanding = false
		}
	}
	return nil
}

// take takes the token that peek returned.
func (in *input) take() scan.Token {
	top := &(*in)[len(*in)-1]
	t := top.tokens[0]
	top.tokens = top.tokens[1:]
	return t
}

// accept takes the next token if it is the given sign.
func (in *input) accept(sign string) bool {
	found := in.peek() != nil && in.peek().Is(sign)
	if found {
		in.take()
	}
	return found
}

// next takes the token that peek returned, with its macro if it should be expanded.
func (r *run) next(in *input) (scan.Token, *macro) {
	t := in.take()
	if t.Kind != scan.Ident || t.Final {
		return t, nil
	}
	m := r.macros[t.Text]
	if m != nil && m.expanding {
		t.Final = true
		return t, nil
	}
	return t, m
}

// expand appends tokens to out with their macros expanded.
func (r *run) expand(out, tokens []scan.Token, depth int) []scan.Token {
	if len(r.macros) == 0 {
		return append(out, tokens...)
	}
	in := input{{tokens: tokens}}
	for t, ok := r.nextExpanded(&in, depth); ok; t, ok = r.nextExpanded(&in, depth) {
		out = append(out, t)
	}
	return out
}

// nextExpanded expands macros until it can take a token that is none.
func (r *run) nextExpanded(in *input, depth int) (scan.Token, bool) {
	doc := "" // of a macro that came to nothing
	for in.peek() != nil && !r.stopped {
		t, m := r.next(in)
		t.Doc = cmp.Or(t.Doc, doc)
		if m == nil || m.params != nil && !in.accept("(") {
			return t, true
		}
		if depth+len(*in) > MaxDepth {
			r.abort(t.Pos, "macros nest deeper than the limit of %d", MaxDepth)
			break
		}
		r.note(t.Text, m)
		var args [][]scan.Token
		if m.params != nil {
			args = r.arguments(in, &t, m)
		}
		result := r.substitute(t, m, args, depth+len(*in))
		m.expanding, doc = true, t.Doc
		*in = append(*in, layer{result, m})
	}
	return scan.Token{}, false
}

// arguments takes the arguments of a use of m, and their closing bracket.
func (r *run) arguments(in *input, use *scan.Token, m *macro) [][]scan.Token {
	args := [][]scan.Token{nil}
	for open := 1; in.peek() != nil && r.spend(1, use.Pos); {
		t, _ := r.next(in)
		switch {
		case t.Is("("):
			open++
		case t.Is(")"):
			open--
		case t.Is(",") && open == 1 && (!m.variadic || len(args) < len(m.params)):
			args = append(args, nil)
			continue
		}
		if open > 0 {
			args[len(args)-1] = append(args[len(args)-1], t)
			continue
		}
		use.Remark = t.Remark
		if m.variadic && len(args) == len(m.params)-1 {
			args = append(args, nil)
		}
		if len(args) != len(m.params) && (len(m.params) > 0 || len(args) > 1 || args[0] != nil) {
			r.abort(use.Pos, "macro %s takes %d arguments, not %d", use.Text, len(m.params), len(args))
		}
		return args
	}
	r.abort(use.Pos, "the arguments of macro %s are not closed", use.Text)
	return nil
}

// substitute returns the body of m with its parameters replaced.
func (r *run) substitute(use scan.Token, m *macro, args [][]scan.Token, depth int) []scan.Token {
	var out []scan.Token
	expanded := map[int][]scan.Token{}
	pasteAt := -1 // the length of out when the last operand began
	for i := 0; i < len(m.body) && r.spend(cost(m.body[i]), use.Pos); i++ {
		paste := m.body[i].Is("##")
		if paste && i+1 < len(m.body) {
			i++
		}
		t := m.body[i]
		t.Pos, t.StartsLine, t.Doc, t.Remark = use.Pos, false, "", ""
		operand := []scan.Token{t}
		if n, ok := m.param(i + 1); ok && t.Is("#") {
			operand[0].Kind, operand[0].Text = scan.String, quote(args[n])
			r.spend(len(operand[0].Text), use.Pos)
			i++
		} else if n, ok := m.param(i); ok {
			operand = args[n]
			if !paste && (i+1 == len(m.body) || !m.body[i+1].Is("##")) {
				if _, done := expanded[n]; !done {
					expanded[n] = r.expand(nil, operand, depth)
				}
				operand = expanded[n]
			}
			r.spend(cost(operand...), use.Pos)
		}
		start := len(out)
		if n, ok := m.param(i); ok && paste && m.variadic && n == len(args)-1 && len(operand) == 0 && m.body[i-2].Is(",") {
			out = out[:start-1] // GNU's ", ## __VA_ARGS__"
			continue
		}
		if paste && start > pasteAt && len(operand) > 0 {
			out = append(append(out[:start-1], r.paste(out[start-1], operand[0])...), operand[1:]...)
			continue
		}
		out = append(out, operand...)
		if len(operand) > 0 {
			out[start].Spaced = t.Spaced
		}
		if !paste {
			pasteAt = start
		}
	}
	if len(out) > 0 {
		out[0].Spaced, out[0].Doc, out[len(out)-1].Remark = use.Spaced, use.Doc, use.Remark
	}
	return out
}

var quoteEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// quote returns the string literal that # makes of an argument.
func quote(arg []scan.Token) string {
	arg = slices.DeleteFunc(slices.Clone(arg), isComment)
	for i, t := range arg {
		// Outside a literal, a backslash before a word or number starts an escape.
		if t.Text != `\` || i == len(arg)-1 || arg[i+1].Kind != scan.Ident && arg[i+1].Kind != scan.Number {
			arg[i].Text = quoteEscaper.Replace(t.Text)
		}
	}
	return `"` + scan.Join(arg) + `"`
}

// paste joins two tokens. Where they make no single token they stay apart.
func (r *run) paste(left, right scan.Token) []scan.Token {
	r.spend(len(left.Text)+len(right.Text), left.Pos)
	joined := scan.Text(left.Text+right.Text, left.Pos)
	if len(joined) != 1 {
		return []scan.Token{left, right}
	}
	left.Kind, left.Text, left.Final = joined[0].Kind, joined[0].Text, false
	return []scan.Token{left}
}
