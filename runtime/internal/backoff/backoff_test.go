package backoff

import (
	"testing"
	"time"
)

func TestDelayDoublesUpToTheMaximum(t *testing.T) {
	e := Exponential{First: 3 * time.Second, Max: 20 * time.Second}
	var last time.Duration
	for attempts, want := range []time.Duration{3, 6, 12, 20, 20} {
		last = e.Next(last)
		if got := e.Delay(uint(attempts)); got != want*time.Second || last != got {
			t.Errorf("after %d attempts Delay is %v and Next is %v, want %v", attempts, got, last, want*time.Second)
		}
	}
	if got := e.Delay(1000); got != e.Max {
		t.Errorf("after very many attempts the delay is %v", got)
	}
}
