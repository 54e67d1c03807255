package preprocess

import (
	"hash/maphash"
	"slices"

	"github.com/zdds-go/zdds/idl/internal/scan"
	"github.com/zdds-go/zdds/idl/internal/source"
)

// frame is a file being read.
//
// A file counts as in C each time it is included. But rosidl's files have no
// include guards, and arguments share includes, so its own text is taken back
// if it proves to be what the file has given before in the same braces.
type frame struct {
	inclusion
	conditions []condition
	// depth is how many braces were open at its start.
	depth int
	// found has the macros that the file and its includes used or set, as they were before that.
	found macroSet
	// text is a hash of the inclusion and of the file's own output.
	text maphash.Hash
	// again is set if the file has been entered before. Its output is then held.
	again bool
	held  []span
	// encloses is set if an include has added something within the file's braces.
	encloses bool
}

// inclusion is a file within some braces, or at the top level.
type inclusion struct {
	file  *source.File
	brace uint64
}

// span is a part of the pending output.
type span struct{ from, to int }

func (r *run) top() *frame { return r.stack[len(r.stack)-1] }

func (r *run) inclusionOf(f *source.File) inclusion {
	if len(r.braces) == 0 {
		return inclusion{file: f}
	}
	return inclusion{f, r.braces[len(r.braces)-1]}
}

// enter reads a file, unless the outcome is known.
func (r *run) enter(file *source.File, at source.Pos) {
	f := &frame{inclusion: r.inclusionOf(file), depth: len(r.braces), found: macroSet{}}
	if r.isDefined(onceMacro(file)) || r.replay(f.inclusion, at) || !r.mayEnter(file, at) {
		return
	}
	_, f.again = r.tokens[file]
	if !f.again {
		r.tokens[file] = scan.File(file)
	}
	if !r.payFor(file, at) {
		return
	}
	f.text.SetSeed(r.seed)
	maphash.WriteComparable(&f.text, f.inclusion)
	r.stack = append(r.stack, f)
	r.process(r.tokens[file])
	r.stack = r.stack[:len(r.stack)-1]
	r.leave(f)
}

func (r *run) leave(f *frame) {
	r.noteAll(f.found)
	r.held -= len(f.held)
	// A fragment, such as an annotation or the start of a module, counts each time.
	if !r.midDefinition && r.inclusionOf(f.file) == f.inclusion {
		if r.emitted[f.text.Sum64()] && !f.encloses {
			for _, s := range slices.Backward(f.held) {
				r.out = slices.Delete(r.out, s.from, s.to)
			}
		}
		r.emitted[f.text.Sum64()] = true
		r.remember(f)
	}
	r.flushIfComplete()
	if !f.again {
		r.host.Finished(f.file)
	}
}

// write adds tokens to the output, as part of the current file's own text.
func (r *run) write(tokens ...scan.Token) {
	r.out = append(r.out, tokens...)
	r.wrote(len(r.out) - len(tokens))
}

// wrote makes the output from start on part of the current file's own text.
func (r *run) wrote(start int) {
	f := r.top()
	if f.again && start < len(r.out) {
		f.held = append(f.held, span{start, len(r.out)})
		r.held++
	}
	for i := start; i < len(r.out); i++ {
		t := &r.out[i]
		f.text.WriteString(t.Text)
		f.text.WriteByte(0)
		if t.Is("{") {
			r.braces = append(r.braces, f.text.Sum64())
		} else if t.Is("}") && len(r.braces) > 0 {
			r.braces = r.braces[:len(r.braces)-1]
		}
		if t.Kind < scan.Directive {
			r.midDefinition = !t.Is(";") && !t.Is("}")
		}
	}
}

func (r *run) flush() {
	if len(r.out) > 0 && !r.stopped {
		r.host.Emit(r.out)
	}
	r.out = nil
}

// flushIfComplete emits what is pending unless it ends inside a definition, or may yet be taken back.
func (r *run) flushIfComplete() {
	if !r.midDefinition && len(r.braces) == 0 && r.held == 0 {
		r.flush()
	}
}
