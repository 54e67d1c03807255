//go:build interop

package main

import (
	"strings"
	"testing"
	"time"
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
		"9.00M (9.00M–9.00M), lost samples | **1.50×** |  | 2×, missed |\n"
	if got := renderTables([]outcome{o}, true); !strings.HasSuffix(got, want) {
		t.Errorf("got\n%swant it to end with\n%s", got, want)
	}
}

func TestOnlyRunsUnderOnePlacementAreCompared(t *testing.T) {
	near, far, moved := placement{110, 140}, placement{470, 480}, placement{120, 470}
	o := outcome{row: row{metrics: []metric{rate}}, entries: []entry{
		{zdds, []figures{{rate: 6, placement: far}, {rate: 19, placement: near}, {rate: 7, placement: moved}, {failed: true, placement: far}}},
		{cyclone, []figures{{rate: 11, placement: near}, {rate: 10, placement: near}, {rate: 12, placement: near}}},
	}}
	o.keepComparable()
	if ratio, _ := o.ratio(rate); ratio != 19.0/11 || o.usualTrip() > 140*time.Nanosecond {
		t.Errorf("the ratio is %g, at %v between cores", ratio, o.usualTrip())
	}
	if !o.oursFailed() {
		t.Error("a failed run was left out")
	}
}
