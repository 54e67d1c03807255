package engine

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// dropReaderGone counts the samples that a reliable reader had not acknowledged when it went, or missed while it was away.
const dropReaderGone drops.Cause = "reader_left_unacknowledged"

// Undelivered counts, for each reader, the changes that it may never get.
// The zero GUID stands for the readers past maxReports.
type Undelivered map[wire.GUID]int64

// Readers returns the readers, in order.
func (u Undelivered) Readers() []wire.GUID { return slices.SortedFunc(maps.Keys(u), wire.GUID.Compare) }

// acknowledgements is the state of a writer's wait for its readers.
type acknowledgements struct {
	acked       wire.SequenceNumber // as last seen; a late joiner moves it back
	needed      wire.SequenceNumber // the same with watchers
	lingeredAt  wire.SequenceNumber // where they stood when Linger last waited for them
	callers     int                 // that wait for more
	stallsAt    clock.Time          // when the wait that has made no progress becomes a stall, or zero
	stalled     bool
	undelivered Undelivered // not yet taken
}

// WaitMatched waits until n readers are known to have matched the writer.
func (w *Writer) WaitMatched(ctx context.Context, n int) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.until(ctx, &w.waiters, func() bool { return w.machine.Confirmed() >= n }, nil)
}

// Acked reports whether every reader that is waited for has all that has been written.
func (w *Writer) Acked() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.machine.Acked() > w.history.Last()
}

// WaitAcked waits until every reader that is waited for has all that was written before the call.
func (w *Writer) WaitAcked(ctx context.Context) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	last := w.history.Last()
	return w.untilAcked(ctx, func() bool { return w.machine.Acked() > last })
}

// untilAcked asks for acknowledgements at once, and waits for a condition that they bring about.
func (w *Writer) untilAcked(ctx context.Context, done func() bool) error {
	now := w.engine.Now()
	w.acks.callers++
	w.machine.SetUrgent(true, now)
	w.transmit(now)
	defer func() { // done may call a codec that panics
		w.acks.callers--
		if w.acks.callers == 0 {
			w.machine.SetUrgent(false, now)
		}
	}()
	return w.until(ctx, &w.waiters, done, w.tickIfDue)
}

// noteAcked frees what every reader has, and times a wait in which they get no further.
func (w *Writer) noteAcked(now clock.Time) {
	a := &w.acks
	if acked := w.machine.Acked(); acked != a.acked {
		a.acked, a.stallsAt, a.stalled = acked, 0, false
		w.waiters.wakeAll()
	}
	if needed := w.stored.needed(w.machine.Needed(a.acked), now); needed != a.needed {
		a.needed = needed
		w.history.Release(needed, now)
		w.waiters.wakeAll()
	}
	if a.callers > 0 && a.stallsAt == 0 && a.acked <= w.history.Last() {
		a.stallsAt = now.Add(StallTime)
	}
}

func (a *acknowledgements) due() clock.Time {
	if a.stallsAt == 0 || a.stalled {
		return clock.Never
	}
	return a.stallsAt
}

func (w *Writer) checkStall(now clock.Time) {
	if now < w.acks.due() {
		return
	}
	w.acks.stalled = true
	for _, reader := range w.heldUpBy() {
		w.config.Monitor.HeldUp(reader)
	}
}

// HeldUpBy returns the readers that have kept a caller waiting for StallTime, and have acknowledged nothing since.
func (w *Writer) HeldUpBy() []wire.GUID {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.heldUpBy()
}

func (w *Writer) heldUpBy() (readers []wire.GUID) {
	for r := range w.machine.Readers() {
		if w.acks.stalled && r.Awaited && r.Acked == w.acks.acked {
			readers = append(readers, r.GUID)
		}
	}
	return readers
}

func (w *Writer) noteUndelivered(reader wire.GUID, count int64) {
	w.Drops.Add(dropReaderGone, int(min(count, 1<<30)))
	w.config.Monitor.Undelivered(reader, count)
	a := &w.acks
	if a.undelivered == nil {
		a.undelivered = make(Undelivered)
	}
	if len(a.undelivered) >= maxReports && a.undelivered[reader] == 0 {
		reader = wire.GUID{}
	}
	a.undelivered[reader] += count
}

// TakeUndelivered returns what readers that were lost or given up on have missed, each change once.
func (w *Writer) TakeUndelivered() Undelivered {
	w.mu.Lock()
	defer w.mu.Unlock()
	taken := w.acks.undelivered
	w.acks.undelivered = nil
	return taken
}

// StopWrites refuses further writes, those that are waiting included.
func (w *Writer) StopWrites() { w.change(func(clock.Time) { w.closing = true }) }

// Linger waits for acknowledgements until a deadline, and returns what still lacks one.
func (w *Writer) Linger(deadline time.Time) Undelivered {
	ctx, cancel := context.WithDeadline(context.Background(), deadline)
	defer cancel()
	if w.WaitAcked(ctx) == nil {
		w.lingerForWatchers(ctx)
		return nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	lacking := make(Undelivered)
	for r := range w.machine.Readers() {
		if count := w.machine.Unacknowledged(r.GUID); count > 0 {
			lacking[r.GUID] = count
		}
	}
	return lacking
}
