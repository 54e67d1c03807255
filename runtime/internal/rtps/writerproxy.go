package rtps

import (
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// RemoteWriter is what a reader must know of a writer.
type RemoteWriter struct {
	GUID     wire.GUID
	Route    transport.Route
	Reliable bool
	Native   bool // it is zdds, and understands receipts
	// Durable has the writer's history asked for again at each match. It shows which instances are alive.
	Durable bool
	// SkipHistory is for a volatile reader of a writer that offers old changes to all.
	SkipHistory bool
	// AskedFromZero is for a writer that sends a first heartbeat only for an ACKNACK with base 0.
	AskedFromZero bool
	// IgnoresFinalRequests is for a writer that repairs nothing for an ACKNACK with the final flag.
	IgnoresFinalRequests bool
	// AckAll acknowledges whatever the writer announces, and asks for nothing.
	AckAll bool
	// SameRun says that the writer is known not to have started again since the last match.
	SameRun bool
	// Filtered says that the reader has a content filter, so that a hole in a history may be of no concern to it.
	Filtered bool
	// MayWithhold says that it is another vendor's, and may apply the reader's content filter.
	MayWithhold bool
}

// WriterProxy is a reader's record of one writer (8.4.10.4).
type WriterProxy struct {
	RemoteWriter
	reader *Reader
	sink   Sink
	reorder

	synced      bool                // it is known where the stream starts
	floor       wire.SequenceNumber // nothing before this will come
	countedFrom wire.SequenceNumber // what is missing from here on counts as lost
	outcome     Outcome             // of offering the change that is due
	largest     int                 // the largest change that has been put together

	resumed Resumption
	// outageEnd is how far another vendor's writer had got when it was found again.
	outageEnd wire.SequenceNumber
	// partedUntil is the end of a hole that may have ended any instance, until the stream has got there.
	partedUntil wire.SequenceNumber

	ackNack  ackNackState
	place    waitingPlace
	recovery recovery

	withholding withholding
}

// NewWriterProxy returns a proxy that goes on where an earlier match left off.
func NewWriterProxy(reader *Reader, remote RemoteWriter, resumed Resumption, sink Sink) *WriterProxy {
	// Nothing shows whether another vendor's best-effort writer has started again.
	if !remote.Reliable && !remote.Native && !remote.SameRun {
		resumed.Next = 0
	}
	p := &WriterProxy{RemoteWriter: remote, reader: reader, sink: sink, countedFrom: wire.MaxSequenceNumber, resumed: resumed}
	p.next = max(resumed.Next, 1)
	if remote.Durable && remote.Reliable {
		p.next = 1
	}
	if resumed.Lost && resumed.Next != 0 {
		p.countedFrom = resumed.Next
	}
	if resumed.Next != 0 {
		p.recovery = recovery{suspended: true, rematched: true, incomplete: resumed.incomplete}
	}
	if !remote.Reliable && !remote.Native {
		p.ackNack.retryAt = clock.Never
	}
	return p
}

// lossFrom is the first number whose absence is a loss that has not been counted.
func (p *WriterProxy) lossFrom() wire.SequenceNumber {
	return max(p.countedFrom, p.resumed.Next, p.resumed.reportedUntil)
}

// Waiting returns the change that the sink has yet to consume, or nil.
func (p *WriterProxy) Waiting() *Change {
	if s := p.at(p.next); p.outcome != Consumed && s != nil && !s.partial() {
		return &s.Change
	}
	return nil
}

// Close frees what is held.
func (p *WriterProxy) Close() {
	for seq := p.next; seq < p.end; seq++ {
		p.vacate(seq)
	}
	p.reader.tracked -= len(p.slots)
	p.reorder, p.outcome = reorder{next: p.next}, Consumed
	p.leaveWaitingRoom()
}

// sync fixes the first change that this reader is owed.
func (p *WriterProxy) sync(first wire.SequenceNumber, now clock.Time) {
	p.synced = true
	if p.countedFrom == wire.MaxSequenceNumber {
		p.countedFrom = first
	}
	p.abandon(first, now)
}

// awaits reports whether a change has yet to be delivered.
func (p *WriterProxy) awaits(seq wire.SequenceNumber, to wire.EntityID, now clock.Time) bool {
	// Until the writer knows this reader it keeps nothing for it, so a value overheard on its
	// way to others might never be followed by the end of its instance.
	overheard := p.Native && to == wire.EntityUnknown
	// Only a heartbeat shows whether another vendor's writer has started again.
	ambiguous := !p.Native && p.IsRepeat(seq)
	if !p.synced && p.Reliable && (overheard || ambiguous) {
		p.sink.Drop(DropOverheard)
		return false
	}
	if !p.synced && (!p.Reliable || p.SkipHistory) {
		p.sync(seq, now)
	}
	if seq < p.next {
		p.sink.Drop(DropDuplicate)
		return false
	}
	return true
}

// HandleData takes a change that lies in a datagram (8.4.12).
func (p *WriterProxy) HandleData(c *Change, now clock.Time) {
	seq := c.Seq
	if seq != p.next || !p.synced {
		if !p.awaits(seq, c.Reader, now) {
			return
		}
		if !p.Reliable {
			p.abandon(seq, now)
		}
	}
	if len(c.Payload) > p.reader.Reassembly.MaxSampleSize {
		p.refuse(seq, now)
		return
	}
	if seq < p.end {
		if s := p.at(seq); s != nil && !s.partial() {
			p.sink.Drop(DropDuplicate)
			return
		}
		p.vacate(seq)
	}
	if seq == p.next {
		p.outcome = p.sink.Offer(c, now)
		if p.outcome == Consumed {
			p.next++
			if p.next < max(p.end, p.floor) || p.place.bytes != 0 || p.recovery.catchingUp {
				p.leaveWaitingRoom()
				p.Deliver(now)
			}
			return
		}
		if !p.mayWait(len(c.Payload)) {
			return
		}
	}
	if s := p.newSlot(seq, len(c.Payload)); s != nil {
		s.Change = *c
		s.Buffer = c.Keep(p.reader.Buffers)
		s.Payload = s.Buffer.Contents()
	}
}

// HandleHeartbeat takes word of which changes the writer has (8.4.12.2).
func (p *WriterProxy) HandleHeartbeat(h *wire.Heartbeat, now clock.Time) {
	a := &p.ackNack
	if !p.Reliable && !p.Native {
		return
	}
	if !a.heartbeats.advance(h.Count, now) {
		p.handleOldHeartbeat(h, now)
		return
	}
	if !a.heard {
		p.handleFirstHeartbeat(h)
	}
	a.due = a.due || !h.Final
	if p.Reliable {
		a.announced, a.prompted = max(a.announced, h.Last), true
		a.reordering.add(announcement{h.Count, a.announced, a.underway, now})
		first := h.First
		if p.AckAll || !p.synced && p.SkipHistory {
			first = h.Last + 1
		}
		if !p.synced {
			p.sync(first, now)
		} else if first > max(p.next, p.floor) {
			p.abandon(first, now)
		}
	}
	p.noteLastChange(h, now)
}

// handleOldHeartbeat learns from one that was overtaken. Only zdds sends enough of them to go by.
func (p *WriterProxy) handleOldHeartbeat(h *wire.Heartbeat, now clock.Time) {
	if a := &p.ackNack; p.Native && p.Reliable && a.heard && h.Count != a.heartbeats.last {
		a.reordering.widen(h.Count, now)
		a.due = a.due || !h.Final
	}
}

func (p *WriterProxy) handleFirstHeartbeat(h *wire.Heartbeat) {
	a := &p.ackNack
	a.heard, a.due, a.retries, a.retryAt = true, true, 0, clock.Never
	p.recovery.outageUntil = min(p.recovery.outageUntil, h.Last+1)
	switch {
	case p.Native:
	case h.Last+1 < p.resumed.Next && !p.SameRun: // other vendors do not say when a writer has started again under the same GUID
		p.Close()
		p.next, p.floor, p.synced, p.countedFrom = 1, 0, false, wire.MaxSequenceNumber
		p.resumed, p.recovery, a.announced = Resumption{}, recovery{}, 0
	case p.resumed.Lost:
		p.outageEnd = h.Last + 1
	}
}

// HandleGap takes word of changes that will not come (8.4.12.1, 8.4.12.2).
func (p *WriterProxy) HandleGap(g *wire.Gap, now clock.Time) {
	if p.Native && g.ValuesOnly && !g.Lost {
		p.noteWithheld(g)
	}
	if !p.synced && (p.SkipHistory || !p.Reliable) {
		return
	}
	if !p.Reliable {
		p.abandon(g.Start, now)
	}
	if !g.ValuesOnly || !p.Native {
		p.noteHole(g.List.Base)
	}
	if g.NewMatch && p.Native && g.List.Base > p.next {
		p.partedUntil = g.List.Base
	}
	if g.Lost && p.Native {
		p.countedFrom = min(p.countedFrom, g.Start)
		if !g.ValuesOnly {
			p.noteHiddenEnds(g.List.Base)
		}
	}
	if g.Start <= p.next && g.List.Base > p.next {
		if p.gapMarker(g, g.Start) == irrelevant {
			p.countedFrom = max(p.countedFrom, g.List.Base)
		}
		p.floor = max(p.floor, g.List.Base)
	} else {
		for seq := max(g.Start, p.next); seq < min(g.List.Base, p.next+gapReach); seq++ {
			p.dismiss(seq, p.gapMarker(g, seq))
		}
	}
	for seq := range g.List.All() {
		if seq >= p.next && seq-p.next < gapReach {
			p.noteHole(seq + 1)
			p.dismiss(seq, p.gapMarker(g, seq))
		}
	}
	p.Deliver(now)
}

// gapMarker says what a number in a GAP stands for. A zdds writer marks what was lost. Of other
// vendors' GAPs, those count that cover an outage.
func (p *WriterProxy) gapMarker(g *wire.Gap, seq wire.SequenceNumber) *slot {
	if p.Native && (g.Lost || seq < p.resumed.owedUntil && !p.Filtered) || !p.Native && p.resumed.Lost && (!p.ackNack.heard || seq < p.outageEnd) {
		return missed
	}
	return irrelevant
}

// dismiss puts a marker in the place of a change that has not arrived whole.
func (p *WriterProxy) dismiss(seq wire.SequenceNumber, marker *slot) {
	if s := p.at(seq); s == nil && p.reaches(seq) || s.partial() {
		p.vacate(seq)
		p.set(seq, marker)
	}
}

// abandon gives up on the changes before seq that have not arrived.
func (p *WriterProxy) abandon(seq wire.SequenceNumber, now clock.Time) {
	p.noteHole(seq)
	p.excuseHole(seq)
	p.floor = max(p.floor, seq)
	p.Deliver(now)
}

// Deliver offers the sink the changes that are in order, for as long as it consumes them.
func (p *WriterProxy) Deliver(now clock.Time) {
	from, waited := p.next, p.outcome != Consumed
	lost := p.deliverHeld(now)
	if p.next >= p.end && p.next < p.floor {
		lost += int64(max(p.floor-max(p.next, p.lossFrom()), 0))
		p.next = p.floor
		p.leaveWaitingRoom()
	}
	p.checkParting(now)
	if from < p.resumed.creditUntil {
		reported := min(lost, p.resumed.credit)
		lost, p.resumed.credit = lost-reported, p.resumed.credit-reported
	}
	if lost > 0 {
		p.sink.Lose(lost)
	}
	if p.next != from {
		p.ackNack.progressed(now)
		// The writer has stopped asking by now. Tell it when half of the backlog has gone.
		if waited && (p.outcome == Consumed || p.next-p.ackNack.acked >= p.end-p.next) {
			p.ackNack.due = true
		}
	}
	p.checkCaughtUp(now)
}

func (p *WriterProxy) deliverHeld(now clock.Time) (lost int64) {
	for p.outcome = Consumed; p.next < p.end; p.next++ {
		p.checkParting(now)
		switch s := p.at(p.next); {
		case (s == nil || s.partial()) && p.next >= p.floor:
			return lost
		case s == nil || s.partial() || s == missed:
			if p.next >= p.lossFrom() {
				lost++
			}
		case s != irrelevant:
			p.outcome = p.sink.Offer(&s.Change, now)
			if p.outcome != Consumed {
				if !p.mayWait(s.size) {
					p.vacate(p.next)
				}
				return lost
			}
			s.Buffer = nil
		}
		p.vacate(p.next)
		if p.place.bytes != 0 {
			p.leaveWaitingRoom()
		}
	}
	return lost
}
