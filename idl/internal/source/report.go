package source

import "fmt"

// maxProblems is how many errors, and how many warnings, are reported.
const maxProblems = 1000

// Problem is an error or warning.
type Problem struct {
	Pos     Pos
	Warning bool
	Message string
}

// Report collects problems, each once.
type Report struct {
	Problems []Problem

	seen             map[Problem]bool
	errors, warnings int
	suggestions      int
}

// Errorf adds an error.
func (r *Report) Errorf(pos Pos, format string, args ...any) {
	r.add(&r.errors, pos, "errors", format, args)
}

// Warnf adds a warning.
func (r *Report) Warnf(pos Pos, format string, args ...any) {
	r.add(&r.warnings, pos, "warnings", format, args)
}

// Errors returns the number of errors so far.
func (r *Report) Errors() int { return r.errors }

func (r *Report) add(count *int, pos Pos, what, format string, args []any) {
	if *count > maxProblems {
		*count++
		return
	}
	p := Problem{Pos: pos, Warning: count == &r.warnings, Message: fmt.Sprintf(format, args...)}
	if r.seen[p] {
		return
	}
	if r.seen == nil {
		r.seen = map[Problem]bool{}
	}
	r.seen[p] = true
	if *count++; *count > maxProblems {
		p.Message = fmt.Sprintf("more than %d %s; the rest are not shown", maxProblems, what)
	}
	r.Problems = append(r.Problems, p)
}
