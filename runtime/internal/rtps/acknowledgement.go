package rtps

import (
	"slices"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// HandleAckNack takes an acknowledgement (8.4.9.2), and reports whether it confirms the reader.
func (w *Writer) HandleAckNack(from wire.GUIDPrefix, m *wire.AckNack, now clock.Time) (confirmed bool) {
	r := w.byGUID[wire.GUID{Prefix: from, Entity: m.Reader}]
	if r == nil {
		return false
	}
	if m.Missing.Base == 0 || m.Missing.Base == 1 && !m.Final && m.Missing.Empty() {
		// It has just matched, and has seen no heartbeat.
		r.askedForHeartbeat, r.heartbeat.due = !r.challenge.isOpen(), r.Reliable || r.Native
		return false
	}
	if r.stale || !r.repair.ackNacks.advance(m.Count, now) {
		return false
	}
	if r.challenge.isOpen() && !w.checkResponse(r, &m.Missing) {
		return false
	}
	confirmed = !r.confirmed
	r.confirmed, r.silentSince = true, 0
	if !r.Reliable {
		return confirmed
	}
	if r.inactive {
		w.rejoin(r, w.absent[r.GUID])
	}
	if !r.Native && m.Missing.Base == 2 && w.log.Last() == 0 {
		w.startFromTwo()
	}
	// A reader that outlived our record of it may be ahead of what it was sent this time.
	base := min(m.Missing.Base, w.log.Last()+1)
	if base > r.acked || confirmed {
		r.heartbeat.unanswered = 0
		r.hurry(w.urgent, now)
	}
	r.acknowledge(base, !m.Missing.Empty(), now)
	r.requestChanges(&m.Missing)
	challengeNow := r.challenge.needed && r.challenge.attempts < promptChallenges && w.canChallenge(r, now)
	if m.Missing.Empty() && (!m.Final || challengeNow) {
		r.heartbeat.due = true
	}
	return confirmed
}

// startFromTwo leaves the first number unused. OpenDDS 3.13 reads the heartbeat of an empty writer as
// one for change 1, acknowledges that, and would drop it as a duplicate. Other readers are told that it is no loss.
func (w *Writer) startFromTwo() {
	w.log.Skip(1)
	for _, r := range w.readers {
		r.acked, r.next.seq = 2, 2
		if r.Reliable || r.Native {
			r.startsAt, r.heartbeat.due = 2, true
		}
	}
}

// acknowledge notes that the reader has all before base, and whether it asks for some after.
func (r *readerProxy) acknowledge(base wire.SequenceNumber, asks bool, now clock.Time) {
	r.repair.base = base
	if base > r.next.seq {
		r.next = position{seq: base}
	}
	if !r.Native && base > r.acked {
		r.pace.endRound()
	}
	// A durable reader that lost its record of us needs the log again.
	if base > r.acked || r.Durable && asks {
		r.acked = base
	}
	if r.selection != nil && r.pendingGap != 0 && base >= r.pendingGap {
		r.acked = max(r.acked, r.next.seq) // it wants none of the rest
	}
	if base >= r.startsAt {
		r.startsAt = 0
	}
	r.forOthers.from = max(r.forOthers.from, base)
	if r.pinned.Payload != nil && r.pinned.Seq < r.acked {
		r.unpin()
	}
	if !r.Native {
		r.flow.acknowledged(base, now)
	}
	if r.acked == r.next.seq && r.next.fragment == 0 {
		r.flow.drained, r.repair.inFlight = r.flow.sent, r.repair.inFlight[:0]
	}
	r.expireRepairs(now)
}

// HandleReceipt takes a zdds reader's word of which heartbeat it answers.
func (w *Writer) HandleReceipt(from wire.GUIDPrefix, m *wire.Receipt, now clock.Time) {
	r := w.byGUID[wire.GUID{Prefix: from, Entity: m.Reader}]
	if r == nil || !r.Reliable || m.Heartbeat.After(w.heartbeats) {
		return
	}
	r.stale = !r.confirmed && !r.inactive && !m.Heartbeat.After(r.matchedAfter)
	if r.next.fragment != 0 && len(r.flow.probes) > 0 && !r.flow.probes[0].count.After(m.Heartbeat) {
		r.heartbeat.unanswered = 0 // within a large change, this is the only sign of progress
	}
	r.flow.answered(m.Heartbeat, now)
	settled := m.Heartbeat - m.Unsettled
	r.repair.inFlight = slices.DeleteFunc(r.repair.inFlight, func(u resent) bool { return !u.heartbeat.After(settled) })
	r.requestChanges(&m.Missing)
}

// HandleNackFrag takes a request for fragments (8.4.14.1).
func (w *Writer) HandleNackFrag(from wire.GUIDPrefix, m *wire.NackFrag, now clock.Time) {
	r := w.byGUID[wire.GUID{Prefix: from, Entity: m.Reader}]
	if r == nil || !r.Reliable {
		return
	}
	// Dust DDS gives all its requests one count.
	if same := !r.Native && m.Count == r.repair.nackFrags.last; !same && !r.repair.nackFrags.advance(m.Count, now) {
		return
	}
	r.expireRepairs(now)
	if r.AsksForNextFragment && m.Missing.Span == 1 && !m.Missing.Empty() {
		r.requestNextFragment(position{m.Seq, m.Missing.Base - 1})
		return
	}
	until := r.lostBefore(m)
	for n := range m.Missing.All() {
		if n < until {
			r.request(position{m.Seq, n - 1}, n)
		}
	}
}
