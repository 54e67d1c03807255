package engine

import (
	"context"

	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/qos"
)

// makeRoom is fits, after giving up as much as it takes of what only watchers still need.
func (w *Writer) makeRoom(o *Outgoing, size int) (*history.Written, history.Refusal, error) {
	for {
		i, refusal, err := w.fits(o, size)
		if refusal == history.TooManyBytes && w.sparesWatchers(size) {
			return i, history.Admitted, err
		}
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

// sparesWatchers reports whether a large sample may pass the default limit of bytes, because what is over
// it is kept for watchers alone. That limit holds one camera frame, so a moment's delay would cost them the next.
func (w *Writer) sparesWatchers(size int) bool {
	held, _ := w.history.Held()
	if w.config.QoS.Limits.Bytes != 0 || size < watcherLargeSample || held.Bytes+size > watcherBytes {
		return false
	}
	acked, unacked := w.machine.Acked(), 0
	if w.machine.Needed(acked) == acked {
		return false
	}
	for c := w.history.From(acked); c != nil; c = w.history.From(c.Seq + 1) {
		unacked += len(c.Payload.Contents())
	}
	return unacked == 0 || unacked+size <= qos.DefaultWriterBytes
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
