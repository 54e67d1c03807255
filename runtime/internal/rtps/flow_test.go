package rtps

import (
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
)

func TestOnlyAHeartbeatThatFollowedDataGrowsTheWindow(t *testing.T) {
	const rtt = 20 * time.Millisecond
	for _, repeated := range []bool{false, true} {
		var f flow
		f.bound(1500, 4<<20)
		before, now := f.window, clock.Time(time.Hour)
		f.sent += int64(f.window)
		f.probe(1, 100, now)
		if repeated {
			now = now.Add(3 * rtt)
			f.probe(2, 100, now)
		}
		f.answered(f.probes[len(f.probes)-1].count, now.Add(rtt))
		if grew := f.window > before; grew == repeated || f.room() != f.window {
			t.Errorf("with a repeat %v, the window went from %d to %d, and has room for %d", repeated, before, f.window, f.room())
		}
	}
}
