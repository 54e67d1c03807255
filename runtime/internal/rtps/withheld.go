package rtps

import "github.com/zdds-go/zdds/runtime/internal/wire"

// withholding is what a reader knows of a writer that applies its content filter. Not every
// number that such a writer leaves out is a loss.
type withholding struct {
	seen    bool   // a zdds writer has sent a GAP for values that were not wanted
	counted uint32 // the numbers in all its GAPs so far, for a best-effort reader
}

// noteWithheld takes a zdds writer's GAP for unwanted values. In a best-effort stream its count
// shows how much of the hole ahead of it lay in GAPs that were lost.
func (p *WriterProxy) noteWithheld(g *wire.Gap) {
	p.withholding.seen = true
	if !g.Counted || p.Reliable || g.List.Base < p.next {
		return
	}
	excused := g.Start
	if p.synced {
		excused = min(p.next+wire.SequenceNumber(max(int32(g.Earlier-p.withholding.counted), 0)), g.Start)
	}
	if p.synced || p.resumed.Lost {
		p.countedFrom = max(p.countedFrom, excused)
	}
	if !p.synced && p.resumed.Lost {
		p.countedFrom = max(p.countedFrom, g.List.Base)
	}
	p.withholding.counted = g.Earlier + uint32(g.List.Base-g.Start)
}

// excuseHole is told that changes before a number will not come. Another vendor's writer that
// filters does not say which of them were wanted, so only those of an outage count as lost.
func (p *WriterProxy) excuseHole(until wire.SequenceNumber) {
	inOutage := p.Reliable && p.resumed.Lost && (!p.ackNack.heard || p.next < p.outageEnd)
	if p.MayWithhold && !inOutage {
		p.countedFrom = max(p.countedFrom, until)
	}
}

// countKnownWanted returns how many changes of a span were surely wanted, when the writer filters:
// those that are held or marked as lost, and one for each hole, since a hole ends in a wanted change.
func (p *WriterProxy) countKnownWanted(s span) (count int64) {
	inHole := false
	for seq := max(s.from, p.floor); seq < min(s.until, p.end+1); seq++ {
		slot := p.at(seq)
		if slot != irrelevant && (slot != nil || !inHole) {
			count++
		}
		inHole = slot == nil
	}
	for seq := s.from; seq < min(p.floor, p.end); seq++ {
		if p.at(seq) != irrelevant {
			count++
		}
	}
	return count
}
