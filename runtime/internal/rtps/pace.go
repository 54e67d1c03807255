package rtps

import (
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// pacer spreads out what is sent to another vendor's reader. Such a reader acknowledges only
// whole changes, so no window can keep a large one from overflowing its socket buffer.
// It is a token bucket, whose rate follows the loss that a reliable reader reports.
type pacer struct {
	rate     float64 // bytes a second
	credit   int     // bytes
	filledAt clock.Time
	ceiling  float64 // what got through when the reader last overflowed, or zero
	waiting  bool    // something was held back during this Transmit

	// The round over which loss is judged.
	sent, lost int
	limited    bool // the rate held something back
}

// burst is the most that is sent at once. It covers the time that a timer takes to ring.
func (p *pacer) burst() int { return max(minBurst, int(p.rate*burstTime.Seconds())) }

// allowance is how many bytes may be sent now.
func (p *pacer) allowance(now clock.Time) int {
	if now > p.filledAt {
		p.credit = int(min(float64(p.credit)+p.rate*now.Sub(p.filledAt).Seconds(), float64(p.burst())))
		p.filledAt = now
	}
	return max(p.credit, 0)
}

// spend runs up no more debt than one datagram, since small changes are sent whatever the credit.
func (p *pacer) spend(bytes, datagram int) {
	p.credit = max(p.credit-bytes, -datagram)
	p.sent = min(p.sent+bytes, maxPaceRound)
}

func (p *pacer) wait() { p.waiting, p.limited = true, true }

// due is when half a burst may be sent.
func (p *pacer) due() clock.Time {
	lacking := max(p.burst()/2-p.credit, 1)
	return p.filledAt.Add(time.Duration(float64(lacking) / p.rate * float64(time.Second)))
}

// endRound slows down to the rate that got through if much was lost, and speeds up if little was.
func (p *pacer) endRound() {
	if p.sent < minPaceRound {
		return
	}
	switch loss := float64(p.lost) / float64(p.sent); {
	case !p.limited:
	case loss > 1.0/overflowLoss:
		p.rate = max(p.rate*max(1-loss, 0.25), minPace)
		p.ceiling = max(p.rate, initialPace)
	case loss > fastPaceLoss && p.rate >= initialPace:
		p.rate = max(p.rate*7/8, initialPace)
	case loss >= scatteredLoss:
	case p.ceiling == 0:
		p.rate = min(p.rate*paceGrowth, maxPace)
	default:
		p.rate = min(p.rate*paceGrowth, max(p.ceiling, p.rate*carefulPaceGrowth), maxPace)
	}
	p.sent, p.lost, p.limited = 0, 0, false
}

func (r *readerProxy) startPace() {
	r.pace.rate = initialPace
	if r.AnswersLate {
		r.pace.rate = initialLatePace
	}
}

// paces reports whether a change, which may be nil, waits for the reader's pacer.
func (r *readerProxy) paces(c *history.Change) bool {
	return !r.Native && c != nil && (r.AnswersLate && r.Reliable || len(c.Payload.Contents()) > capacity(&r.Route))
}

// midChange reports whether another vendor's reader has been sent only part of a change.
// The rest follows whatever the window, since the reader cannot acknowledge a part.
func (r *readerProxy) midChange() bool { return !r.Native && r.next.fragment != 0 }

// sharedBurst is how many bytes of paced changes may go to some readers that are level with each other.
func (w *Writer) sharedBurst(readers []*readerProxy, now clock.Time) int {
	burst := history.Unlimited
	if readers[0].Native {
		return burst
	}
	for _, r := range readers {
		if !r.Reliable {
			r.pace.rate = w.bestEffortPace(r)
		}
		burst = min(burst, r.pace.allowance(now))
	}
	return burst
}

// bestEffortPace is as slow as the writer can afford, since the reader says nothing of what it can take.
func (w *Writer) bestEffortPace(r *readerProxy) float64 {
	c := w.find(r, r.next.seq)
	if c == nil {
		return initialPace
	}
	backlog := float64(len(c.Payload.Contents())) * float64(w.log.Last()-c.Seq+1)
	return min(max(backlog/bestEffortDelay.Seconds(), initialPace), maxPace)
}

// postponeHeartbeat is for a reader that is still being sent something. It would take the rest for lost.
func (r *readerProxy) postponeHeartbeat(now clock.Time) {
	r.heartbeat.repeatAt = max(now, r.pace.due()).Add(r.heartbeatPeriod(false, now))
}

// pauseWithinChange ends a burst that leaves a reliable reader with part of a change.
func (w *Writer) pauseWithinChange(out *Outbox, r *readerProxy, now clock.Time) {
	r.postponeHeartbeat(now)
	if r.RepairsEarly {
		h := w.nextHeartbeat(r)
		h.Last, h.Final = r.next.seq, true
		out.reserveControl(wire.HeartbeatSize)
		out.buf = h.Append(out.buf)
	}
}

// lostBefore returns the fragment from which a request shows no loss. A reader that repairs early
// also asks for the rest of the change that is being sent, which is the last run in its request.
func (r *readerProxy) lostBefore(m *wire.NackFrag) wire.FragmentNumber {
	if !r.RepairsEarly || m.Seq != r.next.seq {
		return allFragments
	}
	var start, end wire.FragmentNumber
	for n := range m.Missing.All() {
		if n != end {
			start = n
		}
		end = n + 1
	}
	return start
}

// pinUnfinished keeps the change that a best-effort reader has part of, and no other.
// Otherwise a keep-last writer that outpaces it would never complete one.
func (w *Writer) pinUnfinished(out *Outbox, r *readerProxy) {
	if r.pinned.Payload != nil && r.pinned.Seq < r.next.seq {
		out.Flush()
		r.unpin()
	}
	if r.next.fragment == 0 {
		return
	}
	if c := w.find(r, r.next.seq); c != nil && c.Seq == r.next.seq {
		r.pin(c)
	}
}
