package rtps

import (
	"math/rand/v2"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

const (
	// challengeSpan is how many sequence numbers a challenge uses. All but three carry a secret bit.
	challengeSpan = 64
	// A reader may spend time on each number that a writer skips, so a writer sets aside
	// spansAtOnce spans at once, and then one in each spanInterval.
	spansAtOnce  = 256
	spanInterval = 50 * time.Millisecond
	// promptChallenges is how many are put to a reader without a pause.
	promptChallenges = 3
)

// challenge finds out, in plain RTPS, whether a reader receives at its address. A heartbeat
// announces a span of numbers that hold no change, and a GAP withdraws a random half. The
// reader asks for the others, which nobody can list who did not see the GAP.
//
// The first span of the log serves every new reader. One that is past it, because it has
// moved or has outlived our record of it, gets a span of its own at the log's end.
type challenge struct {
	doubted  bool // the reader has yet to pass one at its present address
	attempts uint
	span     wire.SequenceNumber // where the open challenge starts, or zero
	holes    uint64              // a bit for each number of the span that the reader should ask for
}

// doubt starts or ends the challenges to a reader, which is about to be given new routes.
func (r *readerProxy) doubt(remote *RemoteReader) {
	if r.doubted != remote.Unvalidated || r.Route.Locator.Address != remote.Route.Locator.Address {
		r.challenge = challenge{doubted: remote.Unvalidated} // the old address knows the open one
		r.owed = r.owed || r.doubted
	}
}

// open holds the reader's changes back until it answers.
func (r *readerProxy) open(span wire.SequenceNumber) {
	// The first and the last hole fix the extent of the answer, and a GAP starts with a range.
	// The generator is ChaCha8, seeded by the system.
	r.span, r.holes = span, rand.Uint64()&^2|1|1<<(challengeSpan-1)
	r.confirmed, r.greeted = false, false
	r.attempts++
}

// canChallenge reports whether a reader has all of the log, and a span can be set aside for it.
func (w *Writer) canChallenge(r *readerProxy, now clock.Time) bool {
	return r.confirmed && r.acked > w.log.Last() && w.spansUntil.Sub(now) < spansAtOnce*spanInterval
}

// challenge sends a doubted reader its challenge in place of a heartbeat, if it can have one now.
func (w *Writer) challenge(out *Outbox, r *readerProxy, now clock.Time) (sent bool) {
	if r.span == 0 {
		if !w.canChallenge(r, now) {
			return false
		}
		w.spansUntil = max(w.spansUntil, now).Add(spanInterval)
		r.open(w.log.Skip(challengeSpan))
		r.next = position{seq: w.log.Last() + 1}
	}
	g := wire.Gap{Endpoints: w.endpoints(r), Start: r.span + 1, List: wire.SequenceNumberSet{Base: r.span + 2}}
	for i := range wire.SequenceNumber(challengeSpan) {
		if r.holes>>i&1 == 0 {
			g.List.Add(r.span + i)
		}
	}
	w.heartbeats++
	h := wire.Heartbeat{Endpoints: g.Endpoints, First: r.span, Last: r.span + challengeSpan - 1, Count: w.heartbeats}
	out.reserve(g.Size() + wire.HeartbeatSize)
	out.buf = h.Append(g.Append(out.buf))
	r.owed = false
	return true
}

// judgeAnswer ends the open challenge, unless the ACKNACK was sent before the reader saw it.
func (w *Writer) judgeAnswer(r *readerProxy, missing *wire.SequenceNumberSet) (ended bool) {
	if missing.Base < r.span || missing.Base == r.span && missing.Empty() {
		return false
	}
	var asked uint64
	for seq := range missing.All() {
		asked |= 1 << (seq - r.span)
	}
	if r.span = 0; asked == r.holes {
		r.doubted = false
		w.config.Proved(r.GUID.Prefix, r.Route.Locator)
	}
	return true
}
