package preprocess

import (
	"slices"

	"github.com/zdds-go/zdds/idl/internal/constant"
	"github.com/zdds-go/zdds/idl/internal/scan"
	"github.com/zdds-go/zdds/idl/internal/source"
	"github.com/zdds-go/zdds/idl/internal/syntax"
)

// condition is an open #if.
type condition struct {
	at      source.Pos
	active  bool // the current branch is taken
	settled bool // no later branch may be
	sawElse bool
}

func (f *frame) active() bool {
	return len(f.conditions) == 0 || f.conditions[len(f.conditions)-1].active
}

var directiveNames = []string{
	"define", "elif", "else", "endif", "error", "if", "ifdef", "ifndef", "include", "line", "pragma", "undef", "warning",
}

func (r *run) directive(at source.Pos, line []scan.Token) {
	if len(line) == 0 {
		return
	}
	name, args := line[0].Text, line[1:]
	if name != "define" {
		for len(args) > 0 && args[len(args)-1].Kind == scan.Directive {
			args = args[:len(args)-1]
		}
	}
	switch name {
	case "if", "ifdef", "ifndef", "elif", "elifdef", "elifndef", "else", "endif":
		r.conditional(at, name, args)
	case "pragma":
		r.pragma(at, args)
	default:
		if r.top().active() && line[0].Kind != scan.Number {
			r.command(at, name, args)
		}
	}
}

func (r *run) command(at source.Pos, name string, args []scan.Token) {
	switch name {
	case "include":
		r.include(at, args)
	case "define":
		r.define(at, args)
	case "undef":
		delete(r.macros, r.macroName(at, args))
	case "error":
		r.report.Errorf(at, "#error %s", scan.Join(args))
	case "warning":
		r.report.Warnf(at, "#warning %s", scan.Join(args))
	case "line", "ident":
	default:
		r.report.Errorf(at, "unknown directive #%.40s%s", name, r.report.Suggest(name, slices.Values(directiveNames)))
	}
}

func (r *run) macroName(at source.Pos, args []scan.Token) string {
	if len(args) == 0 || args[0].Kind != scan.Ident {
		r.report.Errorf(at, "expected the name of a macro")
		return ""
	}
	return args[0].Text
}

func (r *run) pragma(at source.Pos, args []scan.Token) {
	f := r.top()
	switch {
	case len(args) == 0:
	case args[0].Is("once"):
		r.once[f.file] = r.once[f.file] || f.active()
	case f.muted:
	case f.active():
		r.out = append(r.out, scan.Token{Kind: scan.Pragma, Text: scan.Join(args), Pos: at})
	default:
		r.out = append(r.out, scan.Token{Kind: scan.SkippedPragma, Text: scan.Join(args), Pos: at})
	}
}

func (r *run) conditional(at source.Pos, name string, args []scan.Token) {
	f := r.top()
	if name[0] == 'i' {
		f.conditions = append(f.conditions, condition{at: at, settled: !f.active()})
	}
	if len(f.conditions) == 0 {
		r.report.Errorf(at, "#%s without #if", name)
		return
	}
	c := &f.conditions[len(f.conditions)-1]
	switch {
	case name == "endif":
		f.conditions = f.conditions[:len(f.conditions)-1]
	case c.sawElse:
		r.report.Errorf(at, "#%s after #else", name)
	default:
		c.sawElse = name == "else"
		c.active = !c.settled && r.holds(at, name, args)
		c.settled = c.settled || c.active
	}
}

func (r *run) holds(at source.Pos, name string, args []scan.Token) bool {
	switch name {
	case "else":
		return true
	case "ifdef", "elifdef":
		return r.macros[r.macroName(at, args)] != nil
	case "ifndef", "elifndef":
		return r.macros[r.macroName(at, args)] == nil
	}
	tokens := slices.DeleteFunc(r.expand(nil, r.replaceDefined(args), 0), func(t scan.Token) bool { return t.Kind == scan.Directive })
	if len(tokens) == 0 {
		r.abort(at, "#%s needs a condition", name)
		return false
	}
	for i := range tokens {
		// A name that is no macro is 0, but for C++'s true.
		if t := &tokens[i]; t.Is("true") {
			t.Kind, t.Text = scan.Number, "1"
		} else if t.Kind == scan.Ident {
			t.Kind, t.Text = scan.Number, "0"
		}
	}
	unit, expr := syntax.ParseCondition(tokens, r.report)
	if expr == nil {
		return false
	}
	ev := constant.Evaluator{Unit: unit, Report: r.report, Lookup: func(n *syntax.Name) (constant.Value, bool) {
		return constant.MakeInt(0), true
	}}
	v, ok := ev.Eval(expr)
	if ok && v.Kind != constant.Int && v.Kind != constant.Char {
		r.report.Errorf(at, "the condition is %v, not an integer", v)
		return false
	}
	return ok && !v.IsZero()
}

// replaceDefined replaces "defined X" and "defined(X)" by 0 or 1.
func (r *run) replaceDefined(in []scan.Token) []scan.Token {
	var out []scan.Token
	for len(in) > 0 {
		t, n := in[0], 1
		if t.Is("defined") {
			operand := in[1:]
			if n = min(2, len(in)); len(in) > 3 && in[1].Is("(") && in[3].Is(")") {
				operand, n = in[2:], 4
			}
			t.Kind, t.Text = scan.Number, "0"
			if r.macros[r.macroName(t.Pos, operand)] != nil {
				t.Text = "1"
			}
		}
		out, in = append(out, t), in[n:]
	}
	return out
}
