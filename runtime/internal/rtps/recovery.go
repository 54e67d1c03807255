package rtps

import (
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// Resumption is where a match left off. The zero value is for a writer that is new.
type Resumption struct {
	// Next is the first change that was not delivered.
	Next wire.SequenceNumber
	// Lost says that the match ended by accident, so that what is missed from Next on is a loss.
	Lost bool

	reportedUntil wire.SequenceNumber // what is missing before this has been counted
	owedUntil     wire.SequenceNumber // what a successor lacks before this, its predecessor owed
	// Of a filtered stream's changes before creditUntil, credit have been counted, and it is not known which.
	credit      int64
	creditUntil wire.SequenceNumber
	incomplete  bool
}

// recovery tells when a reader has caught up after an outage, and whether it may have missed
// the end of an instance. Only then can it say which of the writer's instances are still alive.
type recovery struct {
	suspended  bool // the sink has given up the writer's instances
	incomplete bool // there has been a hole since, which may hide an end
	rematched  bool // so the writer may not have kept those ends for us, and a durable reader gets its history again
	// outageUntil is the end of an outage through which a backlog has kept the writer's instances alive.
	outageUntil wire.SequenceNumber

	catchingUp bool
	target     wire.SequenceNumber // the writer's next number, or zero until a heartbeat has told it
	askAt      clock.Time
	asks       uint
}

func (r *recovery) needsHeartbeat() bool { return r.catchingUp && r.target == 0 }

// Suspend notes that the sink gives up the writer's instances, and reports whether CatchUp can
// restore them. Another vendor's best-effort writer never says how far it has got.
func (p *WriterProxy) Suspend() bool {
	p.recovery.suspended, p.recovery.catchingUp = p.Reliable || p.Native, false
	return p.recovery.suspended
}

// CatchUp has a sink that has given up instances told when it has all that the writer has now.
func (p *WriterProxy) CatchUp() {
	r := &p.recovery
	r.catchingUp, r.target, r.askAt, r.asks = r.suspended, 0, 0, 0
}

// noteHole is told that changes before a number will not come. A zdds writer that has kept its
// match drops no end before it is acknowledged, unless it says so.
func (p *WriterProxy) noteHole(until wire.SequenceNumber) {
	r := &p.recovery
	if r.suspended && until > max(p.next, p.floor, p.resumed.Next) && (r.rematched || !p.Native || !p.Reliable) {
		r.incomplete = true
	}
	if !r.suspended && r.outageUntil > p.next && p.firstMissing() < r.outageUntil {
		p.noteHiddenEnds(until)
	}
}

// noteHiddenEnds is told that the changes missing before a number may have ended any instance.
func (p *WriterProxy) noteHiddenEnds(until wire.SequenceNumber) {
	switch {
	case p.recovery.suspended:
		p.recovery.incomplete = true
	case p.firstMissing() < until:
		p.partedUntil = max(p.partedUntil, until)
	}
}

func (p *WriterProxy) noteLastChange(h *wire.Heartbeat, now clock.Time) {
	if !p.recovery.needsHeartbeat() || h.More && p.Native {
		return
	}
	p.recovery.target = h.Last + 1
	if !p.Reliable {
		p.noteHole(h.Last + 1)
		p.recovery.target = p.next
	}
	p.checkCaughtUp(now)
}

func (p *WriterProxy) checkCaughtUp(now clock.Time) {
	switch r := p.recovery; {
	case !r.catchingUp || r.target == 0 || p.next < r.target:
	case r.incomplete && !r.rematched && p.Durable && p.Reliable && p.Native:
		p.rewind()
	default:
		p.recovery = recovery{}
		p.sink.CaughtUp(!r.incomplete, now)
	}
}

// rewind asks for a durable writer's history again, as a new match does, once no change is held.
// Only zdds is known to send a reader what that has acknowledged in the same match.
func (p *WriterProxy) rewind() {
	if p.next < p.end {
		return
	}
	p.Close()
	p.resumed.Next = p.next
	p.next, p.floor = 1, 0
	p.recovery.rematched, p.ackNack.due = true, true
}

// checkParting tells the sink of a hole that may have ended any instance, once it has had all that came before.
func (p *WriterProxy) checkParting(now clock.Time) {
	if p.partedUntil != 0 && p.next >= p.partedUntil {
		p.part(now)
	}
}

func (p *WriterProxy) part(now clock.Time) {
	p.partedUntil = 0
	hadInstances := p.sink.Parted(now)
	if hadInstances && !p.recovery.suspended {
		p.Suspend()
		p.CatchUp()
	}
	p.recovery.incomplete = p.recovery.suspended
}

// IsRepeat reports whether an earlier match has delivered a change.
func (p *WriterProxy) IsRepeat(seq wire.SequenceNumber) bool { return seq < p.resumed.Next }

// Rematch starts a new match on a proxy that still has changes to deliver from the last.
func (p *WriterProxy) Rematch(lost bool) {
	p.resumed.Next, p.resumed.Lost = max(p.resumed.Next, p.next), lost
	p.ackNack, p.synced = ackNackState{announced: p.ackNack.announced}, false
	p.ackNack.reordering.settled.last = p.ackNack.announced
	if !lost {
		p.countedFrom = wire.MaxSequenceNumber
	}
	// A zdds writer says which holes may hide an end, and a durable one still has its disposes.
	if p.Reliable && !p.Native && !p.Durable {
		p.recovery.outageUntil = wire.MaxSequenceNumber
	}
}

// End closes the proxy. It returns where a later match can resume, and how many changes are
// known to exist that were not delivered.
func (p *WriterProxy) End(lost bool) (at Resumption, missing int64) {
	from, until := max(p.next, p.lossFrom()), max(p.ackNack.announced+1, p.end, p.floor)
	missing = int64(max(until-from, 0))
	for seq := from; seq < p.end; seq++ {
		if p.at(seq) == irrelevant {
			missing--
		}
	}
	// Until a stream is synced, nothing is known to be owed.
	at = Resumption{Lost: lost && (p.synced || p.resumed.Lost), reportedUntil: p.resumed.reportedUntil, incomplete: p.recovery.incomplete}
	switch {
	case p.withholding.seen || p.MayWithhold:
		if p.next < p.resumed.creditUntil {
			at.credit = p.resumed.credit
		}
		missing = max(p.countKnownWanted(span{from, until})-at.credit, 0)
		at.credit, at.creditUntil = at.credit+missing, max(until, p.resumed.creditUntil)
	case missing > 0:
		at.reportedUntil = until
	}
	at.Next = max(p.next, p.resumed.Next)
	p.Close()
	return at, missing
}
