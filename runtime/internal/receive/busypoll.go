package receive

import (
	"runtime"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/backoff"
	"github.com/zdds-go/zdds/runtime/internal/clock"
)

// Polling says when a goroutine that waits for a datagram polls for it, and does not sleep.
type Polling uint8

// The ways to poll.
const (
	PollWherePays Polling = iota
	PollAlways            // for flowingTime after each datagram
	PollNever
)

// BusyPoll decides whether one waiter polls or sleeps. Polling pays while an answer is awaited, or
// while a stream leaves gaps that are shorter than its work, and only if the last wait was that
// short. It is given up for longer and longer when it finds nothing. The zero value sleeps.
type BusyPoll struct {
	lastWait time.Duration
	busyFrom clock.Time    // the end of the last wait, or zero
	requests uint32        // the Group's count at the start of that
	calls    uint32        // the same for calls
	yieldGap time.Duration // zero if the last yield ran another process
	failures uint8
	skip     uint16 // waits that are yet to go without polling

	until, yieldAt clock.Time // of the present period of polling; zero if there is none
}

var yieldGaps = backoff.Exponential{First: minYieldGap, Max: maxYieldGap}

// Waited notes when a wait began and ended.
func (b *BusyPoll) Waited(began, ended clock.Time) { b.lastWait, b.busyFrom = ended.Sub(began), ended }

// start begins a wait, and reports whether to poll in it. It is for an answer if awaited is set,
// or if the participant has sent a sample since the last wait began.
func (b *BusyPoll) start(l *Loop, awaited bool, now clock.Time) bool {
	requests := l.group.requests.Load()
	awaited, b.requests = awaited || requests != b.requests, requests
	limit := pollTime
	if calls := l.group.calls.Load(); calls != b.calls {
		limit, b.calls = callPollTime, calls
	}
	short := limit + wakeTime
	if !awaited {
		allowance := time.Duration(l.recentBytes.Load()/pollBytesPerMicrosecond) * time.Microsecond
		limit = min(limit+allowance, maxPollTime, now.Sub(b.busyFrom))
		short = limit
	}
	switch {
	case l.group.polling == PollAlways:
		b.until, b.yieldAt = now.Add(flowingTime), now.Add(b.yieldGap)
	case b.busyFrom == 0 || b.lastWait >= short:
	case b.skip > 0:
		b.skip--
	default:
		b.until, b.yieldAt = now.Add(limit), now.Add(b.yieldGap)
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
	if l.group.polling == PollAlways {
		runtime.Gosched() // or the program's goroutines could wait for this one to be preempted
	}
	l.source.Yield()
	back := l.group.clock.Now()
	b.yieldGap = yieldGaps.Next(b.yieldGap)
	if back.Sub(now) > minYieldGap {
		b.yieldGap = 0
	}
	b.yieldAt = back.Add(max(b.yieldGap, minYieldGap))
	if back.Sub(now) > contendedYield && l.group.polling != PollAlways {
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
