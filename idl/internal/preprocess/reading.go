package preprocess

import (
	"maps"

	"github.com/zdds-go/zdds/idl/internal/source"
)

// reading is what a file and its includes did to the macros that they used or
// set. From the same macros they would do the same, and give no new text.
type reading struct{ before, after macroSet }

func (r *run) remember(f *frame) {
	after := make(macroSet, len(f.found))
	for name := range f.found {
		after[name] = r.macros[name]
	}
	known := r.readings[f.inclusion]
	r.readings[f.inclusion] = append(known[:min(len(known), 1)], reading{f.found, after})
}

// replay has the effect of an earlier reading, if one started from the present macros.
func (r *run) replay(in inclusion, at source.Pos) bool {
	for _, known := range r.readings[in] {
		if r.spend(len(known.before)/macrosPerToken, at) && r.macros.agrees(known.before) {
			r.noteAll(known.before)
			maps.Copy(r.macros, known.after)
			return true
		}
	}
	return false
}

// agrees reports whether each name of part means the same in s.
func (s macroSet) agrees(part macroSet) bool {
	for name, m := range part {
		if !m.equal(s[name]) {
			return false
		}
	}
	return true
}

// note records that the current file depends on a macro, or is about to change it.
func (r *run) note(name string, m *macro) {
	if len(r.stack) == 0 {
		return
	}
	if _, noted := r.top().found[name]; !noted {
		r.top().found[name] = m
	}
}

func (r *run) noteAll(found macroSet) {
	for name, m := range found {
		r.note(name, m)
	}
}
