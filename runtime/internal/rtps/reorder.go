package rtps

import (
	"math/bits"

	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// maxReach is how far past the change that is due a reader keeps track.
const maxReach = 1 << 16

// slot is a change that cannot be delivered yet.
type slot struct {
	Change
	assembly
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

// set fills or empties the slot of a change that is within reach.
func (r *reorder) set(seq wire.SequenceNumber, s *slot) {
	if reach := int(seq - r.next); reach >= len(r.slots) {
		grown := make([]*slot, max(1<<bits.Len(uint(reach)), 16))
		for held := r.next; held < r.end; held++ {
			grown[int(held)&(len(grown)-1)] = r.at(held)
		}
		r.slots = grown
	}
	r.slots[int(seq)&(len(r.slots)-1)] = s
	r.end = max(r.end, seq+1)
}

// newSlot returns a slot for a change of the given size, or nil if too much is waiting.
func (p *WriterProxy) newSlot(seq wire.SequenceNumber, size int) *slot {
	r := p.reader
	reach := wire.SequenceNumber(maxReach)
	if !p.synced {
		reach = wire.SetSpan // the stream may turn out to start far on
	}
	if seq != p.next && (seq-p.next >= reach || r.ahead >= r.MaxAhead || size > r.MaxAheadBytes-r.aheadBytes) {
		p.sink.Drop(DropOutOfOrder)
		return nil
	}
	r.ahead, r.aheadBytes = r.ahead+1, r.aheadBytes+size
	var s *slot
	if n := len(r.spare); n > 0 {
		s, r.spare = r.spare[n-1], r.spare[:n-1]
	} else {
		s = new(slot)
	}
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
		r.Reassembly.release(s.size)
	}
	r.ahead, r.aheadBytes = r.ahead-1, r.aheadBytes-s.size
	r.Buffers.Put(s.Buffer)
	s.Change, s.missing = Change{}, 0
	if len(r.spare) < 4096 {
		r.spare = append(r.spare, s)
	}
}
