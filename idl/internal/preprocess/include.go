package preprocess

import (
	"slices"
	"strings"

	"github.com/zdds-go/zdds/idl/internal/scan"
	"github.com/zdds-go/zdds/idl/internal/source"
)

func (r *run) include(at source.Pos, args []scan.Token) {
	if len(args) > 0 && args[0].Kind == scan.Ident {
		args = r.expand(nil, args, 0)
	}
	name, angled := "", len(args) > 0 && args[0].Is("<")
	if end := slices.IndexFunc(args, func(t scan.Token) bool { return t.Is(">") }); angled && end > 0 {
		name = scan.Join(args[1:end])
	} else if len(args) > 0 && args[0].Kind == scan.String {
		name = strings.Trim(args[0].Text, `"`)
	}
	if name == "" {
		r.report.Errorf(at, `#include needs "file" or <file>`)
		return
	}
	r.flushIfComplete()
	if f := r.host.Include(strings.ReplaceAll(name, `\`, "/"), angled, args[0].Pos); f != nil {
		r.enter(f, args[0].Pos)
	}
}

// enter reads a file, unless that would only repeat its definitions: rosidl's
// files have no include guards. A file is read again inside other braces, or
// when the macros it is given have changed, as a template's do.
func (r *run) enter(f *source.File, at source.Pos) {
	key := inclusion{file: f}
	if len(r.braces) > 0 {
		key.brace = r.braces[len(r.braces)-1]
	}
	if outer, ok := r.read[key]; r.once[f] || ok && r.unchanged(outer) || !r.mayEnter(f, at) {
		return
	}
	outer, emitted := r.emitted[key]
	fr := &frame{file: f, outer: outerMacros{}}
	if emitted && r.unchanged(outer) || len(r.stack) > 0 && r.top().muted {
		fr.muted, fr.outer = true, outer
	}
	tokens, scanned := r.tokens[f]
	if !scanned {
		tokens = scan.File(f)
		r.tokens[f] = tokens
		if r.budget >= 0 {
			r.budget = min(r.budget+GrowthFactor*cost(tokens...), 1<<30)
		}
	}
	if _, again := r.read[key]; (again || !fr.muted) && !r.spend(cost(tokens...), at) {
		return
	}
	r.stack = append(r.stack, fr)
	r.process(tokens)
	r.stack = r.stack[:len(r.stack)-1]
	r.read[key] = fr.outer
	if !fr.muted {
		r.emitted[key] = fr.outer
		r.flushIfComplete()
		if !slices.ContainsFunc(r.stack, func(open *frame) bool { return open.file == f }) {
			r.host.Finished(f)
		}
	}
}

func (r *run) unchanged(outer outerMacros) bool {
	for name, definition := range outer {
		if m := r.macros[name]; m != nil && m.definition != definition {
			return false
		}
	}
	return true
}

// mayEnter refuses cycles. A file may be entered once while it is open, since
// its include guard then ends the cycle.
func (r *run) mayEnter(f *source.File, at source.Pos) bool {
	if len(r.stack) >= MaxDepth {
		r.abort(at, "includes nest deeper than the limit of %d", MaxDepth)
		return false
	}
	var cycle []string
	open := 0
	for _, fr := range r.stack {
		if fr.file == f {
			cycle = nil
			open++
		}
		if open > 0 {
			cycle = append(cycle, fr.file.Path)
		}
	}
	if open > 1 {
		r.abort(at, "include cycle: %s includes %s", strings.Join(cycle, " includes "), f.Path)
	}
	return open <= 1
}
