package rtps

import (
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// ackNackState decides when a WriterProxy tells the writer what it has and lacks (8.4.12.2).
type ackNackState struct {
	heartbeats counter
	heard      bool                // a heartbeat has come
	announced  wire.SequenceNumber // the last change that the writer has sent whole
	underway   position            // how far it has got with a fragmented one
	reordering reorderingWindow

	due      bool // an ACKNACK is to be sent now
	prompted bool // one is to be sent if anything is missing
	acked    wire.SequenceNumber
	askedAt  clock.Time // zero once anything that was asked for has come
	retryAt  clock.Time
	retries  uint
}

func (a *ackNackState) retryDelay() time.Duration {
	if !a.heard {
		return heartbeatRequestRetry.Delay(a.retries)
	}
	return nackRetry.Delay(a.retries)
}

func (a *ackNackState) progressed(now clock.Time) {
	a.askedAt, a.retries = 0, 0
	if a.retryAt != clock.Never && a.heard {
		a.retryAt = now.Add(nackRetry.First)
	}
}

// Heard reports whether a heartbeat has come.
func (p *WriterProxy) Heard() bool { return p.ackNack.heard }

// HandleHeartbeatFrag takes word of how much of a change the writer has sent (8.4.14.1).
func (p *WriterProxy) HandleHeartbeatFrag(h *wire.HeartbeatFrag) {
	if at := (position{h.Seq, h.Last}); p.Reliable && p.ackNack.underway.before(at) {
		p.ackNack.underway, p.ackNack.prompted = at, true
		if w := &p.ackNack.reordering; w.length == 0 { // or else the heartbeat that follows stands for it
			w.settled.underway = at
		}
	}
}

// lacks reports whether there is anything to ask for. A reader without room asks for nothing.
func (p *WriterProxy) lacks() bool {
	if !p.Reliable || p.place.queued || p.outcome == NoRoom && p.Waiting() != nil {
		return false
	}
	seq, settled := p.firstMissing(), &p.ackNack.reordering.settled
	if seq <= settled.last {
		return true
	}
	s, underway := p.at(seq), settled.underway
	return underway.seq == seq && (s == nil || s.nextMissing(0) < min(int(underway.fragment), s.total))
}

// Wants reports whether Transmit has work now.
func (p *WriterProxy) Wants(now clock.Time) bool {
	a := &p.ackNack
	if len(a.reordering.pending) != 0 {
		passed := a.reordering.settle(now)
		a.prompted = a.prompted || passed
	}
	return a.due || a.prompted && p.lacks() || now >= p.Due()
}

// Due returns when Transmit next has work, unless something arrives first.
func (p *WriterProxy) Due() clock.Time {
	due := p.ackNack.retryAt
	if !p.ackNack.heard {
		return due
	}
	if !p.lacks() {
		due = clock.Never
	}
	if p.recovery.needsHeartbeat() {
		due = min(due, p.recovery.askAt)
	}
	return min(due, p.ackNack.reordering.due())
}

// Transmit sends the ACKNACK that Wants has said is due.
func (p *WriterProxy) Transmit(out *Outbox, now clock.Time) {
	a, lacks := &p.ackNack, p.lacks()
	a.due, a.prompted = false, false
	// Until a heartbeat has come, this asks for one and acknowledges nothing.
	ack := wire.AckNack{Endpoints: p.endpoints(), Final: a.heard}
	if r := &p.recovery; r.needsHeartbeat() && now >= r.askAt {
		ack.Final, r.askAt = false, now.Add(heartbeatRequestRetry.Delay(r.asks))
		r.asks++
	}
	if again := a.askedAt.Add(nackSuppression); lacks && !p.Native && p.next == a.acked && now < again {
		a.retryAt = again
		return
	}
	if now >= a.retryAt {
		a.retries++
	}
	a.acked, a.askedAt, a.retryAt = p.next, now, now.Add(a.retryDelay())
	if !lacks {
		a.askedAt = 0
	}
	out.address(&p.Route, p.GUID.Prefix)
	p.reader.ackNacks++
	ack.Count = p.reader.ackNacks
	if a.heard || !p.AskedFromZero {
		ack.Missing.Base = 1
	}
	if a.heard && p.Reliable {
		ack.Missing.Base = p.next
		if lacks {
			p.fill(&ack.Missing)
		}
		if p.IgnoresFinalRequests && !ack.Missing.Empty() {
			ack.Final = false
		}
		if p.Native {
			p.sendReceipts(out, lacks)
		}
	}
	out.reserve(ack.Size())
	out.buf = ack.Append(out.buf)
	if lacks && a.heard {
		p.requestFragments(out)
	}
	out.Flush()
}

func (p *WriterProxy) endpoints() wire.Endpoints {
	return wire.Endpoints{Reader: p.reader.ID, Writer: p.GUID.Entity}
}

// fill adds the changes of which nothing has arrived.
func (p *WriterProxy) fill(set *wire.SequenceNumberSet) {
	for seq := set.Base; seq <= min(p.ackNack.reordering.settled.last, set.Base+wire.SetSpan-1); seq++ {
		if p.at(seq) == nil {
			set.Add(seq)
		}
	}
}

func (p *WriterProxy) sendReceipts(out *Outbox, lacks bool) {
	r := p.reader
	// What is asked for beyond the first set must find room when it comes.
	lacks = lacks && r.ahead < r.MaxAhead/2 && r.aheadBytes < r.MaxAheadBytes/2
	for i := range wire.SequenceNumber(maxChangeSets) {
		receipt := wire.Receipt{Endpoints: p.endpoints(), Heartbeat: p.ackNack.heartbeats.last}
		if w := &p.ackNack.reordering; len(w.pending) != 0 {
			receipt.Unsettled = receipt.Heartbeat - w.settled.count
		}
		receipt.Missing.Base = p.next + (i+1)*wire.SetSpan
		more := lacks && receipt.Missing.Base <= min(p.ackNack.reordering.settled.last, wire.MaxSequenceNumber)
		if more {
			p.fill(&receipt.Missing)
		} else {
			receipt.Missing.Base = p.next
		}
		if i == 0 || !receipt.Missing.Empty() {
			out.reserve(receipt.Size())
			out.buf = receipt.Append(out.buf)
		}
		if !more {
			return
		}
	}
}

func (p *WriterProxy) requestFragments(out *Outbox) {
	sets, settled := 0, &p.ackNack.reordering.settled
	last := min(max(settled.last, settled.underway.seq), p.next+wire.SetSpan-1)
	for seq := p.next; seq <= last && sets < maxFragmentSets; seq++ {
		s, sent := p.at(seq), maxFragments
		if seq > settled.last {
			sent = 0
			if seq == settled.underway.seq {
				sent = int(min(settled.underway.fragment, maxFragments))
			}
		}
		next := func(index int) int { return index }
		if s.partial() {
			next, sent = s.nextMissing, min(sent, s.total)
		} else if s != nil || seq <= settled.last {
			continue
		}
		for index := next(0); index < sent && sets < maxFragmentSets; sets++ {
			p.reader.nackFrags++
			nack := wire.NackFrag{Endpoints: p.endpoints(), Seq: seq, Count: p.reader.nackFrags}
			nack.Missing.Base = wire.FragmentNumber(index + 1)
			for index < sent && nack.Missing.Add(wire.FragmentNumber(index+1)) {
				index = next(index + 1)
			}
			out.reserve(nack.Size())
			out.buf = nack.Append(out.buf)
		}
	}
}

// SetRoute has the last ACKNACK repeated along a new route, since the old one may have lost it.
func (p *WriterProxy) SetRoute(route transport.Route) {
	a := &p.ackNack
	a.due = a.due || a.heard && route != p.Route
	p.Route = route
}

// AcknowledgeNow makes an ACKNACK due if changes have been delivered since the last.
func (p *WriterProxy) AcknowledgeNow() {
	a := &p.ackNack
	a.due = a.due || p.Reliable && a.heard && p.next > a.acked
}
