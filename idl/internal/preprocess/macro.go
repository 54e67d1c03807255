package preprocess

import (
	"strings"

	"github.com/zdds-go/zdds/idl/internal/scan"
	"github.com/zdds-go/zdds/idl/internal/source"
)

type macro struct {
	// definition is the same for macros that mean the same.
	definition string
	// params numbers the parameters; it is nil if the macro takes no brackets.
	params   map[string]int
	variadic bool
	body     []scan.Token
	// expanding keeps a macro from being expanded within itself.
	expanding bool
}

// macroSet has macros by name. One that is nil is not defined.
type macroSet map[string]*macro

func (m *macro) equal(other *macro) bool {
	return m == other || m != nil && other != nil && m.definition == other.definition
}

func (r *run) isDefined(name string) bool {
	r.note(name, r.macros[name])
	return r.macros[name] != nil
}

func (r *run) setMacro(name string, m *macro) {
	r.note(name, r.macros[name])
	r.macros[name] = m
}

func (r *run) define(at source.Pos, line []scan.Token) {
	name := r.macroName(at, line)
	if name == "" {
		return
	}
	m := &macro{body: line[1:]}
	if len(m.body) > 0 && m.body[0].Is("(") && !m.body[0].Spaced && !m.takeParams() {
		r.report.Errorf(line[1].Pos, "the parameters of macro %s are not a list of distinct names", name)
		return
	}
	if n := len(m.body); n > 0 && (m.body[0].Is("##") || m.body[n-1].Is("##")) {
		r.report.Errorf(at, "## cannot start or end macro %s", name)
		return
	}
	for i := range m.body {
		if _, isParam := m.param(i + 1); m.params != nil && m.body[i].Is("#") && !isParam {
			r.report.Errorf(m.body[i].Pos, "# must be followed by a parameter of macro %s", name)
			return
		}
	}
	params := scan.Join(line[1 : len(line)-len(m.body)])
	m.definition = strings.ReplaceAll(params, " ", "") + " " + scan.Join(m.body)
	if old := r.macros[name]; old != nil && !old.equal(m) {
		r.report.Warnf(line[0].Pos, "macro %s is redefined", name)
	}
	r.setMacro(name, m)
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
		m.variadic = name == "..."
		if m.variadic {
			name = "__VA_ARGS__"
		} else if _, repeated := m.params[name]; repeated || rest[0].Kind != scan.Ident {
			return false
		} else if rest[1].Is("...") && len(rest) > 2 { // GNU's args...
			m.variadic, rest = true, rest[1:]
		}
		m.params[name] = len(m.params)
		if !rest[1].Is(",") {
			m.body = rest[2:]
			return rest[1].Is(")")
		}
	}
	return false
}

// param returns the number of the parameter that the body's i'th token names.
func (m *macro) param(i int) (int, bool) {
	if i >= len(m.body) {
		return 0, false
	}
	n, ok := m.params[m.body[i].Text]
	return n, ok
}
