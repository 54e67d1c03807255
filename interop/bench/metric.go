//go:build interop

package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"
)

// figures are the results of one run.
type figures struct {
	failed       bool
	lost         bool
	rate         float64 // samples a second
	delivered    float64 // samples
	p50, p99     time.Duration
	largeP99     time.Duration // of the large topics, where a load has both kinds
	cpuPerSample float64       // seconds, over all processes
	elapsed      time.Duration
	coreShare    float64
	residentMiB  float64
	placement    placement
}

// metric is one of the figures, with our goal for it.
type metric struct {
	name      string
	of        func(figures) float64
	moreWins  bool
	ratioGoal float64
	limit     float64
	rivals    []column // nil means all
}

var (
	median       = metric{name: "p50 µs", of: func(f figures) float64 { return f.p50.Seconds() * 1e6 }}
	tail         = metric{name: "p99 µs", of: func(f figures) float64 { return f.p99.Seconds() * 1e6 }}
	largeTail    = metric{name: "p99 µs of large topics", of: func(f figures) float64 { return f.largeP99.Seconds() * 1e6 }}
	rate         = metric{name: "samples/s", of: func(f figures) float64 { return f.rate }, moreWins: true}
	delivered    = metric{name: "delivered", of: func(f figures) float64 { return f.delivered }, moreWins: true}
	cpuPerSample = metric{name: "CPU µs", of: func(f figures) float64 { return f.cpuPerSample * 1e6 }}
	elapsed      = metric{name: "ms", of: func(f figures) float64 { return f.elapsed.Seconds() * 1e3 }}
	coreShare    = metric{name: "% of a core", of: func(f figures) float64 { return f.coreShare * 100 }}
	memory       = metric{name: "MiB resident", of: func(f figures) float64 { return f.residentMiB }}
)

func (m metric) aim(ratio float64) metric {
	m.ratioGoal = ratio
	return m
}

// against compares zdds with only some of the contenders, whom it names.
func (m metric) against(name string, rivals ...column) metric {
	m.name, m.rivals = m.name+", against "+name, rivals
	return m
}

func (m metric) under(limit float64) metric {
	m.limit = limit
	return m
}

// advantage is how many times better a is than b.
func (m metric) advantage(a, b float64) float64 {
	if m.moreWins {
		return a / b
	}
	return b / a
}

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

// short gives three significant digits.
func short(x float64) string {
	switch {
	case x >= 999500:
		return short(x/1e6) + "M"
	case x >= 9995:
		return short(x/1e3) + "k"
	case x <= 0:
		return "0"
	}
	return fmt.Sprintf("%.*f", max(0, 2-int(math.Floor(math.Log10(x)))), x)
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
