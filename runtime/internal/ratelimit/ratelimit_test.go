package ratelimit

import (
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
)

func TestBucketGivesItsBurstAndThenItsRate(t *testing.T) {
	var b Bucket
	rate, now := Rate{PerSecond: 4, Burst: 20}, clock.Time(time.Hour)
	expect := func(when string, want int) {
		got := 0
		for got < 100 && b.Take(rate, 1, now) {
			got++
		}
		if got != want {
			t.Errorf("%s it gave %d, want %d", when, got, want)
		}
	}
	expect("at first", 20)
	now = now.Add(2 * time.Second)
	expect("two seconds later", 8)
	b.Refund(rate, 3)
	expect("after a refund", 3)
	now = now.Add(time.Hour)
	expect("after a long rest", 20)
}
