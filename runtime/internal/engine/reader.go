package engine

import (
	"cmp"
	"context"
	"log/slog"
	"sync/atomic"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/receive"
	"github.com/zdds-go/zdds/runtime/internal/rtps"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// ReaderMonitor is told what happens to a reader, under the reader's lock.
type ReaderMonitor interface {
	DeadlineMissed(wire.KeyHash)
	LivelinessChanged(writer wire.GUID, alive bool)
	SamplesLost(writer wire.GUID, count int64)
	SampleRejected(writer wire.GUID, instance wire.KeyHash, why history.Refusal)
	// FirstDrop reports the first drop of each cause that an operator should hear of.
	FirstDrop(writer wire.GUID, cause drops.Cause, detail error)
	// Stalled reports each change of Reader.Stalled.
	Stalled(bool)
}

// ReaderConfig describes a reader.
type ReaderConfig struct {
	ID  wire.EntityID
	QoS qos.Reader
	// Scratch is a value of the reader's type that the reader may use, or nil if it has no type.
	Scratch cdr.Message
	// AnyVersion says that takers decode with the writer's type, so that Scratch serves only for keys.
	AnyVersion bool
	// Verbatim has a user's reader queue each change as it came, as built-in ones do.
	Verbatim bool
	Filter   *Filter
	Monitor  ReaderMonitor // nil for a built-in reader
}

// Reader takes samples from the writers that it is matched with.
type Reader struct {
	endpoint
	config  ReaderConfig
	history *history.Reader
	proxies rtps.Reader
	content *contentFilter // nil if it has none

	matches     map[wire.GUID]*matchedWriter
	writerCount int                          // of matches, less those that are ignored
	draining    map[wire.GUID]*matchedWriter // matches that have ended, while their changes wait
	former      formerWriters
	backlog     backlog

	takers takers
	calls  calls

	key         []byte      // scratch
	news        bool        // something has been queued that takers have not been told of
	undecodable bool        // some value has been
	stopped     atomic.Bool // closed, for the handler, which holds no lock
}

// NewReader returns a reader that has no writers.
func (e *Engine) NewReader(config ReaderConfig) *Reader {
	if config.Filter != nil {
		config.Filter.Into.recovers = true
	}
	config.Monitor = cmp.Or[ReaderMonitor](config.Monitor, unmonitored{e.Log})
	r := &Reader{config: config, matches: make(map[wire.GUID]*matchedWriter)}
	r.engine, r.id, r.timer = e, config.ID, e.NewTimer(r.tick)
	r.calls.task.Run, r.calls.task.User = r.runCalls, config.ID.IsUser()
	r.history = history.NewReader(readerHistory(&config), &r.Drops)
	limits, reassembly := e.limitsOf(config.ID)
	r.proxies = rtps.Reader{
		ID: config.ID, Buffers: &r.history.Buffers, Reassembly: reassembly, Lock: &r.mu,
		MaxAhead: limits.OutOfOrderSamples, MaxAheadBytes: limits.OutOfOrderBytes,
	}
	r.SetQoS(config.QoS)
	return r
}

func readerHistory(config *ReaderConfig) history.ReaderConfig {
	q, user := &config.QoS, config.ID.IsUser()
	c := history.ReaderConfig{
		Depth: history.Unlimited, Limits: history.Limits(q.EffectiveLimits()),
		Exclusive: q.Ownership == qos.Exclusive && !q.Role.Watches(), BySourceTime: q.DestinationOrder == qos.BySource,
		KeepLastFiltered: q.Reliability != qos.BestEffort, Filtered: config.Filter != nil,
		NoNotices: user && !config.ID.IsKeyed() && !q.KeylessNotices, Verbatim: !user || config.Verbatim, SharesStandIns: config.Verbatim,
	}
	if depth := q.History.Depth(); depth != 0 && !config.Verbatim {
		c.Depth, c.Limits = depth, keepLastLimits(q.Limits)
		c.KeepsCurrent = depth == 1 && q.Durability != qos.Volatile
	}
	return c
}

// unmonitored serves a built-in reader.
type unmonitored struct{ log *slog.Logger }

func (unmonitored) DeadlineMissed(wire.KeyHash)                             {}
func (unmonitored) LivelinessChanged(wire.GUID, bool)                       {}
func (unmonitored) SamplesLost(wire.GUID, int64)                            {}
func (unmonitored) SampleRejected(wire.GUID, wire.KeyHash, history.Refusal) {}
func (unmonitored) Stalled(bool)                                            {}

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
		r.news = true
	})
}

// change applies something that may queue samples, from outside a receive loop.
func (r *Reader) change(apply func(now clock.Time)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.closed {
		apply(r.engine.Now())
		r.publish(nil)
	}
}

// publish tells takers and the handler of new samples, and reports whether that woke a goroutine.
// loop is the one whose batch brought them, or nil.
func (r *Reader) publish(loop *receive.Loop) (woke bool) {
	if r.news {
		r.news = false
		woke = r.wakeTakers()
	}
	r.timer.FireBy(r.history.Due())
	r.startCalls(loop)
	return woke
}

// Feed adds a change that comes from within the participant, and has no payload.
// source is the same at every call.
func (r *Reader) Feed(source *history.Source, origin *history.Origin, instance wire.KeyHash, status wire.Status) {
	r.change(func(now clock.Time) {
		source.Origin = origin
		at := r.timestamp(now)
		r.history.Add(r.history.Lookup(instance), &history.Arrival{
			Source: source, Attributes: wire.Attributes{Status: status, Timestamp: at}, Hash: instance, Received: now, ReceivedAt: at,
		})
		r.news = true
	})
}

func (r *Reader) tick(clock.Time) {
	r.change(func(now clock.Time) {
		r.history.Expire(now, r.config.Monitor.DeadlineMissed)
		r.news = true
		r.fillRoom(nil, now)
		r.forgetOldInstances(now)
	})
}

// Confirmed reports whether a matched writer has shown that it knows the reader.
func (r *Reader) Confirmed(writer wire.GUID) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	m := r.matches[writer]
	return m != nil && m.Heard()
}

// WaitMatched waits until the reader has n writers.
func (r *Reader) WaitMatched(ctx context.Context, n int) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.until(ctx, &r.waiters, func() bool { return r.writerCount >= n }, nil)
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
	r.calls.handler.Store(nil)
	now := r.engine.Now()
	for _, m := range r.matches {
		m.AcknowledgeNow()
		m.answer(now)
		m.detach()
		m.Close()
	}
	for _, m := range r.draining {
		m.Close()
	}
	r.matches, r.draining, r.backlog, r.former = nil, nil, backlog{}, formerWriters{}
	r.history.Close()
	r.history = history.NewReader(history.ReaderConfig{}, &r.Drops)
	r.proxies = rtps.Reader{}
	r.timer.Stop()
	r.waiters.wakeAll()
	r.takers.close()
	if m := r.takers.member; m != nil {
		m.update(r)
	}
}

// Stats returns the reader's figures.
func (r *Reader) Stats() Stats {
	r.mu.Lock()
	defer r.mu.Unlock()
	return Stats{Traffic: r.total, Held: r.history.Held(), Waiting: r.proxies.Ahead(), Instances: r.history.InstanceCount()}
}
