package preprocess

import (
	"slices"

	"github.com/zdds-go/zdds/idl/internal/scan"
	"github.com/zdds-go/zdds/idl/internal/source"
)

var directiveNames = []string{
	"define", "elif", "else", "endif", "error", "if", "ifdef", "ifndef", "include", "line", "pragma", "undef", "warning",
}

func isComment(t scan.Token) bool { return t.Kind == scan.Directive }

// withoutComments takes the comments that look like annotations out of a line,
// and passes them on to be warned of. A macro keeps those that stand where they
// have effect: after a declaration, or alone.
func (r *run) withoutComments(line []scan.Token) []scan.Token {
	if !slices.ContainsFunc(line, isComment) {
		return line
	}
	var kept []scan.Token
	for _, t := range line {
		inMacro := len(kept) >= 2 && kept[0].Is("define") && !t.Detached && t.Text != scan.Continuation
		if !isComment(t) || inMacro && (len(kept) == 2 || kept[len(kept)-1].Is(";") || isComment(kept[len(kept)-1])) {
			kept = append(kept, t)
		} else if r.top().active() {
			t.Detached = true
			r.write(t)
		}
	}
	return kept
}

func (r *run) directive(at source.Pos, line []scan.Token) {
	line = r.withoutComments(line)
	if len(line) == 0 {
		return
	}
	name, args := line[0].Text, line[1:]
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
		r.setMacro(r.macroName(at, args), nil)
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

// onceMacro names the include guard that #pragma once stands for. No file can write that name.
func onceMacro(f *source.File) string { return "#once " + f.Path }

func (r *run) pragma(at source.Pos, args []scan.Token) {
	f := r.top()
	switch {
	case len(args) == 0:
	case args[0].Is("once"):
		if f.active() {
			r.setMacro(onceMacro(f.file), &macro{})
		}
	case f.active():
		r.write(scan.Token{Kind: scan.Pragma, Text: scan.Join(args), Pos: at})
	case !f.again: // later, it may be an include guard that leaves it out
		r.out = append(r.out, scan.Token{Kind: scan.SkippedPragma, Text: scan.Join(args), Pos: at})
	}
}
