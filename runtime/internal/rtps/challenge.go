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
// The first span of the log serves every new reader. One that is past it, because it has
// moved or has outlived our record of it, gets a span of its own at the log's end.
type challenge struct {
	needed   bool // the reader has yet to pass one at its present address
	attempts uint
	start    wire.SequenceNumber // of the open challenge's span, or zero
	holes    uint64              // a bit for each number of the span that the reader should ask for
}

func (c *challenge) isOpen() bool { return c.start != 0 }

// revalidate starts or ends the challenges to a reader, which is about to be given new routes.
func (r *readerProxy) revalidate(remote *RemoteReader) {
	if r.challenge.needed != remote.Unvalidated || r.Route.Locator.Address != remote.Route.Locator.Address {
		r.challenge = challenge{needed: remote.Unvalidated} // the old address knows the open one
		r.heartbeat.due = r.heartbeat.due || remote.Unvalidated
	}
}

// openChallenge holds the reader's changes back until it answers.
func (r *readerProxy) openChallenge(start wire.SequenceNumber) {
	// The first and the last hole fix the extent of the answer, and a GAP starts with a range.
	// The generator is ChaCha8, seeded by the system.
	r.challenge.start, r.challenge.holes = start, rand.Uint64()&^2|1|1<<(challengeSpan-1)
	r.challenge.attempts++
	r.confirmed, r.askedForHeartbeat = false, false
}

// canChallenge reports whether a reader has all of the log, and a span can be set aside for it.
func (w *Writer) canChallenge(r *readerProxy, now clock.Time) bool {
	return r.confirmed && r.acked > w.log.Last() && w.spans.Has(spanRate, 1, now)
}

// sendChallenge sends a reader its challenge in place of a heartbeat, if it can have one now.
func (w *Writer) sendChallenge(out *Outbox, r *readerProxy, now clock.Time) (sent bool) {
	c := &r.challenge
	if !c.isOpen() {
		if !w.canChallenge(r, now) {
			return false
		}
		w.spans.Take(spanRate, 1, now)
		r.openChallenge(w.log.Skip(challengeSpan))
		r.next = position{seq: w.log.Last() + 1}
	}
	g := wire.Gap{Endpoints: w.endpoints(r), Start: c.start + 1, List: wire.SequenceNumberSet{Base: c.start + 2}}
	for i := range wire.SequenceNumber(challengeSpan) {
		if c.holes>>i&1 == 0 {
			g.List.Add(c.start + i)
		}
	}
	w.heartbeats++
	h := wire.Heartbeat{Endpoints: g.Endpoints, First: c.start, Last: c.start + challengeSpan - 1, Count: w.heartbeats}
	out.reserve(g.Size() + wire.HeartbeatSize)
	out.buf = h.Append(g.Append(out.buf))
	r.heartbeat.due = false
	return true
}

// checkResponse ends the open challenge, unless the ACKNACK was sent before the reader saw it.
func (w *Writer) checkResponse(r *readerProxy, missing *wire.SequenceNumberSet) (ended bool) {
	c := &r.challenge
	if missing.Base < c.start || missing.Base == c.start && missing.Empty() {
		return false
	}
	var asked uint64
	for seq := range missing.All() {
		asked |= 1 << (seq - c.start)
	}
	c.start = 0
	if asked == c.holes {
		c.needed = false
		w.config.Validated(r.GUID.Prefix, r.Route.Locator)
	}
	return true
}
