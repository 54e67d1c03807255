package engine

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/rtps"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// fullTooLong is how long a reader may hold its writers back before its monitor is told.
const fullTooLong = 2 * time.Second

// ReaderMonitor is told what happens to a reader, under the reader's lock.
type ReaderMonitor interface {
	DeadlineMissed(wire.KeyHash)
	LivelinessChanged(writer wire.GUID, alive bool)
	SamplesLost(writer wire.GUID, count int64)
	SampleRejected(writer wire.GUID, instance wire.KeyHash, why history.Refusal)
	// FirstDrop reports the first drop of each cause that an operator should hear of.
	FirstDrop(writer wire.GUID, cause drops.Cause, detail error)
	// StaysFull reports, once, that the history has held a writer back for long.
	StaysFull()
}

// Filter decides which values enter a reader's history.
type Filter struct {
	// Into is where a value is decoded before Keep is called, with no lock held.
	Into Target
	Keep func() bool
}

// ReaderConfig describes a reader.
type ReaderConfig struct {
	ID  wire.EntityID
	QoS qos.Reader
	// Scratch is a value of the reader's type that the reader may use, or nil if it has no type.
	Scratch cdr.Message
	Filter  *Filter
	Monitor ReaderMonitor // nil for a built-in reader
}

// Reader takes samples from the writers that it is matched with.
type Reader struct {
	endpoint
	config  ReaderConfig
	history *history.Reader
	shared  rtps.Reader

	inlets    map[wire.GUID]*inlet
	blocked   []*inlet // those with a change that waits for room, or for the filter
	fullSince clock.Time
	former    formerWriters

	key   []byte // scratch
	wall  wallClock
	fresh bool          // something has been queued that takers have not been told of
	ready chan struct{} // nil until asked for

	handler atomic.Pointer[Handler]
	serving bool
	slow    atomic.Bool
	stopped atomic.Bool // closed, for the handler, which holds no lock
}

// NewReader returns a reader that has no writers.
func (e *Engine) NewReader(config ReaderConfig) *Reader {
	q := &config.QoS
	kept := history.ReaderConfig{
		Depth: history.Unlimited, Limits: history.Limits(q.EffectiveLimits()),
		Exclusive: q.Ownership == qos.Exclusive, BySourceTime: q.DestinationOrder == qos.BySource,
		KeepLastFiltered: q.Reliability == qos.Reliable, Verbatim: !config.ID.IsUser(),
	}
	if depth := q.History.Depth(); depth != 0 {
		kept.Depth, kept.Limits = depth, keepLastLimits(q.Limits)
	}
	if config.Filter != nil {
		config.Filter.Into.contained = true
	}
	r := &Reader{config: config, inlets: make(map[wire.GUID]*inlet)}
	r.engine, r.id, r.timer = e, config.ID, e.NewTimer(r.tick)
	r.config.Monitor = cmp.Or[ReaderMonitor](config.Monitor, unmonitored{e.Log})
	r.history = history.NewReader(kept, &r.Drops)
	r.shared = rtps.Reader{
		ID: config.ID, Buffers: &r.history.Buffers, Reassembly: &e.reassembly, Lock: &r.mu,
		MaxAhead: e.Limits.OutOfOrderSamples, MaxAheadBytes: e.Limits.OutOfOrderBytes,
	}
	r.SetQoS(config.QoS)
	return r
}

// unmonitored serves a built-in reader.
type unmonitored struct{ log *slog.Logger }

func (unmonitored) DeadlineMissed(wire.KeyHash)                             {}
func (unmonitored) LivelinessChanged(wire.GUID, bool)                       {}
func (unmonitored) SamplesLost(wire.GUID, int64)                            {}
func (unmonitored) SampleRejected(wire.GUID, wire.KeyHash, history.Refusal) {}
func (unmonitored) StaysFull()                                              {}

func (u unmonitored) FirstDrop(writer wire.GUID, cause drops.Cause, detail error) {
	u.log.Warn("a sample of a built-in topic was dropped; more of the kind are only counted", "writer", writer, "counter", cause, "reason", detail)
}

