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
	// SkipHistory is for a volatile reader of a writer that offers old changes to all.
	SkipHistory bool
	// AskedFromZero is for a writer that sends a first heartbeat only for an ACKNACK with base 0.
	AskedFromZero bool
}

// WriterProxy is a reader's record of one writer.
type WriterProxy struct {
	RemoteWriter
	reader *Reader
	sink   Sink
	reorder
	answerer

	synced    bool                // it is known where the stream starts
	floor     wire.SequenceNumber // nothing before this will come
	counted   wire.SequenceNumber // what is missing from here on counts as lost
	blocked   bool                // the sink has no room for the change that is due
	resumedAt wire.SequenceNumber // where an earlier match left off
	largest   int                 // the largest change that has been put together
}

// NewWriterProxy returns a proxy that expects the change numbered next.
func NewWriterProxy(reader *Reader, remote RemoteWriter, next wire.SequenceNumber, sink Sink) *WriterProxy {
	p := &WriterProxy{RemoteWriter: remote, reader: reader, sink: sink, counted: wire.MaxSequenceNumber}
	p.next, p.resumedAt = next, next
	if !remote.Reliable && !remote.Native {
		p.retryAt = clock.Never
	}
	return p
}

// Arrived returns the number of the first change that has not arrived whole.
func (p *WriterProxy) Arrived() wire.SequenceNumber {
	seq := p.next
	for seq < p.end && (seq < p.floor || p.at(seq) != nil && !p.at(seq).partial()) {
		seq++
	}
	return seq
}

// Blocked reports whether a change is waiting for room in the sink.
func (p *WriterProxy) Blocked() bool { return p.blocked }

// Waiting returns the change that Blocked speaks of, or nil.
func (p *WriterProxy) Waiting() *Change {
	if s := p.at(p.next); p.blocked && s != nil {
		return &s.Change
	}
	return nil
}

// Close frees what is held, and returns how many changes that was.
func (p *WriterProxy) Close() (discarded int) {
	held := p.reader.ahead
	for seq := p.next; seq < p.end; seq++ {
		p.vacate(seq)
	}
	p.reader.tracked -= len(p.slots)
	p.reorder, p.blocked = reorder{next: p.next}, false
	return held - p.reader.ahead
}

// sync fixes the first change that this reader is owed.
func (p *WriterProxy) sync(first wire.SequenceNumber, now clock.Time) {
	p.synced, p.counted = true, first
	p.abandon(first, now)
}

// admit reports whether a change is still awaited.
func (p *WriterProxy) admit(seq wire.SequenceNumber, to wire.EntityID, now clock.Time) bool {
	// Until the writer knows this reader it keeps nothing for it, so a value overheard on its
	// way to others might never be followed by the end of its instance.
	if !p.synced && p.Reliable && p.Native && to == wire.EntityUnknown {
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

// HandleData takes a change that lies in a datagram.
func (p *WriterProxy) HandleData(c *Change, now clock.Time) {
	seq := c.Seq
	if seq != p.next || !p.synced {
		if !p.admit(seq, c.Reader, now) {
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
		if p.blocked = !p.sink.Accept(c, now); !p.blocked {
			if p.next++; p.next < max(p.end, p.floor) {
				p.Deliver(now)
			}
			return
		}
	}
	if s := p.newSlot(seq, len(c.Payload)); s != nil {
		s.Change = *c
		s.Buffer = p.reader.Buffers.Copy(c.Payload)
		s.Payload = s.Buffer.Contents()
	}
}

// HandleGap takes word of changes that are not meant for this reader.
func (p *WriterProxy) HandleGap(g *wire.Gap, now clock.Time) {
	if !p.Reliable || !p.synced && p.SkipHistory {
		return
	}
	if g.Start <= p.next && g.List.Base > p.next {
		p.counted = max(p.counted, g.List.Base)
		p.floor = max(p.floor, g.List.Base)
	} else {
		for seq := max(g.Start, p.next); seq < min(g.List.Base, p.next+gapReach); seq++ {
			p.dismiss(seq)
		}
	}
	for seq := range g.List.All() {
		if seq >= p.next && seq-p.next < gapReach {
			p.dismiss(seq)
		}
	}
	p.Deliver(now)
}

func (p *WriterProxy) dismiss(seq wire.SequenceNumber) {
	if s := p.at(seq); s == nil && p.reaches(seq) || s.partial() {
		p.vacate(seq)
		p.set(seq, irrelevant)
	}
}

// abandon gives up on the changes before seq that have not arrived.
func (p *WriterProxy) abandon(seq wire.SequenceNumber, now clock.Time) {
	p.floor = max(p.floor, seq)
	p.Deliver(now)
}

// Deliver passes on the changes that are in order, for as long as the sink takes them.
func (p *WriterProxy) Deliver(now clock.Time) {
	var lost int64
	from, wasBlocked := p.next, p.blocked
	for p.blocked = false; p.next < p.end; p.next++ {
		s := p.at(p.next)
		if s == nil || s.partial() {
			if p.next >= p.floor {
				break
			}
			if p.next >= p.counted {
				lost++
			}
		} else if s != irrelevant {
			if p.blocked = !p.sink.Accept(&s.Change, now); p.blocked {
				break
			}
			s.Buffer = nil
		}
		p.vacate(p.next)
	}
	if p.next >= p.end && p.next < p.floor {
		lost += int64(max(p.floor-max(p.next, p.counted), 0))
		p.next = p.floor
	}
	if lost > 0 {
		p.sink.Lose(lost)
	}
	if p.next != from {
		p.progressed(now)
		// The writer has stopped asking by now. Tell it when half of the backlog has gone.
		p.owed = p.owed || wasBlocked && (!p.blocked || p.next-p.acked >= p.end-p.next)
	}
}
