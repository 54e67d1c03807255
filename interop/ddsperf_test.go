//go:build interop

package interop

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/zdds-go/zdds/interop/harness"
)

// These run at full rate, and so not in parallel with others.

var (
	ddsperfData = harness.Options{Topic: "DDSPerfRDataKS"}
	// ddsperfGoal is how many samples of each size must cross, at the least.
	ddsperfGoal = map[int]int{64: 100000, 1 << 20: 100}
)

func TestFromDdsperf(t *testing.T) {
	for size, goal := range ddsperfGoal {
		t.Run(fmt.Sprint(size), func(t *testing.T) {
			host := harness.Loopback(t, harness.Link{})
			sink := host.Launch(harness.ZDDS, harness.BenchProgram, "sink", ddsperfData, fmt.Sprint("size=", size), fmt.Sprint("count=", goal), "unmarked=1")
			host.Start(nil, "ddsperf", "pub", "size", fmt.Sprint(size))
			sink.Await("arrived")
			sink.Send("mark")
			if mark := sink.Await("mark"); !mark.Is("gaps=0") {
				t.Errorf("samples were lost: %s", mark)
			}
		})
	}
}

func TestToDdsperf(t *testing.T) {
	totals := regexp.MustCompile(`size \d+ total \d+ lost \d+`)
	for size, goal := range ddsperfGoal {
		t.Run(fmt.Sprint(size), func(t *testing.T) {
			host := harness.Loopback(t, harness.Link{})
			flood := host.Launch(harness.ZDDS, harness.BenchProgram, "flood", ddsperfData, fmt.Sprint("size=", size))
			sub := host.Start(nil, "ddsperf", "-D", fmt.Sprint(harness.Patience.Seconds()), "sub")
			flood.Await("matched")
			flood.Send("start")
			for total := 0; total < goal; {
				line := sub.Await("size total lost")
				var gotSize, lost int
				_, err := fmt.Sscanf(totals.FindString(string(line)), "size %d total %d lost %d", &gotSize, &total, &lost)
				if err != nil || gotSize != size || lost != 0 {
					t.Fatalf("ddsperf printed %q", line)
				}
			}
		})
	}
}
