//go:build interop

package main

import (
	"strings"
	"testing"
)

func rates(c contender, lost bool, values ...float64) entry {
	e := entry{contender: c}
	for _, v := range values {
		e.runs = append(e.runs, figures{rate: v, lost: lost, failed: v == 0})
	}
	return e
}

func TestRatioIsToTheBestLosslessPeer(t *testing.T) {
	o := outcome{row{title: "Load", metrics: []metric{rate.aim(2)}, noCPU: true}, []entry{
		rates(zdds, false, 3e6, 1e6, 1.5e6),
		rates(cyclone, false, 0, 0, 0),
		rates(cycloneBatch, false, 4e5, 5e5, 6e5),
		rates(cycloneBig, false, 9e5, 0, 11e5),
		rates(fast, true, 9e6, 9e6, 9e6),
	}}
	const want = "| Load, samples/s | 1.50M (1.00M–3.00M) | stalled | 1.00M (900k–1.10M), 1 stalled | " +
		"9.00M (9.00M–9.00M), lost samples | **1.50×** | 2×, missed |\n"
	if got := renderTables([]outcome{o}); !strings.HasSuffix(got, want) {
		t.Errorf("got\n%swant it to end with\n%s", got, want)
	}
}
