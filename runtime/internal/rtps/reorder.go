package rtps

import (
	"math/bits"

	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// slot is a change that cannot be delivered yet.
type slot struct {
	Change
	assembly
	claim claim // while it is partial
}

// The markers for a change that will never come: one that was not meant for the reader, and one that was.
var irrelevant, missed = new(slot), new(slot)

func (s *slot) partial() bool { return s != nil && s.missing != 0 }

// reorder is a ring of slots, indexed by sequence number, that grows as needed.
type reorder struct {
	next  wire.SequenceNumber // the change that is due
	end   wire.SequenceNumber // every slot from here on is empty
	whole wire.SequenceNumber // no change between next and this is missing
	slots []*slot
}

func (r *reorder) at(seq wire.SequenceNumber) *slot {
	if seq < r.next || seq >= r.end {
		return nil
	}
	return r.slots[int(seq)&(len(r.slots)-1)]
}

// firstMissing returns the number of the first change that has not arrived whole.
func (r *reorder) firstMissing() wire.SequenceNumber {
	if s := r.at(r.next); s == nil || s.partial() {
		return r.next
	}
	r.whole = max(r.whole, r.next)
	for s := r.at(r.whole); s != nil && !s.partial(); s = r.at(r.whole) {
		r.whole++
	}
	return r.whole
}

// reaches reports whether a change can be given a slot, and makes the ring fit it.
func (p *WriterProxy) reaches(seq wire.SequenceNumber) bool {
	reach := seq - p.next
	switch {
	case reach < wire.SequenceNumber(len(p.slots)):
		return reach >= 0
	// Until it is synced, the stream may turn out to start far on.
	case reach >= maxReach, reach >= wire.SetSpan && (!p.synced || p.reader.tracked >= maxTracked):
		return false
	}
	grown := make([]*slot, max(1<<bits.Len(uint(reach)), 16))
	for held := p.next; held < p.end; held++ {
		grown[int(held)&(len(grown)-1)] = p.at(held)
	}
	p.reader.tracked += len(grown) - len(p.slots)
	p.slots = grown
	return true
}

// tracks is like reaches, and counts a change that it refuses.
func (p *WriterProxy) tracks(seq wire.SequenceNumber) bool {
	switch {
	case p.reaches(seq):
		return true
	case p.synced:
		p.sink.Drop(DropOutOfOrder)
	default:
		p.sink.Drop(DropOverheard)
	}
	return false
}

// set fills or empties the slot of a change that the ring reaches.
func (r *reorder) set(seq wire.SequenceNumber, s *slot) {
	r.slots[int(seq)&(len(r.slots)-1)] = s
	r.end = max(r.end, seq+1)
}

// hasRoom reports whether a change may wait for an earlier one.
func (r *Reader) hasRoom(size int) bool {
	return r.ahead < r.MaxAhead && size <= r.MaxAheadBytes-r.aheadBytes
}

// newSlot returns a slot for a change of the given size, or nil if too much is waiting.
func (p *WriterProxy) newSlot(seq wire.SequenceNumber, size int) *slot {
	r := p.reader
	if seq != p.next && !r.hasRoom(size) {
		p.sink.Drop(DropOutOfOrder)
		return nil
	}
	if !p.tracks(seq) {
		return nil
	}
	r.ahead, r.aheadBytes = r.ahead+1, r.aheadBytes+size
	var s *slot
	if n := len(r.spare); n > 0 {
		s, r.spare = r.spare[n-1], r.spare[:n-1]
	} else {
		s = new(slot)
	}
	s.size = size
	p.set(seq, s)
	return s
}

// vacate empties the slot of a change, and recycles whatever buffer it still has.
func (p *WriterProxy) vacate(seq wire.SequenceNumber) {
	s, r := p.at(seq), p.reader
	if s == nil {
		return
	}
	p.set(seq, nil)
	if s == irrelevant || s == missed {
		return
	}
	if s.partial() {
		r.Reassembly.release(&s.claim)
	}
	r.ahead, r.aheadBytes = r.ahead-1, r.aheadBytes-s.size
	r.Buffers.Put(s.Buffer)
	s.Change, s.missing = Change{}, 0
	if len(r.spare) < maxSpareSlots && cap(s.have) <= maxSpareBitmap {
		r.spare = append(r.spare, s)
	}
}