// SetQoS applies the policies that can change.
func (r *Reader) SetQoS(q qos.Reader) {
	r.change(func(now clock.Time) {
		r.history.SetTiming(history.ReaderTiming{
			Deadline: q.Deadline, MinSeparation: q.MinSeparation,
			PurgeDisposed: q.PurgeDisposedAfter, PurgeNoWriters: q.PurgeNoWritersAfter,
		}, now)
	})
}

// change applies something that may queue samples, from outside a pump.
func (r *Reader) change(apply func(now clock.Time)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return
	}
	apply(r.engine.Now())
	r.fresh = true
	if _, due := r.publish(); due {
		go r.serve()
	}
}

// publish tells takers of new samples. It reports whether that woke a goroutine, and
// whether the caller must see that serve is called.
func (r *Reader) publish() (woke, due bool) {
	if r.fresh {
		r.fresh = false
		woke = r.wake()
		woke = r.signalReady() || woke
	}
	r.timer.FireBy(r.history.Due())
	if due = !r.serving && r.hasUserWork(); due {
		r.serving = true
	}
	return woke, due
}

// Feed adds a change that comes from within the participant, and has no payload.
// source is the same at every call.
func (r *Reader) Feed(source *history.Source, origin *history.Origin, instance wire.KeyHash, status wire.Status) {
	r.change(func(now clock.Time) {
		source.Origin = origin
		at := r.wall.at(r.engine, now)
		r.history.Add(r.history.Lookup(instance), &history.Arrival{
			Source: source, Attributes: wire.Attributes{Status: status, Timestamp: at}, Hash: instance, Received: now, ReceivedAt: at,
		})
	})
}

// resume offers the history the changes that it had no room for.
func (r *Reader) resume(now clock.Time) {
	// Taking turns keeps one writer from using all the room.
	first := r.blocked[0]
	copy(r.blocked, r.blocked[1:])
	r.blocked[len(r.blocked)-1] = first
	r.blocked = slices.DeleteFunc(r.blocked, func(in *inlet) bool {
		in.Deliver(now)
		if in.listed = in.Blocked(); !in.gone {
			in.answer(now)
		}
		switch {
		case in.listed:
		case in.gone:
			in.finish(now)
			r.timer.FireBy(now) // its successor may have had its turn
		case in.lapsed:
			in.loseInstances(now) // which the backlog has revived
		}
		return !in.listed
	})
	if len(r.blocked) == 0 && r.fullSince != clock.Never {
		r.fullSince = 0
	}
}

func (r *Reader) tick(clock.Time) {
	r.change(func(now clock.Time) {
		r.history.Expire(now, r.config.Monitor.DeadlineMissed)
		for _, in := range r.inlets {
			in.checkLease(now)
			in.answer(now)
		}
		if len(r.blocked) != 0 {
			r.resume(now)
		}
		if r.fullSince == 0 {
			return
		}
		if due := r.fullSince.Add(fullTooLong); now < due {
			r.timer.FireBy(due)
		} else {
			r.fullSince = clock.Never
			r.config.Monitor.StaysFull()
		}
	})
}

// WaitMatched waits until the reader has n writers.
func (r *Reader) WaitMatched(ctx context.Context, n int) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.until(ctx, func() bool { return len(r.inlets) >= n }, nil)
}

// Close frees the reader. It acknowledges what has arrived, so that writers do not take
// those samples for undelivered.
func (r *Reader) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return
	}
	r.closed = true
	r.stopped.Store(true)
	r.handler.Store(nil)
	now := r.engine.Now()
	for _, in := range r.inlets {
		if in.OweAcknowledgement() {
			in.answer(now)
		}
		in.detach()
		in.Close()
	}
	for _, in := range r.blocked {
		in.Close()
	}
	r.inlets, r.blocked, r.former = nil, nil, formerWriters{}
	r.history = history.NewReader(history.ReaderConfig{}, &r.Drops)
	r.shared = rtps.Reader{}
	r.timer.Stop()
	r.wake()
	if r.ready != nil {
		close(r.ready)
	}
}

// Stats returns the reader's figures.
func (r *Reader) Stats() Stats {
	r.mu.Lock()
	defer r.mu.Unlock()
	return Stats{Traffic: r.total, Held: r.history.Held(), Waiting: r.shared.Ahead(), Instances: r.history.InstanceCount()}
}
