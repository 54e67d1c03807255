package rtps

import (
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

const (
	// A reader repeats a request by itself, since some writers heartbeat only every few seconds.
	firstRetry         = 10 * time.Millisecond
	firstGreetingRetry = 50 * time.Millisecond
	maxRetry           = 4 * time.Second
	// repeatHoldOff keeps a run of heartbeats from drawing the same repair again and again
	// from a writer that cannot tell which one is being answered.
	repeatHoldOff = 2 * time.Millisecond
	// One answer asks for at most this many sets of changes, and of fragments.
	maxChangeSets   = 16
	maxFragmentSets = 128
)

// answerer is the part of a WriterProxy that tells the writer what is missing.
type answerer struct {
	heartbeats counter
	heard      bool                // a heartbeat has come
	announced  wire.SequenceNumber // the last change that the writer has sent whole
	underway   position            // how far it has got with a fragmented one

	owed     bool // an answer is due
	prompted bool // an answer is due if anything is missing
	acked    wire.SequenceNumber
	askedAt  clock.Time // zero once anything that was asked for has come
	retryAt  clock.Time
	retries  uint
}

func (a *answerer) retryGap() time.Duration {
	if !a.heard { // the writer asks too, once it knows the reader
		return min(firstGreetingRetry<<min(a.retries, 10), maxRetry)
	}
	return min(firstRetry<<min(a.retries, 10), maxRetry)
}

func (a *answerer) progressed(now clock.Time) {
	a.askedAt, a.retries = 0, 0
	if a.retryAt != clock.Never && a.heard {
		a.retryAt = now.Add(firstRetry)
	}
}

// HandleHeartbeat takes word of which changes the writer has.
func (p *WriterProxy) HandleHeartbeat(h *wire.Heartbeat, now clock.Time) {
	if !p.Reliable && !p.Native || !p.heartbeats.fresh(h.Count, now) {
		return
	}
	if !p.heard {
		p.heard, p.retries, p.retryAt = true, 0, clock.Never
		p.owed = true
		// Other vendors do not say when a writer has started again under the same GUID.
		if !p.Native && p.next == p.resumedAt && h.Last+1 < p.next {
			p.Close()
			p.next, p.floor, p.synced = 1, 0, false
		}
	}
	if p.owed = p.owed || !h.Final; !p.Reliable {
		return
	}
	p.announced, p.prompted = max(p.announced, h.Last), true
	switch {
	case !p.synced && p.SkipHistory:
		p.sync(h.Last+1, now)
	case !p.synced:
		p.sync(h.First, now)
	case h.First > max(p.next, p.floor):
		p.abandon(h.First, now)
	}
}

// HandleHeartbeatFrag takes word of how much of a change the writer has sent.
func (p *WriterProxy) HandleHeartbeatFrag(h *wire.HeartbeatFrag) {
	if at := (position{h.Seq, h.Last}); p.Reliable && p.underway.before(at) {
		p.underway, p.prompted = at, true
	}
}

// lacks reports whether there is anything to ask for. A reader without room asks for nothing.
func (p *WriterProxy) lacks() bool {
	if !p.Reliable || p.blocked {
		return false
	}
	if p.next <= p.announced {
		return true
	}
	s := p.at(p.next)
	return p.underway.seq == p.next && (s == nil || s.nextMissing(0) < min(int(p.underway.fragment), s.total))
}

// Wants reports whether Transmit has work now.
func (p *WriterProxy) Wants(now clock.Time) bool {
	return p.owed || p.prompted && p.lacks() || now >= p.Due()
}

// Due returns when Transmit next has work, unless something arrives first.
func (p *WriterProxy) Due() clock.Time {
	if p.heard && !p.lacks() {
		return clock.Never
	}
	return p.retryAt
}

// Transmit sends the answer that Wants has said is due.
func (p *WriterProxy) Transmit(out *Outbox, now clock.Time) {
	lacks := p.lacks()
	p.owed, p.prompted = false, false
	if again := p.askedAt.Add(repeatHoldOff); lacks && !p.Native && p.next == p.acked && now < again {
		p.retryAt = again
		return
	}
	if now >= p.retryAt {
		p.retries++
	}
	p.acked, p.askedAt, p.retryAt = p.next, now, now.Add(p.retryGap())
	if !lacks {
		p.askedAt = 0
	}
	out.address(&p.Route, p.GUID.Prefix)
	p.reader.ackNacks++
	// Until a heartbeat has come, this asks for one and acknowledges nothing.
	ack := wire.AckNack{Endpoints: p.endpoints(), Count: p.reader.ackNacks, Final: p.heard}
	if p.heard || !p.AskedFromZero {
		ack.Missing.Base = 1
	}
	if p.heard && p.Reliable {
		ack.Missing.Base = p.next
		if lacks {
			p.fill(&ack.Missing)
		}
		if p.Native {
			p.sendReceipts(out, lacks)
		}
	}
	out.reserve(ack.Size())
	out.buf = ack.Append(out.buf)
	if lacks && p.heard {
		p.requestFragments(out)
	}
	out.Flush()
}

func (p *WriterProxy) endpoints() wire.Endpoints {
	return wire.Endpoints{Reader: p.reader.ID, Writer: p.GUID.Entity}
}

// fill adds the changes of which nothing has arrived.
func (p *WriterProxy) fill(set *wire.SequenceNumberSet) {
	for seq := set.Base; seq <= min(p.announced, set.Base+wire.SetSpan-1); seq++ {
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
		receipt := wire.Receipt{Endpoints: p.endpoints(), Heartbeat: p.heartbeats.last}
		receipt.Missing.Base = p.next + (i+1)*wire.SetSpan
		more := lacks && receipt.Missing.Base <= min(p.announced, wire.MaxSequenceNumber)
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
	sets := 0
	last := min(max(p.announced, p.underway.seq), p.next+wire.SetSpan-1)
	for seq := p.next; seq <= last && sets < maxFragmentSets; seq++ {
		s, sent := p.at(seq), maxFragments
		if seq > p.announced {
			if sent = 0; seq == p.underway.seq {
				sent = int(min(p.underway.fragment, maxFragments))
			}
		}
		next := func(index int) int { return index }
		if s.partial() {
			next, sent = s.nextMissing, min(sent, s.total)
		} else if s != nil || seq <= p.announced {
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

// OweAcknowledgement makes an answer due if changes have been delivered since the last,
// and reports whether any have.
func (p *WriterProxy) OweAcknowledgement() bool {
	p.owed = p.Reliable && p.heard && p.next > p.acked
	return p.owed
}
