package rtps

import (
	"math/bits"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// assembly tracks which fragments of a change have arrived.
type assembly struct {
	size         int
	fragmentSize uint16
	total        int
	missing      int
	have         []uint64
}

func (a *assembly) begin(fragmentSize uint16, total int) {
	a.fragmentSize, a.total, a.missing = fragmentSize, total, total
	a.have = append(a.have[:0], make([]uint64, (total+63)/64)...)
}

// add marks count fragments, from one with a zero-based index, and reports whether any is new.
func (a *assembly) add(index, count int) bool {
	before := a.missing
	for count > 0 {
		n := min(count, 64-index%64)
		mask := ^uint64(0) >> (64 - n) << (index % 64)
		a.missing -= bits.OnesCount64(mask &^ a.have[index/64])
		a.have[index/64] |= mask
		index, count = index+n, count-n
	}
	return a.missing != before
}

// nextMissing returns the index of the first fragment from index on that has not arrived.
func (a *assembly) nextMissing(index int) int {
	for index < a.total {
		if holes := ^a.have[index/64] >> (index % 64); holes != 0 {
			return index + bits.TrailingZeros64(holes)
		}
		index = index&^63 + 64
	}
	return a.total
}

// HandleDataFrag takes fragments of a change (8.4.14.1).
func (p *WriterProxy) HandleDataFrag(f *wire.DataFrag, now clock.Time) {
	if !p.awaits(f.Seq, f.Reader, now) {
		return
	}
	if !p.Reliable && f.Seq-p.next >= bestEffortAssemblies {
		p.abandon(f.Seq-bestEffortAssemblies+1, now)
	}
	s := p.at(f.Seq)
	if s.partial() && (s.fragmentSize != f.FragmentSize || s.size != int(f.SampleSize)) {
		p.vacate(f.Seq) // the writer has another route now
		s = nil
	}
	if s == nil {
		s = p.beginAssembly(f, now)
	}
	if s == nil {
		return
	}
	if !s.partial() || !s.add(int(f.First-1), f.Fragments()) {
		p.sink.Drop(DropDuplicate)
		return
	}
	copy(s.Payload[f.Offset():], f.Payload)
	p.ackNack.progressed(now)
	if f.First == 1 { // only the first need carry these
		s.Attributes, s.InlineQoS, s.KeyOnly = f.Attributes, f.InlineQoS, f.KeyOnly
	}
	if s.partial() {
		return
	}
	p.reader.Reassembly.release(&s.claim)
	p.largest = max(p.largest, s.size)
	if p.Reliable {
		p.Deliver(now)
	} else {
		p.abandon(f.Seq, now)
	}
}

func (p *WriterProxy) beginAssembly(f *wire.DataFrag, now clock.Time) *slot {
	total := (int64(f.SampleSize) + int64(f.FragmentSize) - 1) / int64(f.FragmentSize)
	if int64(f.SampleSize) > int64(p.reader.Reassembly.MaxSampleSize) || total > maxFragments {
		p.refuse(f.Seq, now)
		return nil
	}
	size := int(f.SampleSize)
	s := p.claimSlot(f.Seq, size, now)
	if s == nil {
		return nil
	}
	s.Seq, s.Endpoints, s.Buffer = f.Seq, f.Endpoints, p.reader.Buffers.Get(size)
	s.Payload = s.Buffer.Bytes
	s.begin(f.FragmentSize, int(total))
	return s
}

// claimSlot returns a slot that has its share of the reassembly memory, or nil.
func (p *WriterProxy) claimSlot(seq wire.SequenceNumber, size int, now clock.Time) *slot {
	// What a best-effort writer left unfinished will not be repaired, and must not keep this out.
	mayAbandon := !p.Reliable && seq > max(p.next, p.floor)
	if mayAbandon && !p.reader.hasRoom(size) {
		p.abandon(seq, now)
		mayAbandon = false
	}
	s := p.newSlot(seq, size)
	if s == nil {
		return nil
	}
	s.claim = claim{owner: p, slot: s, priority: p.priority(seq, size), began: now}
	if p.reader.Reassembly.reserve(&s.claim) {
		return s
	}
	s.claim = claim{}
	p.vacate(seq)
	if mayAbandon {
		p.abandon(seq, now)
		return p.claimSlot(seq, size, now)
	}
	p.sink.Drop(DropReassemblyFull)
	return nil
}

func (p *WriterProxy) priority(seq wire.SequenceNumber, size int) priority {
	switch {
	case !p.sink.Validated():
		return unvalidated
	case p.Reliable && seq != p.next:
		return early
	case size/2 > p.largest:
		return due
	}
	return proven
}

// refuse skips a change that is too large, so that the stream goes on.
func (p *WriterProxy) refuse(seq wire.SequenceNumber, now clock.Time) {
	if s := p.at(seq); s != nil && !s.partial() {
		p.sink.Drop(DropDuplicate)
	} else if p.tracks(seq) {
		p.sink.Drop(DropTooLarge)
		if !p.IsRepeat(seq) {
			p.sink.Lose(1)
		}
		p.dismiss(seq, irrelevant)
		p.Deliver(now)
	}
}
