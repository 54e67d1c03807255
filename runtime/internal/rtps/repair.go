package rtps

import (
	"cmp"
	"slices"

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

// repairQueue holds what a reader has asked for, and keeps its repeated requests from being
// served twice.
type repairQueue struct {
	ackNacks, nackFrags counter
	requests            []request
	inFlight            []resent
	paused              bool // the pacer has held some requests back
	served              int  // bytes sent for those before them

	// base is that of its last ACKNACK. The reader's acked may be further on, past changes that are not for it.
	base wire.SequenceNumber

	afterSingle position // follows the fragment that was last asked for by itself

	oldest    position // what was asked for first, the last time
	futile    uint     // how often in a row it has been sent
	notBefore clock.Time
}

// allow reports whether the requests may be served now. It slows down the repairs for a reader
// whose oldest request is never satisfied.
func (q *repairQueue) allow(now clock.Time) bool {
	if at := q.requests[0].position; at != q.oldest {
		q.oldest, q.futile, q.notBefore = at, 0, 0
	}
	if now < q.notBefore {
		return false
	}
	q.futile++
	if q.futile > promptRepairs {
		q.notBefore = now.Add(futileRepairRetry.Delay(q.futile - promptRepairs))
	}
	return true
}

func (r *readerProxy) request(at position, until wire.FragmentNumber) {
	q := &r.repair
	if !at.before(r.next) || len(q.requests) >= maxRequests {
		return
	}
	for _, u := range q.inFlight {
		if !at.before(u.from) && at.before(u.until) {
			return
		}
	}
	if at.seq == r.next.seq {
		until = min(until, r.next.fragment)
	}
	if n := len(q.requests); n > 0 && q.requests[n-1].seq == at.seq && q.requests[n-1].until == at.fragment {
		q.requests[n-1].until = until
		return
	}
	q.requests = append(q.requests, request{at, until})
}

// requestNextFragment takes a request for one fragment, which may stand for all from there. It is
// known to only once the next is asked for too, and a duplicate keeps OpenDDS 3.13 from ever finishing the change.
func (r *readerProxy) requestNextFragment(at position) {
	q, until := &r.repair, at.fragment+1
	switch {
	case at == q.afterSingle:
		until, q.afterSingle = allFragments, position{}
	case at.seq <= q.afterSingle.seq || q.afterSingle.seq < r.acked:
		q.afterSingle = position{at.seq, until}
	}
	r.request(at, until)
}

func (r *readerProxy) requestChanges(missing *wire.SequenceNumberSet) {
	for seq := range missing.All() {
		r.request(position{seq: seq}, allFragments)
	}
}

// expireRepairs forgets those that have had time to arrive, for a reader that sends no receipts.
func (r *readerProxy) expireRepairs(now clock.Time) {
	if !r.Native {
		r.repair.inFlight = slices.DeleteFunc(r.repair.inFlight, func(u resent) bool { return now.Sub(u.at) >= r.flow.minRTT })
	}
}

// sendRepairs serves a reader's requests, oldest first (8.4.9.2). Those that wait for the pacer
// stay in the queue. A heartbeat follows the last, and what the window did not cover is asked
// for again in answer to it.
func (w *Writer) sendRepairs(out *Outbox, r *readerProxy, now clock.Time) {
	queue := &r.repair
	slices.SortFunc(queue.requests, func(a, b request) int {
		return cmp.Or(cmp.Compare(a.seq, b.seq), cmp.Compare(a.fragment, b.fragment))
	})
	if !queue.paused && !queue.allow(now) {
		queue.requests, r.heartbeat.repeatAt = queue.requests[:0], queue.notBefore
		return
	}
	out.address(&r.Route, r.GUID.Prefix)
	done := resent{from: queue.requests[0].position, at: now}
	var spent int
	spent, done.until = w.serveRequests(out, r, now)
	r.heartbeat.unanswered = 0
	if spent > 0 {
		r.flow.sent += int64(spent)
		r.flow.lose(spent, now)
	}
	if !r.Native {
		r.pace.spend(spent, r.Route.MaxDatagram)
		r.pace.lost = min(r.pace.lost+spent, r.pace.sent)
	}
	queue.paused = len(queue.requests) != 0
	if queue.paused {
		queue.served += spent
		r.pace.wait()
		r.postponeHeartbeat(now)
	} else {
		queue.served = 0
		w.sendHeartbeat(out, r, true, now)
	}
	if spent > 0 && len(queue.inFlight) < maxRepairsInFlight {
		done.heartbeat = w.heartbeats
		queue.inFlight = append(queue.inFlight, done)
	}
}

// serveRequests leaves in the queue what must wait for the pacer. The window does not cut short
// another vendor's request for fragments, since Cyclone DDS waits 100 ms before it repeats one.
func (w *Writer) serveRequests(out *Outbox, r *readerProxy, now clock.Time) (spent int, reached position) {
	queue := &r.repair
	window, burst := max(r.flow.room(), 1), history.Unlimited
	if !r.Native {
		window, burst = r.flow.window-queue.served, r.pace.allowance(now)
	}
	left := queue.requests[:0]
	for _, q := range queue.requests {
		acknowledgedSince := r.Durable && q.seq < queue.base
		forWholeChange := q.fragment == 0 && q.until == allFragments
		if q.before(reached) || acknowledgedSince || spent >= window && (r.Native || forWholeChange) {
			continue
		}
		paced := !r.Native && r.paces(w.find(r, q.seq))
		if len(left) != 0 || paced && spent >= burst {
			left = append(left, q)
			continue
		}
		budget := window - spent
		if !r.Native {
			budget = max(burst-spent, 1)
		}
		var size int
		size, reached = w.resend(out, r, q, budget)
		spent += size
		if !r.Native && reached.seq == q.seq && reached.fragment < q.until {
			left = append(left, request{reached, q.until})
		}
	}
	queue.requests = left
	return spent, reached
}

func (w *Writer) resend(out *Outbox, r *readerProxy, q request, budget int) (spent int, reached position) {
	d := wire.Data{Endpoints: w.endpoints(r)}
	gap := span{from: q.seq}
	switch c := w.find(r, q.seq); {
	case r.isPast(q.seq):
		gap.until = r.acked
	case c == nil:
		gap.until = w.log.Last() + 1
	case c.Seq != q.seq:
		gap.until = c.Seq
	case !r.wants(c):
		gap.until = q.seq + 1
		if r.selection != nil && q.seq >= r.selection.base && !r.selection.has(q.seq) {
			_, gap.until = r.selection.run(q.seq, max(r.next.seq, gap.until))
		}
	default:
		w.Repairs++
		r.describe(&d, c)
		return out.logged(&d, c, cut{r.Native, r.OneFragment, q.fragment, q.until, budget})
	}
	// To zdds, the heartbeat that follows tells of what has left the log, as a loss.
	if r.Native {
		gap.from = max(gap.from, w.first(r))
	}
	w.sendGap(out, r, d.Endpoints, gap)
	return 0, position{seq: gap.until}
}
