package rtps

import (
	"math/bits"

	"github.com/zdds-go/zdds/runtime/internal/wire"
)

const (
	// maxReach is how far past the change that is due a reader keeps track.
	maxReach = 1 << 16
	// A GAP is believed only as far as a reader asks, which bounds the work that one can cause.
	gapReach = (maxChangeSets + 1) * wire.SetSpan
	// Once a reader's rings have this many slots in all, none grows past one ACKNACK's reach.
	maxTracked = 16 * maxReach
	// A recycled slot keeps a bitmap of fragments up to this many words.
	maxSpareBitmap = 1024
)

// slot is a change that cannot be delivered yet.
type slot struct {
	Change
	assembly
	claim claim // while it is partial
}

// irrelevant fills the place of a change that will never come.
var irrelevant = new(slot)

func (s *slot) partial() bool { return s != nil && s.missing != 0 }

// reorder is a ring of slots, indexed by sequence number, that grows as needed.
type reorder struct {
	next  wire.SequenceNumber // the change that is due
	end   wire.SequenceNumber // every slot from here on is empty
	slots []*slot
}

func (r *reorder) at(seq wire.SequenceNumber) *slot {
	if seq < r.next || seq >= r.end {
		return nil
	}
	return r.slots[int(seq)&(len(r.slots)-1)]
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
	if p.set(seq, nil); s == irrelevant {
		return
	}
	if s.partial() {
		r.Reassembly.release(&s.claim)
	}
	r.ahead, r.aheadBytes = r.ahead-1, r.aheadBytes-s.size
	r.Buffers.Put(s.Buffer)
	s.Change, s.missing = Change{}, 0
	if len(r.spare) < 4096 && cap(s.have) <= maxSpareBitmap {
		r.spare = append(r.spare, s)
	}
}
