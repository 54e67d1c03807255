//go:build interop

package main

import (
	"fmt"
	"math"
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
