package engine

import (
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

// dropReaderGone counts the samples that a reliable reader had not acknowledged when it was unmatched.
const dropReaderGone drops.Cause = "reader_left_unacknowledged"

// WriterMonitor is told of a writer's broken promises, under the writer's lock.
type WriterMonitor interface {
	DeadlineMissed(wire.KeyHash)
	LivelinessLost()
	// FirstDrop reports the first drop of each cause that an operator should hear of.
	FirstDrop(writer wire.GUID, cause drops.Cause, detail error)
	// ReaderSilent reports a reader that is no longer waited for, until it answers.
	ReaderSilent(wire.GUID)
}

// WriterConfig describes a writer.
type WriterConfig struct {
	ID  wire.EntityID
	QoS qos.Writer
	// Scratch is a value of the writer's type that the writer may use, or nil if it has no type.
	Scratch cdr.Message
	Format  cdr.Format
	// Monitor is nil for a built-in writer.
	Monitor WriterMonitor
}

// Writer sends samples to the readers that it is matched with.
type Writer struct {
	endpoint
	config  WriterConfig
	history *history.Writer
	machine *rtps.Writer

	key       []byte // scratch
	wall      wallClock
	batch     batch
	tail      *clock.Timer        // sends what is left of a long burst
	acked     wire.SequenceNumber // as last seen; a late joiner moves it back
	sealed    bool                // it takes no more writes
	hideKeys  bool
	eager     int // callers that wait for acknowledgements
	touchedBy *pump
	due       atomic.Int64 // the machine's, for a caller that polls
	hurry     func(clock.Time)

	asserted clock.Time
	lapsed   bool
}

// NewWriter returns a writer that has no readers.
func (e *Engine) NewWriter(config WriterConfig) *Writer {
	kept := writerHistory(&config.QoS)
	w := &Writer{config: config, history: history.NewWriter(kept), asserted: e.Now()}
	w.engine, w.id, w.timer, w.tail = e, config.ID, e.NewTimer(w.tick), e.NewTimer(w.tick)
	w.machine = rtps.NewWriter(rtps.WriterConfig{
		ID:         config.ID,
		AskEvery:   max(min(kept.Limits.Samples, kept.Limits.SamplesPerInstance, qos.DefaultWriterSamples)/4, 1),
		KeepsLast:  kept.Depth != history.Unlimited,
		Directed:   e.Directed || !config.ID.IsUser(),
		Proved:     e.passed,
		Challenges: config.ID == wire.EntityLivelinessWriter,
		GaveUp: func(reader wire.GUID, lacked int) {
			w.countLacked(lacked)
			config.Monitor.ReaderSilent(reader)
		},
	}, &w.history.Log)
	// A timer is too slow for a round trip on a lossy local link.
	w.hurry = func(now clock.Time) {
		if int64(now) >= w.due.Load() {
			w.tick(now)
		}
	}
	if config.QoS.Liveliness == qos.ManualByParticipant {
		e.manualWriters.Add(1)
	}
	e.writers.Store(w.id, w)
	w.SetQoS(config.QoS)
	return w
}

func writerHistory(q *qos.Writer) history.WriterConfig {
	c := history.WriterConfig{Depth: history.Unlimited, Limits: history.Limits(q.EffectiveLimits())}
	if depth := q.History.Depth(); depth != 0 {
		c.Depth, c.Limits = depth, keepLastLimits(q.Limits)
	}
	if q.Durability != qos.Volatile {
		if c.Retain, c.LimitRetained = c.Depth, q.History != 0; q.History == 0 {
			c.Retain = 1
		}
	}
	return c
}

// keepLastLimits leaves out the default limits: depth bounds such a history, which must not block.
func keepLastLimits(set qos.Limits) history.Limits {
	limits := history.Limits(set)
	for _, limit := range []*int{&limits.Samples, &limits.Bytes, &limits.Instances, &limits.SamplesPerInstance} {
		if *limit == 0 {
			*limit = history.Unlimited
		}
	}
	return limits
}

// SetQoS applies the policies that can change.
func (w *Writer) SetQoS(q qos.Writer) {
	w.mu.Lock()
	defer w.mu.Unlock()
	now := w.engine.Now()
	w.config.QoS = q
	w.history.SetTiming(q.Lifespan, q.Deadline, now)
	w.schedule(now)
}

// HideKeys makes the hashes of later instances MD5, however short their keys.
func (w *Writer) HideKeys() { w.change(func() { w.hideKeys = w.id.IsKeyed() }) }

// Match adds a reader, or changes the routes of one that is matched.
func (w *Writer) Match(r rtps.RemoteReader) {
	if p := w.engine.peer(r.GUID.Prefix); p != nil {
		p.Expect(r.Route)
	}
	w.change(func() { w.machine.Match(r) })
}

// Unmatch removes a reader.
func (w *Writer) Unmatch(reader wire.GUID, _ Departure) {
	w.change(func() { w.countLacked(w.machine.Unmatch(reader)) })
}

func (w *Writer) countLacked(n int) {
	if n > 0 && !w.sealed {
		w.Drops.Add(dropReaderGone, n)
	}
}

func (w *Writer) change(apply func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.closed {
		apply()
		w.transmit(w.engine.Now())
		w.wake()
	}
}

func (w *Writer) handleAckNack(from wire.GUIDPrefix, a *wire.AckNack, now clock.Time) {
	if w.machine.HandleAckNack(from, a, now) {
		w.wake()
	}
}

// settle acts on a batch of acknowledgements, and reports whether that woke a goroutine.
func (w *Writer) settle(p *pump, now clock.Time) (woke bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.touchedBy, w.pump = nil, p
	asleep := len(w.waiting) != 0
	w.transmit(now)
	return asleep && len(w.waiting) == 0
}

// transmit sends what is due, and frees what is no longer needed.
func (w *Writer) transmit(now clock.Time) {
	if w.closed {
		return
	}
	if w.config.QoS.Lifespan != 0 {
		w.expire(now)
	}
	out := w.engine.outbox()
	w.machine.Transmit(out, now)
	w.engine.outboxes.Put(out)
	w.batch.bytes = 0
	w.history.Trim()
	if acked := w.machine.Acked(); acked != w.acked {
		w.acked = acked
		w.history.Release(acked)
		w.wake()
	}
	w.schedule(now)
}

func (w *Writer) schedule(now clock.Time) {
	// Waking sooner than this would only get in the way of a caller that is still writing.
	const soonest, slack = 250 * time.Microsecond, 12 * time.Millisecond
	due := w.machine.Due()
	if w.eager > 0 {
		w.due.Store(int64(due))
	}
	w.timer.FireNear(min(max(due, now.Add(soonest)), w.history.Due(), w.leaseEnd()), slack)
}

func (w *Writer) expire(now clock.Time) {
	missed := func(h wire.KeyHash) { w.config.Monitor.DeadlineMissed(h) }
	if n := w.history.Expire(now, missed); n > 0 {
		w.Drops.Add(history.DropLifespan, n)
		w.wake()
	}
}

func (w *Writer) tick(now clock.Time) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return
	}
	w.expire(now)
	w.checkLease(now)
	w.transmit(now)
}

// Readers returns how far each matched reader has got.
func (w *Writer) Readers() []rtps.Progress {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Collect(w.machine.Readers())
}

// Close frees the writer.
func (w *Writer) Close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return
	}
	w.closed, w.sealed = true, true
	w.engine.writers.Delete(w.id)
	if w.config.QoS.Liveliness == qos.ManualByParticipant {
		w.engine.manualWriters.Add(-1)
	}
	w.timer.Stop()
	w.tail.Stop()
	w.history = history.NewWriter(history.WriterConfig{})
	repairs := w.machine.Repairs
	w.machine = rtps.NewWriter(rtps.WriterConfig{}, &w.history.Log)
	w.machine.Repairs = repairs
	w.wake()
}

// Stats returns the writer's figures.
func (w *Writer) Stats() Stats {
	w.mu.Lock()
	defer w.mu.Unlock()
	held, pending := w.history.Held()
	return Stats{w.total, w.machine.Repairs, held, pending.Samples, w.history.InstanceCount()}
}
