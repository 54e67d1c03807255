// Package pace spaces events in time.
package pace

import (
	"context"
	"time"
)

// A Pacer keeps to a schedule, so that late wake-ups do not add up to a lower rate.
type Pacer struct {
	// Slack is how much of a delay is made up by hurrying. Any more is written off,
	// so that a stall is not followed by a burst.
	Slack time.Duration
	due   time.Time
}

// Wait returns gap after the previous call was due. The first call returns at once.
func (p *Pacer) Wait(ctx context.Context, gap time.Duration) error {
	if gap <= 0 && !p.due.IsZero() {
		return ctx.Err()
	}
	now := time.Now()
	p.due = p.due.Add(gap)
	if now.Sub(p.due) > p.Slack {
		p.due = now
	}
	return Sleep(ctx, p.due.Sub(now))
}

// Sleep waits for d or until ctx ends, and returns ctx.Err().
func Sleep(ctx context.Context, d time.Duration) error {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// Gap returns the time between events that come rate times a second. It is zero if there is no rate.
func Gap(rate float64) time.Duration {
	if rate == 0 {
		return 0
	}
	return time.Duration(float64(time.Second) / rate)
}
