package source

import (
	"iter"
	"strings"

	"github.com/zdds-go/zdds/xtypes"
)

// A search for a suggestion reads every name, so only the first problems get one.
const maxSuggestions = 100

// Suggest returns "; did you mean X?" for the candidate nearest to a misspelt
// name, or nothing if none is near.
func (r *Report) Suggest(name string, candidates iter.Seq[string]) string {
	r.suggestions++
	if r.suggestions > maxSuggestions {
		return ""
	}
	best := nearest(name, candidates)
	if best == "" {
		return ""
	}
	return "; did you mean " + best + "?"
}

// nearest returns the candidate that name is most likely a misspelling of, if any.
// Scoped names are compared by their last parts.
func nearest(name string, candidates iter.Seq[string]) string {
	const longest = 100
	if len(name) > longest {
		return ""
	}
	lower := strings.ToLower(xtypes.LocalName(name))
	best, bound := "", min(len(lower)/3, 3)
	for candidate := range candidates {
		last := xtypes.LocalName(candidate)
		if candidate == name || max(len(last)-len(lower), len(lower)-len(last)) > bound {
			continue
		}
		d := distance(lower, strings.ToLower(last))
		if d < bound || d == bound && (best == "" || candidate < best) {
			best, bound = candidate, d
		}
	}
	return best
}

// distance counts the insertions, deletions, changes and swaps that turn a into b.
func distance(a, b string) int {
	older, above, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		older, above, row = above, row, older
		row[0] = i + 1
		for j := range len(b) {
			row[j+1] = 1 + min(above[j], above[j+1], row[j])
			if a[i] == b[j] {
				row[j+1] = above[j]
			} else if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
