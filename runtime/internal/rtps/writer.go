package rtps

import (
	"iter"
	"slices"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/ratelimit"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// WriterConfig is what is fixed about a Writer.
type WriterConfig struct {
	ID wire.EntityID
	// AskEvery is the most changes to send without asking for an acknowledgement.
	AskEvery int
	// KeepsLast says that the log replaces changes, so no reader should wait for another.
	KeepsLast bool
	// Directed gives each reader datagrams of its own.
	Directed bool
	// Challenges sets the log's first numbers aside, so that new readers can be challenged at once.
	Challenges bool

	// Inactive is told of a reader that has passed its MaxSilence.
	Inactive func(reader wire.GUID)
	// Undelivered is told of changes that an absent reader has not acknowledged, or has missed.
	Undelivered func(reader wire.GUID, count int64)
	// Validated is told where an unvalidated reader has shown that it receives.
	Validated func(wire.GUIDPrefix, wire.Locator)
	// IsValidated reports whether a participant has shown that in some other way.
	IsValidated func(wire.GUIDPrefix, wire.Locator) bool
}

// Writer sends a log to its readers, and repairs what the reliable ones miss (8.4.7.4, 8.4.9).
type Writer struct {
	// Repairs counts the changes and runs of fragments that were sent again.
	Repairs uint64

	config  WriterConfig
	log     *history.Log
	readers []*readerProxy
	byGUID  map[wire.GUID]*readerProxy
	groups  groups
	absent  map[wire.GUID]absence
	ends    keptEnds

	watchers   watchers
	selections selections
	// forgotAbsence says that a reader which seems new may be one that was lost.
	forgotAbsence bool

	heartbeats wire.Count // one series for all readers, so that it survives a rematch
	urgent     bool
	due        clock.Time
	spans      ratelimit.Bucket
}

// NewWriter returns a writer that has no readers.
func NewWriter(config WriterConfig, log *history.Log) *Writer {
	if config.Challenges {
		log.Skip(challengeSpan)
	}
	return &Writer{config: config, log: log, byGUID: make(map[wire.GUID]*readerProxy), due: clock.Never}
}

// Match adds a reader, or changes the routes of one that is matched.
func (w *Writer) Match(remote RemoteReader) {
	r := w.byGUID[remote.GUID]
	if r == nil {
		r = w.addReader(remote)
	}
	w.setFilter(r, remote.Filter)
	r.revalidate(&remote)
	r.setRoutes(remote.Route, remote.Multicast)
	w.groups.stale, w.due = true, 0
}

func (w *Writer) addReader(remote RemoteReader) *readerProxy {
	end := w.log.Last() + 1
	r := &readerProxy{RemoteReader: remote, index: len(w.readers), acked: end}
	r.missed.from, r.matchedAfter = end, w.heartbeats
	r.startPace()
	if remote.Durable && remote.Reliable {
		r.acked = w.log.First()
	} else {
		w.groups.sharedFrom = end
	}
	if a, ok := w.absent[remote.GUID]; ok && a.incarnation == remote.Incarnation && remote.Reliable {
		r.selection = a.selection
		w.rejoin(r, a)
	} else if remote.Reliable && remote.Native && w.config.ID.IsUser() && !w.forgotAbsence {
		r.startsAt = r.acked
	}
	w.dropSelection(w.absent[remote.GUID].selection) // of an earlier run, if it is still there
	r.next.seq, r.heartbeat.askedSeq, r.heartbeat.due = r.acked, r.acked, r.answers()
	r.challenge.needed = remote.Unvalidated
	if remote.Unvalidated && w.config.Challenges {
		r.openChallenge(1)
	}
	w.readers = append(w.readers, r)
	w.byGUID[remote.GUID] = r
	if r.Watcher {
		w.watchers.readers = append(w.watchers.readers, r)
	}
	return r
}

// Unmatch removes a reader that parted on purpose, and returns how many changes it had not acknowledged.
func (w *Writer) Unmatch(guid wire.GUID) (unacknowledged int64) {
	if r := w.byGUID[guid]; r != nil && r.isAwaited() {
		unacknowledged = w.countFrom(r, r.acked)
	}
	w.remove(guid)
	w.dropSelection(w.absent[guid].selection)
	delete(w.absent, guid)
	return unacknowledged
}

// Lose removes a reader that may still be running, and reports what it has not acknowledged.
func (w *Writer) Lose(guid wire.GUID, now clock.Time) {
	if r := w.byGUID[guid]; r != nil && r.Reliable && !r.inactive {
		w.noteAbsence(r, now)
	}
	if s := w.absent[guid].selection; s != nil {
		s.keptTo = min(s.keptTo, now.Add(RecoveryTime))
	}
	w.remove(guid)
}

func (w *Writer) remove(guid wire.GUID) {
	r := w.byGUID[guid]
	if r == nil {
		return
	}
	r.unpin()
	if r.selection != w.absent[guid].selection {
		w.dropSelection(r.selection)
	}
	delete(w.byGUID, guid)
	last := len(w.readers) - 1
	w.readers[last].index = r.index
	w.readers[r.index], w.readers[last] = w.readers[last], nil
	w.readers = w.readers[:last]
	w.groups.stale, w.due = true, 0
	if r.Watcher {
		w.watchers.readers = slices.DeleteFunc(w.watchers.readers, func(other *readerProxy) bool { return other == r })
	}
}

// Close lets go of the payloads that are kept for readers.
func (w *Writer) Close() {
	for _, r := range w.readers {
		r.unpin()
	}
}

// isAwaited reports whether the writer keeps changes until the reader acknowledges them.
func (r *readerProxy) isAwaited() bool { return r.Reliable && !r.inactive && !r.Watcher }

// Progress says how far a reader has got.
type Progress struct {
	RemoteReader
	Confirmed bool                // it knows the writer, as far as can be told
	Awaited   bool                // changes are kept until it acknowledges them
	Acked     wire.SequenceNumber // it is done with every change before this
}

func (r *readerProxy) progress() Progress {
	if r.Reliable {
		return Progress{r.RemoteReader, r.confirmed, r.isAwaited(), r.acked}
	}
	return Progress{r.RemoteReader, r.confirmed || !r.Native, false, r.next.seq}
}

// Readers yields the progress of each reader.
func (w *Writer) Readers() iter.Seq[Progress] {
	return func(yield func(Progress) bool) {
		for _, r := range w.readers {
			if !yield(r.progress()) {
				return
			}
		}
	}
}

// Confirmed returns how many readers know the writer, as far as can be told.
func (w *Writer) Confirmed() (count int) {
	for _, r := range w.readers {
		if (r.confirmed || !r.answers()) && !r.Uncounted {
			count++
		}
	}
	return count
}

// ReaderCount returns how many readers are matched.
func (w *Writer) ReaderCount() int { return len(w.readers) }

// Has reports whether a reader is matched.
func (w *Writer) Has(reader wire.GUID) bool { return w.byGUID[reader] != nil }

// Unacknowledged returns how many changes a reader that is waited for has yet to acknowledge,
// less those that an outage has reported.
func (w *Writer) Unacknowledged(reader wire.GUID) int64 {
	if r := w.byGUID[reader]; r != nil && r.isAwaited() {
		return w.countUnreported(r)
	}
	return 0
}

// Acked returns the first change that some reader other than a watcher still needs.
func (w *Writer) Acked() wire.SequenceNumber {
	acked := w.log.Last() + 1
	for _, r := range w.readers {
		if r.Watcher {
			continue
		}
		if !r.Reliable {
			acked = min(acked, r.next.seq)
		} else if !r.inactive {
			acked = min(acked, r.acked)
		}
	}
	return acked
}

// Delivered reports whether a change is for one reader, and that has acknowledged it.
func (w *Writer) Delivered(c *history.Change) bool {
	if !c.Directed() || len(c.Extras.For) != 1 {
		return false
	}
	r := w.byGUID[c.Extras.For[0]]
	return r != nil && r.Reliable && !r.inactive && r.acked > c.Seq
}

// SetUrgent says whether someone is waiting for acknowledgements. While one is, the writer
// asks for them at once.
func (w *Writer) SetUrgent(urgent bool, now clock.Time) {
	w.urgent = urgent
	for _, r := range w.readers {
		if urgent && r.outstanding() {
			r.heartbeat.due = r.heartbeat.due || r.heartbeat.askedSeq != r.next.seq
			r.hurry(true, now)
		}
	}
}

// Due returns when Transmit next has work, unless something is written or arrives first.
func (w *Writer) Due() clock.Time { return w.due }

// Transmit sends the repairs, new changes and heartbeats that are due.
func (w *Writer) Transmit(out *Outbox, now clock.Time) {
	if len(w.selections.all) != 0 {
		w.updateSelections(now)
	}
	for _, r := range w.readers {
		r.discountPause(now)
		r.pace.waiting = false
		if len(r.repair.requests) != 0 {
			w.sendRepairs(out, r, now)
		}
	}
	if len(w.readers) > 1 && !w.config.Directed {
		w.pushToGroups(out, now)
	}
	w.due = clock.Never
	for i, r := range w.readers {
		if !r.group.served && r.next.seq <= w.log.Last() {
			w.push(out, w.readers[i:i+1], &r.Route, now)
		}
		r.group.served = false
		if !r.Reliable && w.config.KeepsLast {
			w.pinUnfinished(out, r)
		}
		if r.pace.waiting {
			w.due = min(w.due, r.pace.due())
		}
		if r.outstanding() && now >= r.heartbeat.repeatAt {
			r.heartbeat.unanswered++
			r.heartbeat.due = true
			w.checkSilence(r, now)
		}
		if r.heartbeat.due {
			out.address(r.heartbeatRoute(now), r.GUID.Prefix)
			w.sendHeartbeat(out, r, true, now)
		}
		if r.outstanding() {
			w.due = min(w.due, r.heartbeat.repeatAt)
		} else {
			r.silentSince = 0
		}
	}
	out.Flush()
}

func (w *Writer) endpoints(r *readerProxy) wire.Endpoints {
	return wire.Endpoints{Reader: r.GUID.Entity, Writer: w.config.ID}
}
