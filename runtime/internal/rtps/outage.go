package rtps

import (
	"cmp"
	"slices"

	"github.com/zdds-go/zdds/runtime/internal/buffer"
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// A writer stops waiting for a reliable reader that is lost, or stays silent for MaxSilence, and
// reports what that reader had not acknowledged. If the reader returns, the writer reports what
// it wrote in between. A volatile reader is sent none of those values, which are stale by then.
// A zdds reader is sent the disposes and unregistrations among them, and GAPs that are marked as
// lost for the rest, so that it can count its loss and tell which instances are still alive.

// presence is whether a reader is there.
type presence struct {
	confirmed         bool       // it has answered a heartbeat, so it knows the writer
	askedForHeartbeat bool       // which shows the same
	inactive          bool       // it has been silent for too long, and is not waited for
	silentSince       clock.Time // the first heartbeat that it has not answered
	// matchedAfter is the last heartbeat from before the match. An ACKNACK that answers no later one
	// is stale: the reader may have forgotten the writer since, and would never be sent what it acknowledges.
	matchedAfter wire.Count
	stale        bool // by the receipt ahead of it
	// missed spans its last outage, and has no end while it is inactive. With no outage,
	// it is empty and starts at the first change after the match.
	missed span
	// reportedUntil ends what an earlier outage has reported, though the reader may be sent it yet.
	reportedUntil wire.SequenceNumber
	// startsAt is where a new match starts, until the reader has acknowledged that.
	startsAt wire.SequenceNumber
}

// absence is what is remembered of a reader that is not waited for.
type absence struct {
	resumeAt      wire.SequenceNumber // the first number that it has not acknowledged
	owedFrom      wire.SequenceNumber // the first of those that was written for it
	reportedUntil wire.SequenceNumber
	incarnation   int64
	since         clock.Time
	selection     *selection
}

// discountPause keeps the time in which the writer did not run out of the reader's silence.
func (r *readerProxy) discountPause(now clock.Time) {
	if due := r.heartbeat.repeatAt; r.silentSince != 0 && due != 0 && now > due {
		r.silentSince += now - due
		r.heartbeat.repeatAt = now
	}
}

// lastCall returns when the heartbeat is due that a silent reader must answer, if that is yet to come.
func (r *readerProxy) lastCall(now clock.Time) clock.Time {
	if at := r.silentSince.Add(r.MaxSilence); r.silentSince != 0 && at > now {
		return at
	}
	return clock.Never
}

// checkSilence gives up on a reader that has not answered its last call, which came after any shorter outage.
func (w *Writer) checkSilence(r *readerProxy, now clock.Time) {
	if !r.Reliable || r.inactive || r.MaxSilence == 0 || r.silentSince == 0 || r.heartbeat.askedAt.Sub(r.silentSince) < r.MaxSilence {
		return
	}
	if !r.Watcher {
		w.config.Inactive(r.GUID)
	}
	w.noteAbsence(r, now)
	r.inactive, r.confirmed, r.askedForHeartbeat = true, false, false
	r.missed = span{w.absent[r.GUID].owedFrom, wire.MaxSequenceNumber}
	r.next, r.pendingGap = position{seq: r.acked}, 0
	r.flow.drained = r.flow.sent
	r.unpin()
}

// noteAbsence reports what a reader lacks, and starts to keep what it will need if it returns.
func (w *Writer) noteAbsence(r *readerProxy, now clock.Time) {
	w.report(r, w.countUnreported(r))
	if w.absent == nil {
		w.absent = make(map[wire.GUID]absence)
	}
	if len(w.absent) >= maxAbsentReaders {
		w.forgetOldestAbsence()
	}
	a := absence{r.acked, max(r.acked, r.missed.from), w.log.Last() + 1, r.Incarnation, now, r.selection}
	if !r.forOthers.empty() {
		a.resumeAt = min(a.resumeAt, r.forOthers.from)
	}
	w.absent[r.GUID] = a
	if r.Native {
		w.ends.keep(w.log, max(r.acked, r.missed.until), now)
	}
}

func (w *Writer) forgetOldestAbsence() {
	oldest, since := wire.GUID{}, clock.Never
	for guid, a := range w.absent {
		if a.since < since && w.byGUID[guid] == nil {
			oldest, since = guid, a.since
		}
	}
	w.dropSelection(w.absent[oldest].selection)
	delete(w.absent, oldest)
	w.forgotAbsence = true
}

// rejoin takes up the stream for a reader that is back, and reports what it can no longer be sent.
func (w *Writer) rejoin(r *readerProxy, a absence) {
	delete(w.absent, r.GUID)
	end := w.log.Last() + 1
	r.inactive, r.missed, r.reportedUntil = false, span{a.owedFrom, end}, a.reportedUntil
	switch {
	case r.Native && r.Durable:
		r.acked = min(a.resumeAt, w.log.First())
	case r.Native:
		r.acked = a.resumeAt
	case r.Durable:
		r.acked = w.log.First()
	default:
		r.acked = end
		r.heartbeat.due = true
	}
	r.next, r.forOthers = position{seq: r.acked}, span{}
	w.groups.sharedFrom = end
	if r.selection != nil {
		w.updateSelections(a.since)
	}
	w.report(r, r.selection.count(span{a.reportedUntil, end})-w.countFrom(r, max(a.reportedUntil, r.acked)))
}

func (w *Writer) report(r *readerProxy, count int64) {
	if count > 0 && !r.Watcher {
		w.config.Undelivered(r.GUID, count)
	}
}

// countUnreported returns how many changes a reader has not acknowledged, less those that were reported.
func (w *Writer) countUnreported(r *readerProxy) int64 {
	return w.countFrom(r, max(r.acked, r.reportedUntil))
}

// countFrom returns how many changes the writer still has for a reader, from a number on.
func (w *Writer) countFrom(r *readerProxy, seq wire.SequenceNumber) (count int64) {
	for c := w.find(r, seq); c != nil; c = w.find(r, c.Seq+1) {
		if r.wants(c) && (r.selection == nil || r.selection.passes(c)) {
			count++
		}
	}
	return count
}

// findMissed is find for a number from before the end of a reader's outage.
func (w *Writer) findMissed(r *readerProxy, seq wire.SequenceNumber) *history.Change {
	c := w.log.From(seq)
	if !r.Durable {
		c = w.log.From(r.missed.until)
	}
	if end := w.ends.from(max(seq, r.missed.from)); r.Native && end != nil && end.Seq < r.missed.until && (c == nil || end.Seq < c.Seq) {
		return end
	}
	return c
}

// sendGap tells a reader that some changes will not come (8.4.9.2). It returns the bytes that it
// spent on telling of a loss, which the reader has to acknowledge.
func (w *Writer) sendGap(out *Outbox, r *readerProxy, e wire.Endpoints, s span) (spent int) {
	lost := span{max(s.from, r.missed.from), min(s.until, w.lostUntil(r))}
	valuesOnly := lost.from >= w.ends.completeFrom && lost.until <= r.missed.until
	// A heartbeat cannot show values that have expired behind a dispose, which stays in the log.
	expired := span{max(lost.from, r.forOthers.until), min(s.until, w.log.LastExpired()+1)}
	switch {
	case expired.empty():
	case lost.empty():
		lost, valuesOnly = expired, true
	default:
		lost.until = max(lost.until, expired.until)
	}
	if r.Native && r.selection != nil {
		return w.sendSelectedGap(out, r, e, s, lost)
	}
	if !r.Native || lost.empty() {
		out.gap(wire.Gap{Endpoints: e}, s)
		return 0
	}
	out.gap(wire.Gap{Endpoints: e}, span{s.from, lost.from})
	spent = out.gap(wire.Gap{Endpoints: e, Lost: true, ValuesOnly: valuesOnly}, lost)
	out.gap(wire.Gap{Endpoints: e}, span{lost.until, s.until})
	return spent
}

// keptEnds are the disposes and unregistrations that absent readers have missed.
type keptEnds struct {
	changes      []history.Change // in order; each holds its payload
	completeFrom wire.SequenceNumber
	until        clock.Time // when keeping them stops
}

// NoteEnd is told of each change that has a Status, as it is added to the log.
func (w *Writer) NoteEnd(c *history.Change, now clock.Time) {
	k := &w.ends
	if now >= k.until {
		k.trim(0)
		k.changes, k.completeFrom = nil, c.Seq+1
		return
	}
	c.Payload.Hold()
	k.changes = append(k.changes, *c)
	k.trim(maxKeptEnds)
}

// keep starts with the ends that the log has from a number on.
func (k *keptEnds) keep(log *history.Log, from wire.SequenceNumber, now clock.Time) {
	var earlier []history.Change
	for c := log.From(from); c != nil && c.Seq < k.completeFrom; c = log.From(c.Seq + 1) {
		if c.Status != 0 {
			c.Payload.Hold()
			earlier = append(earlier, *c)
		}
	}
	k.changes = append(earlier, k.changes...)
	k.completeFrom, k.until = min(k.completeFrom, from), now.Add(RecoveryTime)
	k.trim(maxKeptEnds)
}

func (k *keptEnds) trim(most int) {
	for len(k.changes) > most {
		buffer.Put(k.changes[0].Payload)
		k.completeFrom = k.changes[0].Seq + 1
		k.changes[0], k.changes = history.Change{}, k.changes[1:]
	}
}

// from returns the oldest end numbered seq or later, or nil.
func (k *keptEnds) from(seq wire.SequenceNumber) *history.Change {
	i, _ := slices.BinarySearchFunc(k.changes, seq, func(c history.Change, seq wire.SequenceNumber) int { return cmp.Compare(c.Seq, seq) })
	if i == len(k.changes) {
		return nil
	}
	return &k.changes[i]
}
