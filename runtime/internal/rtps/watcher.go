package rtps

import "github.com/zdds-go/zdds/runtime/internal/wire"

// A watcher is served like any reader while the log has room. But nobody waits for it, nothing that
// it misses is reported, and it shares no datagram, so that its window never narrows another's.

// watchers are the readers that only look on.
type watchers struct {
	readers []*readerProxy
	// overtaken is the first change that is kept for them.
	overtaken wire.SequenceNumber
}

// Needed returns the first change that is to be kept, given what Acked returns.
func (w *Writer) Needed(acked wire.SequenceNumber) wire.SequenceNumber {
	for _, r := range w.watchers.readers {
		if !r.inactive {
			acked = min(acked, max(r.progress().Acked, w.watchers.overtaken))
		}
	}
	return acked
}

// OvertakeWatchers gives up the oldest change that is kept for watchers alone, and reports whether there was one.
func (w *Writer) OvertakeWatchers() bool {
	if len(w.watchers.readers) == 0 {
		return false
	}
	acked := w.Acked()
	c := w.log.From(w.Needed(acked))
	if c == nil || c.Seq >= acked {
		return false
	}
	w.watchers.overtaken = c.Seq + 1
	return true
}

// lostUntil returns the number before which a change that a reader cannot be sent is a loss to it.
func (w *Writer) lostUntil(r *readerProxy) wire.SequenceNumber {
	if r.Watcher {
		return max(r.missed.until, w.watchers.overtaken)
	}
	return r.missed.until
}
