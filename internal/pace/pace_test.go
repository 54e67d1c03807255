package pace

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"
)

func TestSmallDelaysAreMadeUpAndStallsAreNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, start := Pacer{Slack: 5 * time.Millisecond}, time.Now()
		var times []time.Duration
		for _, work := range []time.Duration{0, 13, 0, 500, 0} {
			time.Sleep(work * time.Millisecond)
			if err := p.Wait(t.Context(), 10*time.Millisecond); err != nil {
				t.Fatal(err)
			}
			times = append(times, time.Since(start))
		}
		if got := fmt.Sprint(times); got != "[0s 13ms 20ms 520ms 530ms]" {
			t.Errorf("got %s", got)
		}
	})
}
