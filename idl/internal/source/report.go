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
	// Caught has the first error at each position that is watched, however many errors there are.
	Caught map[Pos]string

	watched          map[Pos]bool
	seen             map[Problem]bool
	errors, warnings int
	suggestions      int
}

// Errorf adds an error.
func (r *Report) Errorf(pos Pos, format string, args ...any) {
	if r.watched[pos] && r.Caught[pos] == "" {
		r.Caught[pos] = fmt.Sprintf(format, args...)
	}
	r.add(&r.errors, pos, "errors", format, args)
}

// Watch asks for an error at pos to be kept in Caught too.
func (r *Report) Watch(pos Pos) {
	if r.watched == nil {
		r.watched, r.Caught = map[Pos]bool{}, map[Pos]string{}
	}
	r.watched[pos] = true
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
	*count++
	if *count > maxProblems {
		p.Message = fmt.Sprintf("more than %d %s; the rest are not shown", maxProblems, what)
	}
	r.Problems = append(r.Problems, p)
}
