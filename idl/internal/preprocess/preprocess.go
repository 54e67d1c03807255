// Package preprocess is the C preprocessor as IDL uses it. Tokens keep their
// places in the source; those of a macro take the place of its use.
package preprocess

import (
	"hash/maphash"
	"strings"

	"github.com/zdds-go/zdds/idl/internal/scan"
	"github.com/zdds-go/zdds/idl/internal/source"
)

// Host is what the preprocessor works for.
type Host interface {
	// Include returns the file that an #include names. It returns nil if it has
	// reported an error, or has itself dealt with the file.
	Include(name string, angled bool, at source.Pos) *source.File
	// Emit takes ownership of some complete top-level definitions.
	Emit(tokens []scan.Token)
	// Finished is called at the end of the first reading of a file.
	Finished(*source.File)
}

// Preprocessor preprocesses the files of one program. Each starts with the same
// macros, but a file that several of them include is emitted once.
type Preprocessor struct {
	host    Host
	report  *source.Report
	defines []string
	tokens  map[*source.File][]scan.Token
	// emitted has the hashes of what files have given.
	emitted map[uint64]bool
	// readings has the first and the latest reading of each inclusion.
	readings map[inclusion][]reading
	seed     maphash.Seed
	stopped  bool
}

// New returns a preprocessor. Each of defines is "name" or "name=value".
func New(host Host, report *source.Report, defines []string) *Preprocessor {
	return &Preprocessor{
		host: host, report: report, defines: defines, seed: maphash.MakeSeed(),
		tokens: map[*source.File][]scan.Token{}, emitted: map[uint64]bool{}, readings: map[inclusion][]reading{},
	}
}

// run is the preprocessing of one file and all that it includes.
type run struct {
	*Preprocessor
	macros macroSet
	stack  []*frame
	// budget is how many more tokens may be made. The counted files have added to it.
	budget  int
	counted map[*source.File]bool

	out []scan.Token
	// held counts the spans of out that may be taken back.
	held int
	// braces are those that are open, each as the hash of its file's text up to it.
	braces        []uint64
	midDefinition bool
}

// Run preprocesses f.
func (p *Preprocessor) Run(f *source.File) {
	r := &run{Preprocessor: p, macros: macroSet{}, budget: baseGrowth, counted: map[*source.File]bool{}}
	for _, define := range p.defines {
		name, value, found := strings.Cut(define, "=")
		if !found {
			value = "1"
		}
		at := source.Whole("-D" + define)
		r.define(at, scan.Text(name+" "+value, at))
	}
	r.enter(f, source.Pos{File: f})
	r.flush()
}

func (r *run) process(tokens []scan.Token) {
	f := r.top()
	for len(tokens) > 0 && !r.stopped {
		n := 1
		if startsDirective(&tokens[0]) {
			for n < len(tokens) && !tokens[n].StartsLine {
				n++
			}
			r.directive(tokens[0].Pos, tokens[1:n])
		} else {
			for n < len(tokens) && !startsDirective(&tokens[n]) {
				n++
			}
			if start := len(r.out); f.active() {
				r.out = r.expand(r.out, tokens[:n], 0)
				r.wrote(start)
			}
		}
		if last := &tokens[n-1]; last.Kind == scan.Invalid && strings.HasPrefix(last.Text, "/*") {
			r.abort(last.Pos, "%s", last.Complaint())
		}
		tokens = tokens[n:]
	}
	for _, c := range f.conditions {
		r.abort(c.at, "this conditional has no #endif")
	}
}

func startsDirective(t *scan.Token) bool { return t.StartsLine && t.Is("#") }
