package rtps

import (
	"slices"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// announcement is how far a writer had got at one of its heartbeats.
type announcement struct {
	count    wire.Count
	last     wire.SequenceNumber // the last change that it has sent whole
	underway position            // how far it has got with a fragmented one
	at       clock.Time
}

// reorderingWindow is how long a reader waits before it takes what a heartbeat announces for
// lost, as in RACK (RFC 8985). It is zero until one heartbeat overtakes another.
type reorderingWindow struct {
	length      time.Duration
	overtakenAt clock.Time
	settled     announcement   // what is missing from this may be asked for
	pending     []announcement // oldest first
}

// add takes a heartbeat that is newer than all before it.
func (w *reorderingWindow) add(a announcement) {
	if w.length == 0 {
		w.settled = a
		return
	}
	w.length -= w.length / reorderingDecay
	if a.at.Sub(w.overtakenAt) > reorderingMemory {
		w.length, w.settled, w.pending = 0, a, nil
		return
	}
	w.pending = append(w.pending[:min(len(w.pending), maxPendingHeartbeats-1)], a)
}

// widen takes a heartbeat that a later one has overtaken. The window at most doubles, so that
// one stray datagram costs little.
func (w *reorderingWindow) widen(count wire.Count, now clock.Time) {
	overtaker := w.settled
	for _, a := range w.pending {
		if !overtaker.count.After(count) {
			overtaker = a
		}
	}
	late := now.Sub(overtaker.at)
	w.length = max(w.length, min(late+late/4, 2*w.length+reorderingStep, maxReorderingWindow))
	w.overtakenAt = now
}

// due is when the next heartbeat settles.
func (w *reorderingWindow) due() clock.Time {
	if len(w.pending) == 0 {
		return clock.Never
	}
	return w.pending[0].at.Add(w.length)
}

// settle reports whether the window of any heartbeat has just passed.
func (w *reorderingWindow) settle(now clock.Time) (passed bool) {
	for now >= w.due() {
		w.settled, passed = w.pending[0], true
		w.pending = slices.Delete(w.pending, 0, 1)
	}
	return passed
}
