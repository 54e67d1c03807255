package engine

import (
	"context"

	"github.com/zdds-go/zdds/runtime/internal/history"
)

// makeRoom is fits, after giving up as much as it takes of what only watchers still need.
func (w *Writer) makeRoom(o *Outgoing, size int) (*history.Written, history.Refusal, error) {
	for {
		i, refusal, err := w.fits(o, size)
		if refusal == history.Admitted || !w.machine.OvertakeWatchers() {
			return i, refusal, err
		}
		now := w.engine.Now()
		if w.batch.bytes != 0 {
			w.transmit(now) // they have yet to be sent it
		}
		w.noteAcked(now)
	}
}

// lingerForWatchers lets watchers have the last changes, for as long as they make progress.
func (w *Writer) lingerForWatchers(ctx context.Context) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for a := &w.acks; a.needed < a.acked && a.needed > a.lingeredAt; {
		a.lingeredAt = a.needed
		step, cancel := context.WithTimeout(ctx, watcherLinger)
		_ = w.untilAcked(step, func() bool { return a.needed > a.lingeredAt }) // what watchers miss is no error
		cancel()
	}
}
