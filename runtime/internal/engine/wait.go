package engine

import (
	"context"
	"time"
)

// WaitMatched waits until n readers are known to have matched the writer.
func (w *Writer) WaitMatched(ctx context.Context, n int) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.until(ctx, func() bool {
		confirmed := 0
		for r := range w.machine.Readers() {
			if r.Confirmed {
				confirmed++
			}
		}
		return confirmed >= n
	}, nil)
}

// Acked reports whether every reader has all that has been written.
func (w *Writer) Acked() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.machine.Acked() > w.history.Last()
}

// WaitAcked waits until every reader has all that was written before the call.
func (w *Writer) WaitAcked(ctx context.Context) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	last := w.history.Last()
	return w.untilAcked(ctx, func() bool { return w.machine.Acked() > last })
}

// untilAcked asks for acknowledgements at once, and waits for a condition that they bring about.
func (w *Writer) untilAcked(ctx context.Context, done func() bool) error {
	now := w.engine.Now()
	w.eager++
	w.machine.SetEager(true, now)
	w.transmit(now)
	defer func() { // done may call a codec that panics
		if w.eager--; w.eager == 0 {
			w.machine.SetEager(false, now)
		}
	}()
	return w.until(ctx, done, w.hurry)
}

// Seal refuses further writes, those that are waiting included.
func (w *Writer) Seal() { w.change(func() { w.sealed = true }) }

// Linger waits for acknowledgements until a deadline, and returns how many samples lack one.
func (w *Writer) Linger(deadline time.Time) (undelivered int) {
	ctx, cancel := context.WithDeadline(context.Background(), deadline)
	defer cancel()
	if w.WaitAcked(ctx) == nil {
		return 0
	}
	return w.Stats().Waiting
}
