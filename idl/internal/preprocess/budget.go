package preprocess

import (
	"github.com/zdds-go/zdds/idl/internal/scan"
	"github.com/zdds-go/zdds/idl/internal/source"
)

const (
	// MaxDepth is how deep includes, and macros within macros, may nest.
	MaxDepth = 200
	// In one run, macros and repeated includes may make baseGrowth tokens, and
	// growthFactor more for each token of source.
	baseGrowth   = 500_000
	growthFactor = 20
	// Comparing this many macros, or copying this many bytes, counts as making a token.
	macrosPerToken = 16
	bytesPerToken  = 64
)

// cost counts tokens, a long one as several.
func cost(tokens ...scan.Token) int {
	n := len(tokens)
	for i := range tokens {
		n += (len(tokens[i].Text) + len(tokens[i].Doc) + len(tokens[i].Remark)) / bytesPerToken
	}
	return n
}

// payFor charges a reading of f. The first one adds to the budget.
func (r *run) payFor(f *source.File, at source.Pos) bool {
	size := cost(r.tokens[f]...)
	if !r.counted[f] {
		r.counted[f] = true
		r.budget = min(r.budget+growthFactor*size, 1<<30)
	}
	return r.spend(size, at)
}

// spend reports whether work may go on.
func (r *run) spend(tokens int, at source.Pos) bool {
	r.budget = max(r.budget-tokens, -1)
	if r.budget < 0 {
		r.abort(at, "macros or includes expand without end: they exceed the limit of %d tokens and %d for each in the source", baseGrowth, growthFactor)
	}
	return !r.stopped
}

// abort reports an error that stops all work.
func (r *run) abort(at source.Pos, format string, args ...any) {
	if !r.stopped {
		r.report.Errorf(at, format, args...)
	}
	r.stopped = true
}
