package preprocess

import (
	"slices"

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
		return r.isDefined(r.macroName(at, args))
	case "ifndef", "elifndef":
		return !r.isDefined(r.macroName(at, args))
	}
	errors := r.report.Errors()
	tokens := r.expandCondition(args)
	if len(tokens) == 0 {
		r.abort(at, "#%s needs a condition", name)
	}
	if r.stopped || r.report.Errors() > errors {
		return false
	}
	unit, expr := syntax.ParseCondition(tokens, r.report)
	if expr == nil {
		return false
	}
	c := calculator{unit: unit, report: r.report}
	return c.eval(expr, true).bits != 0 && !c.failed
}

// operatorWords are C++'s, whose preprocessor IDL names.
var operatorWords = map[string]string{"and": "&&", "or": "||", "not": "!"}

// expandCondition expands the macros of an #if, and replaces "defined X" by 0 or
// 1, also where a macro gives it.
func (r *run) expandCondition(tokens []scan.Token) []scan.Token {
	var out []scan.Token
	in := input{{tokens: tokens}}
	for t, ok := r.nextExpanded(&in, 0); ok; t, ok = r.nextExpanded(&in, 0) {
		if sign, isWord := operatorWords[t.Text]; isWord {
			t.Kind, t.Text = scan.Punct, sign
		} else if t.Is("defined") {
			t.Kind, t.Text = scan.Number, "0"
			if r.isDefined(r.definedOperand(&in, t.Pos)) {
				t.Text = "1"
			}
		} else if t.Kind == scan.Ident {
			r.note(t.Text, r.macros[t.Text])
		}
		out = append(out, t)
	}
	return slices.DeleteFunc(out, isComment)
}

// definedOperand takes the name after "defined", which may be in brackets.
func (r *run) definedOperand(in *input, at source.Pos) string {
	bracketed := in.accept("(")
	var operand []scan.Token
	if in.peek() != nil {
		operand = append(operand, in.take())
	}
	name := r.macroName(at, operand)
	if bracketed && !in.accept(")") && name != "" {
		r.report.Errorf(at, `expected ")" after defined(%s`, name)
	}
	return name
}
