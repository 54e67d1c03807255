package rtps

import (
	"math/rand/v2"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// challenge finds out, in plain RTPS, whether a reader receives at its address. A heartbeat
// announces a span of numbers that hold no change, and a GAP withdraws a random half. The
// reader asks for the others, which nobody can list who did not see the GAP.
//
// OpenDDS and Dust DDS do not list them exactly. So a reader that fails is challenged in steps,
// with a span for each: a heartbeat says that the writer starts at a random number of the span, and
// the reader acknowledges all before that number. Every reader must (8.4.12.2), but it takes longer.
//
// The first span of the log serves every new reader. One that is past it, because it has
// moved or has outlived our record of it, gets spans of its own at the log's end.
//
// The random generator is ChaCha8, seeded by the system.
type challenge struct {
	needed   bool // the reader has yet to pass one at its present address
	attempts uint
	start    wire.SequenceNumber // of the open challenge's span, or zero
	holes    uint64              // a bit for each number of the span that the reader should ask for

	steps int                 // that are left, if the challenge is in steps
	first wire.SequenceNumber // what this step's heartbeat announces
}

func (c *challenge) isOpen() bool { return c.start != 0 }

// spans is how many the next challenge takes.
func (c *challenge) spans() int {
	if c.attempts == 0 {
		return 1
	}
	return challengeSteps
}

// step draws a number past the span's start, since an earlier answer may acknowledge all before that.
func (c *challenge) step(start wire.SequenceNumber) {
	c.start, c.first = start, start+1+rand.N[wire.SequenceNumber](challengeSpan)
}

// revalidate starts or ends the challenges to a reader, which is about to be given new routes.
func (r *readerProxy) revalidate(remote *RemoteReader) {
	if r.challenge.needed != remote.Unvalidated || r.Route.Locator.Address != remote.Route.Locator.Address {
		r.challenge = challenge{needed: remote.Unvalidated} // the old address knows the open one
		r.heartbeat.due = r.heartbeat.due || remote.Unvalidated
	}
}

// openChallenge holds the reader's changes back until it answers.
func (r *readerProxy) openChallenge(start wire.SequenceNumber) {
	c := &r.challenge
	if c.attempts == 0 {
		// The first and the last hole fix the extent of the answer, and a GAP starts with a range.
		c.start, c.holes = start, rand.Uint64()&^2|1|1<<(challengeSpan-1)
	} else {
		c.steps = challengeSteps
		c.step(start)
	}
	c.attempts++
	r.confirmed, r.askedForHeartbeat = false, false
}

// canChallenge reports whether a reader has all of the log, and spans can be set aside for it.
func (w *Writer) canChallenge(r *readerProxy, now clock.Time) bool {
	return r.confirmed && r.acked > w.log.Last() && w.spans.Has(spanRate, r.challenge.spans(), now)
}

// sendChallenge sends a reader its challenge in place of a heartbeat, if it can have one now.
func (w *Writer) sendChallenge(out *Outbox, r *readerProxy, now clock.Time) (sent bool) {
	c := &r.challenge
	if !c.isOpen() {
		if !w.canChallenge(r, now) {
			return false
		}
		w.spans.Take(spanRate, c.spans(), now)
		r.openChallenge(w.log.Skip(wire.SequenceNumber(c.spans()) * challengeSpan))
		r.next = position{seq: w.log.Last() + 1}
	}
	w.heartbeats++
	h := wire.Heartbeat{Endpoints: w.endpoints(r), First: c.first, Last: c.first - 1, Count: w.heartbeats}
	if c.steps != 0 {
		out.reserve(wire.HeartbeatSize)
	} else {
		g := c.gap(h.Endpoints)
		h.First, h.Last = c.start, c.start+challengeSpan-1
		out.reserve(g.Size() + wire.HeartbeatSize)
		out.buf = g.Append(out.buf)
	}
	out.buf = h.Append(out.buf)
	r.heartbeat.due = false
	return true
}

func (c *challenge) gap(e wire.Endpoints) wire.Gap {
	g := wire.Gap{Endpoints: e, Start: c.start + 1, List: wire.SequenceNumberSet{Base: c.start + 2}}
	for i := range wire.SequenceNumber(challengeSpan) {
		if c.holes>>i&1 == 0 {
			g.List.Add(c.start + i)
		}
	}
	return g
}

func (c *challenge) isAnsweredBy(missing *wire.SequenceNumberSet) bool {
	if c.steps != 0 {
		return missing.Base == c.first
	}
	var asked uint64
	for seq := range missing.All() {
		asked |= 1 << (seq - c.start)
	}
	return asked == c.holes
}

// checkResponse ends the open challenge, unless the ACKNACK was sent before the reader saw it,
// or steps are left. One wrong answer ends it, so that no step can be guessed at twice.
func (w *Writer) checkResponse(r *readerProxy, missing *wire.SequenceNumberSet) (ended bool) {
	c := &r.challenge
	if missing.Base < c.start || missing.Base == c.start && (missing.Empty() || c.steps != 0) {
		return false
	}
	right := c.isAnsweredBy(missing)
	if right && c.steps > 1 {
		c.steps--
		c.step(c.start + challengeSpan)
		r.heartbeat.due, r.heartbeat.unanswered = true, 0
		return false
	}
	c.start, c.steps = 0, 0
	if right {
		w.config.Validated(r.GUID.Prefix, r.Route.Locator)
	}
	// A neighbour's answer is proof, right or wrong, and further challenges would only hold its topic up.
	c.needed = !right && !w.config.IsValidated(r.GUID.Prefix, r.Route.Locator)
	return true
}
