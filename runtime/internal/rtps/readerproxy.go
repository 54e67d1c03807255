package rtps

import (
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
	// MaxSilence is how long it may leave heartbeats unanswered and still hold the writer back,
	// for its participant can live on after it has stopped matching. Zero means for ever.
	MaxSilence time.Duration
	// Unvalidated has a reliable, durable reader challenged until it shows that Route reaches it.
	Unvalidated bool
	// Incarnation differs between runs of a participant that keeps its GUID.
	Incarnation int64
}

// Encoding is how a reader wants its data. Only readers of one manner can share a datagram.
type Encoding struct {
	Native       bool // it is zdds, and sends receipts
	BareKeys     bool // it wants Cyclone 0.10's layout of a key
	HashOnlyKeys bool // it is told of a dispose by the key hash alone
}

const (
	// askInterval is how long a steady writer on a clean path goes without asking for an
	// acknowledgement. Asking with each sample would double the packets and the wake-ups.
	askInterval         = 100 * time.Millisecond
	losslessAskInterval = time.Second
	// A writer that pauses longer than this asks each time, or its timer would have to.
	steadyPause = 20 * time.Millisecond
	// askBytes keeps what awaits acknowledgement within the processor's cache.
	askBytes = 96 << 10
	// The least time that a writer waits for an answer, by how much the answer matters.
	idlePatience  = steadyPause + 5*time.Millisecond
	eagerPatience = 2 * time.Millisecond
	lossyPatience = 50 * time.Microsecond
	firstPatience = 60 * time.Millisecond
	maxPatience   = time.Second

	// Other vendors do not say how much they can take, and repair slowly what overflows.
	foreignMinWindow = 64 << 10
	foreignMaxWindow = 512 << 10
)

// readerProxy is a writer's record of one reader.
type readerProxy struct {
	RemoteReader
	flow
	repairs
	challenge

	start wire.SequenceNumber // the first change meant for the reader
	acked wire.SequenceNumber // it has every change before this
	next  position            // it has been sent everything before this
	// untold is where a run of changes for other participants began, if no GAP has covered it.
	untold wire.SequenceNumber
	// pinned is a fragmented change that is kept for this reader even if a newer one replaces
	// it. Otherwise a writer that outpaces the link would never complete one.
	pinned history.Change

	confirmed   bool       // it has answered a heartbeat, so it knows the writer
	greeted     bool       // it has asked for a heartbeat, which shows the same
	dormant     bool       // it has been silent for too long, and is not waited for
	silentSince clock.Time // the first question that it has not answered
	ackCount    counter
	nackCount   counter

	owed        bool       // a heartbeat that asks for an answer is due
	toldAt      clock.Time // of the last heartbeat
	askedAt     clock.Time
	askedBytes  int64
	askedSeq    wire.SequenceNumber
	probeAt     clock.Time
	unanswered  uint // heartbeats sent by the timer since the reader last made progress
	sharing     bool // its latest changes went by multicast
	transmitted bool // served in a cohort, during this Transmit
}

// counter drops control submessages that are repeated or overtaken.
type counter struct {
	last wire.Count
	at   clock.Time
}

// fresh reports whether count is new. After a silence any count is, since a peer that
// forgot us starts again.
func (c *counter) fresh(count wire.Count, now clock.Time) bool {
	if !count.After(c.last) && now.Sub(c.at) < 500*time.Millisecond {
		return false
	}
	c.last, c.at = count, now
	return true
}

func (r *readerProxy) setRoutes(route, multicast transport.Route) {
	if capacity(&route) != capacity(&r.Route) {
		r.next.fragment = 0 // the change may be cut otherwise
	}
	if route != r.Route {
		r.measured, r.unanswered, r.probeAt = false, 0, 0
	}
	r.Route, r.Multicast = route, multicast
	if r.Native {
		r.bound(max(8<<10, route.MaxDatagram), route.Capacity)
	} else {
		r.bound(foreignMinWindow, min(route.Capacity, foreignMaxWindow))
	}
}

// answers reports whether the reader answers heartbeats.
func (r *readerProxy) answers() bool { return r.Reliable || r.Native && !r.confirmed }

// outstanding reports whether an answer would tell the writer anything.
func (r *readerProxy) outstanding() bool {
	return r.answers() && (!r.confirmed || r.acked < r.next.seq || r.next.fragment != 0 || r.doubted)
}

// budget is how many bytes of new data the reader may be sent now.
func (r *readerProxy) budget() int {
	switch {
	case !r.Reliable:
		return history.Unlimited
	case !r.confirmed && (!r.greeted || r.StartsAtHeartbeat):
		return 0 // it would drop the data, or may not exist at all
	}
	return r.room()
}

// patience is how long to wait before a heartbeat is repeated.
func (r *readerProxy) patience(eager bool, now clock.Time) time.Duration {
	wait := 2 * r.rtt
	switch {
	case !r.confirmed: // the reader asks too, once it knows the writer
		return min(firstPatience<<min(r.unanswered, 16), maxPatience)
	case r.doubted && r.acked == r.next.seq: // until its next challenge
		return min(firstPatience<<min(r.attempts+r.unanswered, 16), maxPatience)
	case r.lossy(now) && r.Native:
		wait += lossyPatience
	case eager || r.lossy(now):
		wait += eagerPatience
	default:
		wait += idlePatience
	}
	// One lost heartbeat is no sign of a dead reader, so the first few are repeated promptly.
	return min(wait<<min(max(r.unanswered, 2)-2, 16), max(maxPatience, 2*r.rtt))
}

func (r *readerProxy) wantsAnswer(every wire.SequenceNumber, now clock.Time) bool {
	interval := askInterval
	if r.lossy(now) {
		interval = r.rtt / 4
	} else if r.Route.Lossless {
		interval = losslessAskInterval
	}
	return r.owed || r.doubted || now.Sub(r.askedAt) >= interval || now.Sub(r.toldAt) >= steadyPause || r.next.seq-r.askedSeq >= every ||
		r.sent-r.askedBytes >= int64(min(r.window/4, askBytes)) || r.room() == 0
}
