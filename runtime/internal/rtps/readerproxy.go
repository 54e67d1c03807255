package rtps

import (
	"cmp"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// RemoteReader is what a Writer must know of a reader.
type RemoteReader struct {
	GUID      wire.GUID
	Route     transport.Route
	Multicast transport.Route // zero unless data may go that way
	Reliable  bool
	Durable   bool // it gets the changes from before the match
	Encoding
	// StartsAtHeartbeat marks a reader that ignores all that the first heartbeat it sees has
	// announced. Nothing is announced to it until it has answered one.
	StartsAtHeartbeat bool
	// AnswersOnlyFromOne marks a durable reader that is told of an empty writer until it has answered.
	AnswersOnlyFromOne bool
	// SharesStream marks a reader that acts on what is sent to any reader of its participant.
	// A GAP for it would hide a directed change from its neighbour.
	SharesStream bool
	// AnswersLate marks a reader that waits before it answers a heartbeat, so that its round trip says nothing of the path.
	AnswersLate bool
	// AsksForNextFragment marks a reader whose request for one fragment may stand for all from there.
	AsksForNextFragment bool
	// RepairsEarly marks a reader that is told of a change while it is still being sent, so that repair can begin.
	RepairsEarly bool
	// MaxSilence is how long it may leave heartbeats unanswered and still hold the writer back,
	// for its participant can live on after it has stopped matching. Zero means for ever.
	MaxSilence time.Duration
	// Unvalidated has a reliable, durable reader challenged until it shows that Route reaches it.
	Unvalidated bool
	// Watcher marks a reader that must never hold the writer back. Confirmed leaves it out if it is Uncounted.
	Watcher, Uncounted bool
	// Filter, unless nil, selects the values that it is sent.
	Filter Filter
	// Incarnation differs between runs of a participant that keeps its GUID.
	Incarnation int64
}

// Encoding is how a reader wants its data. Only readers that agree in it can share a datagram.
type Encoding struct {
	Native       bool // it is zdds, and sends receipts
	BareKeys     bool // it wants Cyclone 0.10's layout of a key
	HashOnlyKeys bool // it is told of a dispose by the key hash alone
	OneFragment  bool // it wants each fragment in a submessage of its own
	RelatedIn    wire.RelatedParameters
	Form         *Form // nil if it takes the log's payloads
}

// readerProxy is a writer's record of one reader (8.4.7.5). This file has its place in the
// stream; each of the other parts has a file of its own.
type readerProxy struct {
	RemoteReader
	index int // in Writer.readers

	acked wire.SequenceNumber // it needs no change before this
	next  position            // it has been sent everything before this
	// pendingGap is where a run of changes that are not for it began, until a GAP covers the run.
	pendingGap wire.SequenceNumber
	// forOthers spans the changes for other readers that it has not acknowledged.
	forOthers span
	// pinned is a fragmented change that is kept for this reader even if a newer one replaces
	// it. Otherwise a writer that outpaces the link would never complete one.
	pinned history.Change
	// selection is nil for a reader with no filter.
	selection *selection

	presence
	heartbeat heartbeatTiming
	flow      flow
	pace      pacer
	repair    repairQueue
	challenge challenge
	group     groupMembership
}

// span is the sequence numbers from one up to, but excluding, another.
type span struct{ from, until wire.SequenceNumber }

func (s span) empty() bool { return s.from >= s.until }

func (s span) contains(seq wire.SequenceNumber) bool { return s.from <= seq && seq < s.until }

func (r *readerProxy) setRoutes(route, multicast transport.Route) {
	if capacity(&route) != capacity(&r.Route) {
		r.next.fragment = 0 // the change may be cut otherwise
	}
	if route != r.Route {
		r.flow.measured, r.heartbeat.unanswered, r.heartbeat.repeatAt = false, 0, 0
	}
	r.Route, r.Multicast, r.flow.local = route, multicast, route.Local || route.Lossless
	switch {
	case r.Native:
		r.flow.bound(max(nativeMinWindow, route.MaxDatagram), route.Capacity)
	case r.AnswersLate:
		r.flow.bound(lateWindow, lateWindow)
	default:
		r.flow.bound(foreignMinWindow, min(route.Capacity, foreignMaxWindow))
	}
}

// wants is the one test of whether a reader may be sent a change, first or again.
func (r *readerProxy) wants(c *history.Change) bool {
	if r.isPast(c.Seq) {
		return false
	}
	if r.selection != nil && !r.seesAll(c.Seq) && !r.selection.passes(c) {
		return false
	}
	if r.Form != nil && len(r.Form.payload(c)) == 0 {
		return false
	}
	if c.Extras == nil {
		return true
	}
	if r.SharesStream {
		return c.IsFor(wire.GUID{Prefix: r.GUID.Prefix})
	}
	return c.IsFor(r.GUID)
}

// isPast reports whether a number is from before a volatile reader's time. A reader that
// starts at a heartbeat skips those by itself, and may ask on behalf of an older one beside it.
func (r *readerProxy) isPast(seq wire.SequenceNumber) bool {
	return seq < r.acked && !r.Durable && !r.StartsAtHeartbeat
}

// passOver notes a change that the reader does not want. It is told when it is next sent one.
func (r *readerProxy) passOver(seq wire.SequenceNumber) {
	r.pendingGap = cmp.Or(r.pendingGap, seq)
	if r.forOthers.empty() {
		r.forOthers.from = seq
	}
	r.forOthers.until = seq + 1
}

// find returns the oldest change numbered seq or later that the writer still has for r, or nil.
func (w *Writer) find(r *readerProxy, seq wire.SequenceNumber) *history.Change {
	if seq < r.missed.until {
		return w.findMissed(r, seq)
	}
	c := w.log.From(seq)
	if r.pinned.Payload != nil && r.pinned.Seq >= seq && (c == nil || r.pinned.Seq < c.Seq) {
		return &r.pinned
	}
	return c
}

// first is the oldest number that r is told of. It counts as lost whatever it lacks before that.
func (w *Writer) first(r *readerProxy) wire.SequenceNumber {
	first := w.log.First()
	if r.pinned.Payload != nil {
		first = min(first, r.pinned.Seq)
	}
	// Cyclone applies one reader's heartbeat to all in its process, so only zdds gets its own start.
	if r.Native && !r.Durable {
		first = max(first, r.acked)
	}
	if r.Native && (r.acked < r.missed.until || r.selection != nil && r.Reliable) {
		first = min(first, r.acked)
	}
	if r.Reliable && !r.forOthers.empty() {
		first = min(first, r.forOthers.from)
	}
	return first
}

// budget is how many bytes of new data the reader may be sent now.
func (r *readerProxy) budget() int {
	switch {
	case !r.Reliable:
		return history.Unlimited
	case r.inactive, !r.confirmed && (!r.askedForHeartbeat || r.StartsAtHeartbeat):
		return 0 // it would drop the data, or may not exist at all
	case r.midChange():
		return max(r.flow.room(), 1)
	}
	return r.flow.room()
}

// counter drops control submessages that are repeated or overtaken (8.3.5.10).
type counter struct {
	last wire.Count
	at   clock.Time
}

// advance reports whether count is new, and if so remembers it.
func (c *counter) advance(count wire.Count, now clock.Time) bool {
	if !count.After(c.last) && now.Sub(c.at) < countMemory {
		return false
	}
	c.last, c.at = count, now
	return true
}
