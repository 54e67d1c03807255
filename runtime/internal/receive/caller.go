package receive

import (
	"sync/atomic"

	"github.com/zdds-go/zdds/runtime/internal/clock"
)

// callers is the state of polling by goroutines other than the Loop's.
type callers struct {
	active       atomic.Bool  // the source is left to them
	waiting      atomic.Bool  // one is in PollUntil
	holdOffUntil atomic.Int64 // a clock.Time
	idle         *clock.Timer // fires once they have stopped
	stopped      chan struct{}
}

// Poll takes in one batch on the caller's goroutine, which holds no lock. It reports whether the
// caller may poll again: not while tasks are arriving, nor ahead of a goroutine that it has woken.
func (l *Loop) Poll(now clock.Time) bool {
	c := &l.callers
	if !l.pollable || int64(now) < c.holdOffUntil.Load() {
		return false
	}
	if !c.active.Load() {
		c.active.Store(true)
	}
	c.idle.FireNear(now.Add(callerGrace), callerGrace/2)
	if !l.mu.TryLock() {
		return true
	}
	defer l.mu.Unlock()
	return !l.pollAsCaller() || !l.batch.woke
}

// PollUntil calls Poll and then done, until done reports true or busy says that sleeping is better.
// awaited says that the wait is for an answer.
func (l *Loop) PollUntil(busy *BusyPoll, awaited bool, now clock.Time, done func(clock.Time) bool) {
	// One caller at a time leaves the other processors to those whom it wakes.
	if !l.pollable || !l.callers.waiting.CompareAndSwap(false, true) {
		return
	}
	defer l.callers.waiting.Store(false)
	began := now
	for more := busy.start(l, awaited, now); more; {
		more = l.Poll(now)
		if done(now) {
			busy.stop(true)
			busy.Waited(began, now)
			return
		}
		last := now
		now = l.group.clock.Now()
		more = more && busy.again(l, last, now)
	}
	busy.stop(false)
	l.handBack()
}

// pollAsCaller is poll, after which each task gets a goroutine of its own. The lock is held.
func (l *Loop) pollAsCaller() bool {
	found := l.poll()
	for t := l.nextTask(); t != nil; t = l.nextTask() {
		l.group.Go(t)
		l.callers.holdOffUntil.Store(int64(l.group.clock.Now().Add(callerHoldOff)))
		l.handBack()
	}
	return found
}

// handBack gives the source back to the Loop's goroutine.
func (l *Loop) handBack() {
	c := &l.callers
	if c.active.Load() && c.active.Swap(false) {
		select {
		case c.stopped <- struct{}{}:
		default:
		}
	}
}

// waitForCallers sleeps for as long as callers keep polling, since waiting on the source would
// wake this goroutine for each of their datagrams. It reports whether they have handed it back.
func (l *Loop) waitForCallers() bool {
	if !l.callers.active.Load() {
		return false
	}
	select {
	case <-l.callers.stopped:
		return true
	case <-l.group.closing:
		return false
	}
}
