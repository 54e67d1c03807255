package receive

import (
	"time"

	"github.com/zdds-go/zdds/runtime/internal/backoff"
	"github.com/zdds-go/zdds/runtime/internal/clock"
)

// BusyPoll decides whether one waiter polls or sleeps. Polling pays only if the last wait was
// short, and it is given up for longer and longer when it finds nothing. The zero value sleeps.
type BusyPoll struct {
	shortWaits bool
	limit      time.Duration
	yieldGap   time.Duration // zero if the last yield ran another process
	failures   uint8
	skip       uint16 // waits that are yet to go without polling

	until, yieldAt clock.Time // of the present period of polling; zero if there is none
}

var yieldGaps = backoff.Exponential{First: minYieldGap, Max: maxYieldGap}

// Waited notes how long a wait took.
func (b *BusyPoll) Waited(d time.Duration) { b.shortWaits = d < max(b.limit, pollTime)+wakeTime }

// start begins a wait, after some bytes were received, and reports whether to poll in it.
func (b *BusyPoll) start(bytes int, now clock.Time) bool {
	b.limit = min(pollTime+time.Duration(bytes/pollBytesPerMicrosecond)*time.Microsecond, maxPollTime)
	switch {
	case !b.shortWaits:
	case b.skip > 0:
		b.skip--
	default:
		b.until, b.yieldAt = now.Add(b.limit), now.Add(b.yieldGap)
	}
	return b.until != 0
}

// again reports whether to poll once more, after a poll that began at last has found nothing.
func (b *BusyPoll) again(l *Loop, last, now clock.Time) bool {
	switch {
	case b.until == 0:
	case now >= b.until:
		b.fail(timeoutPenalty)
	case now >= b.yieldAt || now == last: // a clock that stands still would never end the wait
		b.yield(l, now)
	}
	return b.until != 0
}

func (b *BusyPoll) yield(l *Loop, now clock.Time) {
	l.source.Yield()
	back := l.group.clock.Now()
	b.yieldGap = yieldGaps.Next(b.yieldGap)
	if back.Sub(now) > minYieldGap {
		b.yieldGap = 0
	}
	b.yieldAt = back.Add(max(b.yieldGap, minYieldGap))
	if back.Sub(now) > contendedYield {
		b.fail(contentionPenalty)
	}
}

func (b *BusyPoll) fail(penalty uint8) {
	b.failures = min(b.failures+penalty, 7+2*penalty)
	b.until, b.skip = 0, uint16(uint32(1)<<b.failures>>4)
}

// stop ends a period of polling, which found what it waited for or was called off.
func (b *BusyPoll) stop(found bool) {
	if found && b.until != 0 && b.failures > 0 {
		b.failures--
	}
	b.until = 0
}
