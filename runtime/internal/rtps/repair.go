package rtps

import (
	"cmp"
	"slices"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/buffer"
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// request asks for the fragments of a change from a position up to number until.
type request struct {
	position
	until wire.FragmentNumber
}

// resent is a stretch of the stream whose repairs may still be on their way.
type resent struct {
	from, until position
	heartbeat   wire.Count // the one that followed them
	at          clock.Time
}

// repairs holds what a reader has asked for, and keeps its repeated requests from being
// served twice.
type repairs struct {
	requests []request
	underway []resent

	// A path may carry requests but not their repairs, as when it drops long datagrams.
	oldest    position // what was asked for first, the last time
	futile    uint     // how often in a row it has been sent
	notBefore clock.Time
}

// mayRepair slows down the repairs for a reader whose oldest request is never satisfied.
func (r *readerProxy) mayRepair(now clock.Time) bool {
	const prompt, slowest = 8, 250 * time.Millisecond
	if at := r.requests[0].position; at != r.oldest {
		r.oldest, r.futile, r.notBefore = at, 0, 0
	}
	if now < r.notBefore {
		r.requests, r.probeAt = r.requests[:0], r.notBefore
		return false
	}
	if r.futile++; r.futile > prompt {
		r.notBefore = now.Add(min(time.Millisecond<<min(r.futile-prompt, 8), slowest))
	}
	return true
}

const (
	maxRequests = 8192
	maxUnderway = 64
)

func (r *readerProxy) request(at position, until wire.FragmentNumber) {
	if !at.before(r.next) || len(r.requests) >= maxRequests {
		return
	}
	for _, u := range r.underway {
		if !at.before(u.from) && at.before(u.until) {
			return
		}
	}
	if at.seq == r.next.seq {
		until = min(until, r.next.fragment)
	}
	if n := len(r.requests); n > 0 && r.requests[n-1].seq == at.seq && r.requests[n-1].until == at.fragment {
		r.requests[n-1].until = until
		return
	}
	r.requests = append(r.requests, request{at, until})
}

func (r *readerProxy) requestChanges(missing *wire.SequenceNumberSet) {
	for seq := range missing.All() {
		r.request(position{seq: seq}, allFragments)
	}
}

// outlive forgets repairs that have had time to arrive, for a reader that sends no receipts.
func (r *readerProxy) outlive(now clock.Time) {
	if !r.Native {
		r.underway = slices.DeleteFunc(r.underway, func(u resent) bool { return now.Sub(u.at) >= r.minRTT })
	}
}

// HandleReceipt takes a zdds reader's word of which heartbeat it answers.
func (w *Writer) HandleReceipt(from wire.GUIDPrefix, m *wire.Receipt, now clock.Time) {
	r := w.byGUID[wire.GUID{Prefix: from, Entity: m.Reader}]
	if r == nil || !r.Reliable || m.Heartbeat.After(w.heartbeats) {
		return
	}
	if r.next.fragment != 0 && len(r.marks) > 0 && !r.marks[0].count.After(m.Heartbeat) {
		r.unanswered = 0 // within a large change, this is the only sign of progress
	}
	r.answered(m.Heartbeat, now)
	r.underway = slices.DeleteFunc(r.underway, func(u resent) bool { return !u.heartbeat.After(m.Heartbeat) })
	r.requestChanges(&m.Missing)
}

// HandleAckNack takes an acknowledgement, and reports whether it is the reader's first.
func (w *Writer) HandleAckNack(from wire.GUIDPrefix, m *wire.AckNack, now clock.Time) (confirmed bool) {
	r := w.byGUID[wire.GUID{Prefix: from, Entity: m.Reader}]
	if r == nil {
		return false
	}
	if m.Missing.Base == 0 || m.Missing.Base == 1 && !m.Final && m.Missing.Empty() {
		// It has just matched, and has seen no heartbeat.
		r.greeted, r.owed = r.span == 0, r.Reliable || r.Native
		return false
	}
	if !r.ackCount.fresh(m.Count, now) || r.span != 0 && !w.judgeAnswer(r, &m.Missing) {
		return false
	}
	confirmed, r.confirmed, r.dormant, r.silentSince = !r.confirmed, true, false, 0
	if !r.Reliable {
		return confirmed
	}
	// A reader that outlived our record of it may be ahead of what it was sent this time.
	base := min(m.Missing.Base, w.log.Last()+1)
	if base > r.next.seq {
		r.next = position{seq: base}
	}
	if base > r.acked || confirmed {
		r.unanswered = 0
		r.probeAt = min(r.probeAt, now.Add(r.patience(w.eager, now)))
	}
	// And a durable one that lost its record of us needs the log again.
	if base > r.acked || r.Durable && !m.Missing.Empty() {
		r.acked = base
	}
	if r.pinned.Payload != nil && r.pinned.Seq < r.acked {
		buffer.Put(r.pinned.Payload)
		r.pinned = history.Change{}
	}
	if !r.Native {
		r.acknowledged(base, now)
	}
	if r.acked == r.next.seq && r.next.fragment == 0 {
		r.drained, r.underway = r.sent, r.underway[:0]
	}
	r.outlive(now)
	r.requestChanges(&m.Missing)
	r.owed = r.owed || m.Missing.Empty() && (!m.Final || r.doubted && r.attempts < promptChallenges && w.canChallenge(r, now))
	return confirmed
}

// HandleNackFrag takes a request for fragments.
func (w *Writer) HandleNackFrag(from wire.GUIDPrefix, m *wire.NackFrag, now clock.Time) {
	r := w.byGUID[wire.GUID{Prefix: from, Entity: m.Reader}]
	if r == nil || !r.Reliable || !r.nackCount.fresh(m.Count, now) {
		return
	}
	r.outlive(now)
	for n := range m.Missing.All() {
		r.request(position{m.Seq, n - 1}, n)
	}
}

// repair serves a reader's requests, oldest first. What the window does not cover is
// asked for again in answer to the heartbeat that follows.
func (w *Writer) repair(out *Outbox, r *readerProxy, now clock.Time) {
	slices.SortFunc(r.requests, func(a, b request) int {
		return cmp.Or(cmp.Compare(a.seq, b.seq), cmp.Compare(a.fragment, b.fragment))
	})
	if !r.mayRepair(now) {
		return
	}
	budget := r.window
	if r.Native {
		budget = max(r.room(), 1)
	}
	out.address(&r.Route, r.GUID.Prefix)
	done := resent{from: r.requests[0].position, at: now}
	spent := 0
	for _, q := range r.requests {
		if q.before(done.until) || q.seq < r.acked && !w.hides(r, q.seq) && !r.StartsAtHeartbeat {
			continue
		}
		if spent >= budget {
			break
		}
		var size int
		size, done.until = w.resend(out, r, q, budget-spent)
		spent += size
	}
	r.requests, r.unanswered = r.requests[:0], 0
	if spent > 0 {
		r.sent += int64(spent)
		r.lose(spent, now)
	}
	w.heartbeat(out, r, true, now)
	if done.heartbeat = w.heartbeats; spent > 0 && len(r.underway) < maxUnderway {
		r.underway = append(r.underway, done)
	}
}

// hides reports whether a change is from before a volatile reader's time. A reader that
// starts at a heartbeat skips those by itself, and may ask on behalf of an older one beside it.
func (w *Writer) hides(r *readerProxy, seq wire.SequenceNumber) bool {
	return !r.Durable && seq < r.acked && !r.StartsAtHeartbeat
}

func (w *Writer) resend(out *Outbox, r *readerProxy, q request, budget int) (spent int, reached position) {
	d := wire.Data{Endpoints: w.endpoints(r)}
	c := w.find(r, q.seq)
	switch {
	case w.hides(r, q.seq):
		reached.seq = r.acked
	case c == nil:
		reached.seq = w.log.Last() + 1
	case c.Seq != q.seq:
		reached.seq = c.Seq
	case !c.IsFor(r.GUID):
		reached.seq = q.seq + 1
	default:
		w.Repairs++
		r.describe(&d, c)
		return out.change(&d, cut{r.Native, q.fragment, q.until, budget})
	}
	// To zdds, the heartbeat that follows tells of what has left the log, as a loss.
	if !r.Native || reached.seq > w.first(r) {
		out.gap(d.Endpoints, q.seq, reached.seq)
	}
	return 0, reached
}
