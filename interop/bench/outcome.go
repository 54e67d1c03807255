//go:build interop

package main

import (
	"cmp"
	"fmt"
	"slices"
)

// entry is a contender's runs of one row.
type entry struct {
	contender
	runs []figures
}

// values returns the metric for each run that finished, in ascending order.
func (e entry) values(m metric) []float64 {
	var values []float64
	for _, f := range e.runs {
		if !f.failed {
			values = append(values, m.of(f))
		}
	}
	slices.Sort(values)
	return values
}

func (e entry) median(m metric) float64 {
	v := e.values(m)
	return (v[(len(v)-1)/2] + v[len(v)/2]) / 2
}

func (e entry) stalls() int { return len(e.runs) - len(e.values(rate)) }
func (e entry) lost() bool {
	return slices.ContainsFunc(e.runs, func(f figures) bool { return f.lost })
}

// counts tells whether the entry can be the one to beat.
func (e entry) counts() bool { return e.stalls() < len(e.runs) && !e.lost() }

func (e entry) cell(m metric) string {
	v := e.values(m)
	if len(v) == 0 {
		return "stalled"
	}
	text := short(e.median(m))
	if len(v) > 1 {
		text += fmt.Sprintf(" (%s–%s)", short(v[0]), short(v[len(v)-1]))
	}
	if e.stalls() > 0 {
		text += fmt.Sprintf(", %d stalled", e.stalls())
	}
	if e.lost() {
		text += ", lost samples"
	}
	return text
}

// outcome is a row's results.
type outcome struct {
	row
	entries []entry
}

// best returns, of the entries that keep accepts, the best by the metric; one that lost samples comes last.
func (o outcome) best(m metric, keep func(entry) bool) (entry, bool) {
	entries := slices.DeleteFunc(slices.Clone(o.entries), func(e entry) bool { return !keep(e) })
	if len(entries) == 0 {
		return entry{}, false
	}
	score := func(e entry) float64 {
		if !e.counts() {
			return -1
		}
		return m.advantage(e.median(m), 1)
	}
	return slices.MaxFunc(entries, func(a, b entry) int { return cmp.Compare(score(a), score(b)) }), true
}

func (o outcome) in(c column) (entry, bool) {
	return o.best(o.metrics[0], func(e entry) bool { return e.column == c })
}

// ratio compares zdds with the lossless peer that is best by this very metric.
func (o outcome) ratio(m metric) (float64, bool) {
	us, ran := o.in(ours)
	rival, found := o.best(m, func(e entry) bool {
		return e.column != ours && (m.rivals == nil || slices.Contains(m.rivals, e.column))
	})
	if !ran || !found || !us.counts() || !rival.counts() {
		return 0, false
	}
	return m.advantage(us.median(m), rival.median(m)), true
}

func (o outcome) oursFailed() bool {
	us, ran := o.in(ours)
	return ran && (us.stalls() > 0 || us.lost())
}
