package preprocess

import (
	"strings"

	"github.com/zdds-go/zdds/idl/internal/scan"
	"github.com/zdds-go/zdds/idl/internal/source"
)

type macro struct {
	at         source.Pos
	definition string
	// params numbers the parameters; it is nil if the macro takes no brackets.
	params   map[string]int
	variadic bool
	body     []scan.Token
	// expanding keeps a macro from being expanded within itself.
	expanding bool
}

func (r *run) define(at source.Pos, line []scan.Token) {
	name := r.macroName(at, line)
	if name == "" {
		return
	}
	m := &macro{at: at, definition: scan.Join(line), body: line[1:]}
	if len(m.body) > 0 && m.body[0].Is("(") && !m.body[0].Spaced && !m.takeParams() {
		r.report.Errorf(line[1].Pos, "the parameters of macro %s are not a list of distinct names", name)
		return
	}
	if n := len(m.body); n > 0 && (m.body[0].Is("##") || m.body[n-1].Is("##")) {
		r.report.Errorf(at, "## cannot start or end macro %s", name)
		return
	}
	if old := r.macros[name]; old != nil && old.definition != m.definition {
		r.report.Warnf(line[0].Pos, "macro %s is redefined", name)
	}
	r.macros[name] = m
}

// takeParams moves the parameter list out of the body.
func (m *macro) takeParams() bool {
	m.params = map[string]int{}
	rest := m.body[1:]
	if len(rest) > 0 && rest[0].Is(")") {
		m.body = rest[1:]
		return true
	}
	for ; len(rest) >= 2 && !m.variadic; rest = rest[2:] {
		name := rest[0].Text
		if m.variadic = name == "..."; m.variadic {
			name = "__VA_ARGS__"
		} else if _, repeated := m.params[name]; repeated || rest[0].Kind != scan.Ident {
			return false
		}
		m.params[name] = len(m.params)
		if !rest[1].Is(",") {
			m.body = rest[2:]
			return rest[1].Is(")")
		}
	}
	return false
}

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

// next takes the token that peek returned, with its macro if it should be expanded.
func (r *run) next(in *input) (scan.Token, *macro) {
	top := &(*in)[len(*in)-1]
	t := top.tokens[0]
	top.tokens = top.tokens[1:]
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
	for in.peek() != nil && r.budget >= 0 {
		t, m := r.next(&in)
		if m == nil || m.params != nil && (in.peek() == nil || !in.peek().Is("(")) {
			out = append(out, t)
			continue
		}
		if depth+len(in) > MaxDepth {
			r.abort(t.Pos, "macros nest deeper than the limit of %d", MaxDepth)
			break
		}
		if f := r.top(); m.at.File != f.file && !f.muted {
			f.outer[t.Text] = m.definition
		}
		var args [][]scan.Token
		if m.params != nil {
			args = r.arguments(&in, &t, m)
		}
		result := r.substitute(t, m, args, depth+len(in))
		m.expanding = true
		in = append(in, layer{result, m})
	}
	return out
}

// arguments takes the bracketed arguments of a use of m.
func (r *run) arguments(in *input, use *scan.Token, m *macro) [][]scan.Token {
	r.next(in)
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
			operand[0].Kind, operand[0].Text = scan.String, `"`+quoteEscaper.Replace(scan.Join(args[n]))+`"`
			r.spend(len(operand[0].Text), use.Pos)
			i++
		} else if n, ok := m.param(i); ok {
			if operand = args[n]; !paste && (i+1 == len(m.body) || !m.body[i+1].Is("##")) {
				if _, done := expanded[n]; !done {
					expanded[n] = r.expand(nil, operand, depth)
				}
				operand = expanded[n]
			}
			r.spend(cost(operand...), use.Pos)
		}
		start := len(out)
		if paste && start > pasteAt && len(operand) > 0 {
			out = append(append(out[:start-1], r.paste(out[start-1], operand[0])...), operand[1:]...)
			continue
		}
		if out = append(out, operand...); len(operand) > 0 {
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

// param returns the number of the parameter that the body's i'th token names.
func (m *macro) param(i int) (int, bool) {
	if i >= len(m.body) {
		return 0, false
	}
	n, ok := m.params[m.body[i].Text]
	return n, ok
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
