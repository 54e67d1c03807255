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
		includer, before := r.top(), len(r.out)
		r.enter(f, args[0].Pos)
		includer.encloses = includer.encloses || len(r.braces) > includer.depth && len(r.out) > before
	}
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
