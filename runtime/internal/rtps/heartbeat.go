package rtps

import (
	"cmp"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/backoff"
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// heartbeatTiming decides when a reader is sent a heartbeat, and when that asks for an answer (8.4.2.2).
type heartbeatTiming struct {
	due        bool       // one that asks is to be sent now
	sentAt     clock.Time // of the last one
	repeatAt   clock.Time
	unanswered uint // repeats since the reader last made progress

	// Where the stream stood at the last one that asked.
	askedAt    clock.Time
	askedBytes int64
	askedSeq   wire.SequenceNumber
}

// answers reports whether the reader answers heartbeats.
func (r *readerProxy) answers() bool { return r.Reliable || r.Native && !r.confirmed }

// outstanding reports whether an answer would tell the writer anything.
func (r *readerProxy) outstanding() bool {
	return r.answers() && (!r.confirmed || r.acked < r.next.seq || r.next.fragment != 0 || r.challenge.needed)
}

// heartbeatPeriod is how long to wait before a heartbeat is repeated.
func (r *readerProxy) heartbeatPeriod(urgent bool, now clock.Time) time.Duration {
	period := 2 * r.flow.rtt
	switch {
	case !r.confirmed:
		return firstHeartbeatRetry.Delay(r.heartbeat.unanswered)
	case r.challenge.needed && r.acked == r.next.seq:
		return firstHeartbeatRetry.Delay(r.challenge.attempts + r.heartbeat.unanswered)
	case r.flow.lossy(now) && r.Native:
		period += lossyMargin
	case urgent || r.flow.lossy(now):
		period += urgentMargin
	default:
		period += idleMargin
	}
	retry := backoff.Exponential{First: period, Max: max(maxHeartbeatPeriod, 2*r.flow.rtt)}
	return retry.Delay(max(r.heartbeat.unanswered, promptHeartbeats) - promptHeartbeats)
}

// hurry brings the next heartbeat forward to one period from now.
func (r *readerProxy) hurry(urgent bool, now clock.Time) {
	r.heartbeat.repeatAt = min(r.heartbeat.repeatAt, now.Add(r.heartbeatPeriod(urgent, now)))
}

// shouldAsk reports whether the heartbeat that follows new data asks for an answer.
func (w *Writer) shouldAsk(r *readerProxy, now clock.Time) bool {
	h, f := &r.heartbeat, &r.flow
	interval := ackInterval
	if f.lossy(now) {
		interval = f.rtt / 4
	} else if r.Route.Lossless {
		interval = losslessAckInterval
	}
	overdue := now.Sub(h.askedAt) >= interval || now.Sub(h.sentAt) >= steadyPause
	muchSent := r.next.seq-h.askedSeq >= wire.SequenceNumber(w.config.AskEvery) || f.sent-h.askedBytes >= int64(min(f.window/4, ackBytes))
	return h.due || r.challenge.needed || overdue || muchSent || f.room() == 0
}

// nextHeartbeat announces only what r has been sent, so that whatever it lacks needs repair.
func (w *Writer) nextHeartbeat(r *readerProxy) wire.Heartbeat {
	first := w.first(r)
	last := max(r.next.seq, first) - 1
	// Another vendor's reader cannot be told that there is more. After an outage it would take
	// a low number for a restart, or for all that it has to catch up with.
	if !r.Native {
		last = max(last, min(r.missed.until-1, w.log.Last()))
	}
	if r.AnswersOnlyFromOne && r.Durable && !r.confirmed {
		first, last = 1, 0
	}
	w.heartbeats++
	return wire.Heartbeat{Endpoints: w.endpoints(r), First: first, Last: last, Count: w.heartbeats, More: r.Native && last < w.log.Last()}
}

// sendHeartbeat follows every transmission, so that a reader learns of a loss at once.
// Unless it asks for an answer, a reader that lacks nothing stays silent.
func (w *Writer) sendHeartbeat(out *Outbox, r *readerProxy, ask bool, now clock.Time) {
	timing := &r.heartbeat
	timing.sentAt = now
	timing.repeatAt = min(now.Add(r.heartbeatPeriod(w.urgent || r.flow.room() == 0, now)), r.lastCall(now))
	if !ask && r.Route.Lossless {
		return
	}
	if r.challenge.needed && w.sendChallenge(out, r, now) {
		return
	}
	w.flushGap(out, r)
	h := w.nextHeartbeat(r)
	h.Final = !ask
	// After a change of QoS, the reader may still follow an earlier match. What lies between is no loss.
	out.gap(wire.Gap{Endpoints: h.Endpoints, NewMatch: true}, span{1, r.startsAt})
	if r.Reliable && r.next.fragment != 0 && r.Native {
		part := wire.HeartbeatFrag{Endpoints: h.Endpoints, Seq: r.next.seq, Last: r.next.fragment, Count: h.Count}
		out.reserveControl(wire.HeartbeatFragSize + wire.HeartbeatSize)
		out.buf = part.Append(out.buf)
	}
	out.reserveControl(wire.HeartbeatSize)
	out.buf = h.Append(out.buf)
	if ask {
		r.flow.probe(h.Count, h.Last, now)
		r.silentSince = cmp.Or(r.silentSince, now)
		timing.due, timing.askedAt, timing.askedBytes, timing.askedSeq = false, now, r.flow.sent, r.next.seq
	}
}

// AssertLiveliness tells every reader that the writer is alive (8.7.2.2).
func (w *Writer) AssertLiveliness(out *Outbox) {
	for _, r := range w.readers {
		h := w.nextHeartbeat(r)
		h.Final, h.Liveliness = true, true
		out.address(&r.Route, r.GUID.Prefix)
		w.flushGap(out, r)
		out.reserve(wire.HeartbeatSize)
		out.buf = h.Append(out.buf)
	}
	out.Flush()
}
