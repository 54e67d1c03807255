// Package preprocess is the C preprocessor as IDL uses it. Tokens keep their
// places in the source; those of a macro take the place of its use.
package preprocess

import (
	"strings"

	"github.com/zdds-go/zdds/idl/internal/scan"
	"github.com/zdds-go/zdds/idl/internal/source"
)

const (
	// MaxDepth is how deep includes, and macros within macros, may nest.
	MaxDepth = 200
	// Macros and repeated includes may make BaseGrowth tokens, and GrowthFactor
	// more for each token of source.
	BaseGrowth   = 500_000
	GrowthFactor = 20
)

// Host is what the preprocessor works for.
type Host interface {
	// Include returns the file that an #include names. It returns nil if it has
	// reported an error, or has itself dealt with the file.
	Include(name string, angled bool, at source.Pos) *source.File
	// Emit takes ownership of some complete top-level definitions.
	Emit(tokens []scan.Token)
	// Finished is called at the end of a file that has been emitted.
	Finished(*source.File)
}

// Preprocessor preprocesses the files of one program. Each starts with the same
// macros, but a file that several of them include is emitted once.
type Preprocessor struct {
	host    Host
	report  *source.Report
	defines []string
	tokens  map[*source.File][]scan.Token
	emitted map[inclusion]outerMacros
	// budget is how many more tokens may be made; below 0 all work stops.
	budget int
	// opened counts braces, to tell them apart.
	opened int
}

// inclusion is a file within some braces, or at the top level.
type inclusion struct {
	file  *source.File
	brace int
}

// outerMacros are the definitions of the macros that a file used and others defined.
type outerMacros map[string]string

// New returns a preprocessor. Each of defines is "name" or "name=value".
func New(host Host, report *source.Report, defines []string) *Preprocessor {
	return &Preprocessor{
		host: host, report: report, defines: defines, budget: BaseGrowth,
		tokens: map[*source.File][]scan.Token{}, emitted: map[inclusion]outerMacros{},
	}
}

// run is the preprocessing of one file and all that it includes.
type run struct {
	*Preprocessor
	macros map[string]*macro
	read   map[inclusion]outerMacros
	once   map[*source.File]bool
	stack  []*frame
	out    []scan.Token
	// braces are the numbers of those that are open.
	braces []int
}

// frame is a file being read.
type frame struct {
	file       *source.File
	conditions []condition
	outer      outerMacros
	// muted is set if the file has been emitted before, and is read for its macros.
	muted bool
}

// Run preprocesses f.
func (p *Preprocessor) Run(f *source.File) {
	r := &run{Preprocessor: p, macros: map[string]*macro{}, read: map[inclusion]outerMacros{}, once: map[*source.File]bool{}}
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

func (r *run) top() *frame { return r.stack[len(r.stack)-1] }

// cost counts tokens, a long one as several.
func cost(tokens ...scan.Token) int {
	const bytesPerToken = 64
	n := len(tokens)
	for i := range tokens {
		n += (len(tokens[i].Text) + len(tokens[i].Doc) + len(tokens[i].Remark)) / bytesPerToken
	}
	return n
}

func (r *run) spend(tokens int, at source.Pos) bool {
	if r.budget >= 0 && tokens > r.budget {
		r.report.Errorf(at, "macros or includes expand without end: they exceed the limit of %d tokens and %d for each in the source", BaseGrowth, GrowthFactor)
	}
	r.budget = max(r.budget-tokens, -1)
	return r.budget >= 0
}

func (r *run) abort(at source.Pos, format string, args ...any) {
	if r.budget >= 0 {
		r.report.Errorf(at, format, args...)
	}
	r.budget = -1
}

func (r *run) flush() {
	if len(r.out) > 0 && r.budget >= 0 {
		r.host.Emit(r.out)
	}
	r.out = nil
}

// flushIfComplete emits what is pending unless it ends inside a definition.
func (r *run) flushIfComplete() {
	for i := len(r.out) - 1; i >= 0 && len(r.braces) == 0; i-- {
		if t := &r.out[i]; t.Is(";") || t.Is("}") || i == 0 && t.Kind >= scan.Directive {
			r.flush()
			return
		} else if t.Kind < scan.Directive {
			return
		}
	}
}

func (r *run) process(tokens []scan.Token) {
	f := r.top()
	for len(tokens) > 0 && r.budget >= 0 {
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
			if f.active() && !f.muted {
				r.text(tokens[:n])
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

func (r *run) text(tokens []scan.Token) {
	start := len(r.out)
	r.out = r.expand(r.out, tokens, 0)
	for i := start; i < len(r.out); i++ {
		if t := &r.out[i]; t.Is("{") {
			r.opened++
			r.braces = append(r.braces, r.opened)
		} else if t.Is("}") && len(r.braces) > 0 {
			r.braces = r.braces[:len(r.braces)-1]
		}
	}
}
