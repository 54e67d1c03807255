package engine

import (
	"bytes"
	"crypto/md5"
	"slices"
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

// WriterMonitor is told of a writer's broken promises, under the writer's lock.
type WriterMonitor interface {
	DeadlineMissed(wire.KeyHash)
	LivelinessLost()
	// FirstDrop reports the first drop of each cause that an operator should hear of.
	FirstDrop(writer wire.GUID, cause drops.Cause, detail error)
	// HeldUp reports a reader that has come to be among HeldUpBy.
	HeldUp(reader wire.GUID)
	// Inactive reports a reader that is no longer waited for, until it answers.
	Inactive(reader wire.GUID)
	// Undelivered reports what TakeUndelivered will return.
	Undelivered(reader wire.GUID, count int64)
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

	batch      batch
	acks       acknowledgements
	liveliness writerLiveliness
	forms      forms
	stored     *stored       // nil without a store; it is set before the first write
	judged     *judgedChange // nil until a reader has a filter

	key           []byte // scratch
	maxSampleSize int
	closing       bool  // it takes no more writes
	denied        error // why it takes none at present
	hideKeys      bool
	wroteUnhashed bool // so it cannot know which instances it has
	sharesMemory  bool // with some reader, now or once
	inBatchOf     *receive.Loop

	// tickIfDue is for a caller that polls, since a timer is too slow for a round trip on a lossy local link.
	tickIfDue func(clock.Time)
	due       atomic.Int64 // the machine's
}

// NewWriter returns a writer that has no readers.
func (e *Engine) NewWriter(config WriterConfig) *Writer {
	q, kept := &config.QoS, writerHistory(&config)
	limits, _ := e.limitsOf(config.ID)
	w := &Writer{config: config, history: history.NewWriter(kept), maxSampleSize: limits.SampleSize}
	w.engine, w.id, w.timer, w.batch.timer = e, config.ID, e.NewTimer(w.tick), e.NewTimer(w.tick)
	w.liveliness = writerLiveliness{kind: q.Liveliness, lease: q.Lease, asserted: e.Now()}
	w.machine = rtps.NewWriter(rtps.WriterConfig{
		ID:          config.ID,
		AskEvery:    max(min(kept.Limits.Samples, kept.Limits.SamplesPerInstance, qos.DefaultWriterSamples)/4, 1),
		KeepsLast:   kept.Depth != history.Unlimited,
		Directed:    e.Directed || !config.ID.IsUser(),
		Challenges:  config.ID == wire.EntityLivelinessWriter,
		Validated:   e.validated,
		IsValidated: e.isValidated,
		Inactive:    func(reader wire.GUID) { config.Monitor.Inactive(reader) },
		Undelivered: w.noteUndelivered,
	}, &w.history.Log)
	w.tickIfDue = func(now clock.Time) {
		if int64(now) >= w.due.Load() {
			w.tick(now)
		}
	}
	if q.Liveliness == qos.ManualByParticipant {
		e.manualWriters.Add(1)
	}
	e.writers.Store(w.id, w)
	w.SetQoS(config.QoS)
	return w
}

func writerHistory(config *WriterConfig) history.WriterConfig {
	q := &config.QoS
	c := history.WriterConfig{Depth: history.Unlimited, Limits: history.Limits(q.EffectiveLimits())}
	if depth := q.History.Depth(); depth != 0 {
		c.Depth, c.Limits = depth, keepLastLimits(q.Limits)
	}
	switch {
	case q.Durability == qos.Volatile:
	case q.History == 0:
		c.Retain = 1
	default:
		c.Retain, c.LimitRetained = c.Depth, true
	}
	// A late joiner needs a dispose only if it comes with earlier values, or shows who owns the instance.
	c.FreeDisposed = c.Retain == 0 || c.Retain == 1 && q.Ownership != qos.Exclusive
	return c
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

// HideKeys makes the hashes of instances MD5, however short their keys. It is called before any is sent.
func (w *Writer) HideKeys() {
	w.change(func(clock.Time) {
		rehash := w.id.IsKeyed() && !w.hideKeys && w.config.Scratch != nil
		w.hideKeys = w.id.IsKeyed()
		if !rehash {
			return
		}
		for i := range w.history.Instances() { // those from a store
			i.Key = bytes.Clone(i.Key) // it may lie in the hash
			i.Hash = md5.Sum(i.Key)
		}
	})
}

// Deny makes writes fail with err, those that are waiting too, until it is called with nil.
func (w *Writer) Deny(err error) { w.change(func(clock.Time) { w.denied = err }) }

// Match adds a reader, or changes the routes of one that is matched.
func (w *Writer) Match(r rtps.RemoteReader) {
	if p := w.engine.peer(r.GUID.Prefix); p != nil {
		p.Expect(r.Route)
	}
	w.change(func(clock.Time) {
		w.sharesMemory = w.sharesMemory || r.Route.IsShared()
		w.machine.Match(r)
		w.noteReaders()
	})
}

// Unmatch removes a reader. One that parts on purpose has lost nothing, so what it lacks is only counted.
func (w *Writer) Unmatch(reader wire.GUID, why Departure) {
	w.change(func(now clock.Time) {
		if why == Lost && w.id.IsUser() {
			w.machine.Lose(reader, now)
		} else if lacked := w.machine.Unmatch(reader); lacked > 0 && !w.closing {
			w.Drops.Add(dropReaderGone, int(lacked))
		}
	})
}

func (w *Writer) change(apply func(now clock.Time)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return
	}
	now := w.engine.Now()
	apply(now)
	w.noteFormsInUse()
	if w.machine.ReaderCount() > fewReaders {
		w.schedule(now)
	} else {
		w.transmit(now)
	}
	w.waiters.wakeAll()
}

func (w *Writer) handleAckNack(from wire.GUIDPrefix, a *wire.AckNack, now clock.Time) {
	if w.machine.HandleAckNack(from, a, now) {
		w.waiters.wakeAll()
	}
}

// endBatch acts on a batch of acknowledgements, and reports whether that woke a goroutine.
func (w *Writer) endBatch(loop *receive.Loop, now clock.Time) (woke bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.inBatchOf, w.loop = nil, loop
	asleep := len(w.waiters.asleep) != 0
	w.transmit(now)
	return asleep && len(w.waiters.asleep) == 0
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
	if w.batch.bytes != 0 {
		w.engine.loops.ExpectAnswer()
	}
	w.batch.bytes = 0
	w.history.Trim()
	w.noteAcked(now)
	w.schedule(now)
}

func (w *Writer) schedule(now clock.Time) {
	due := w.machine.Due()
	if w.acks.callers > 0 {
		w.due.Store(int64(due))
	}
	w.timer.FireNear(min(max(due, now.Add(minTimerDelay)), w.history.Due(), w.leaseEnd(), w.acks.due(), w.stored.due()), timerSlack)
}

func (w *Writer) expire(now clock.Time) {
	missed := func(h wire.KeyHash) { w.config.Monitor.DeadlineMissed(h) }
	if n := w.history.Expire(now, missed); n > 0 {
		w.Drops.Add(history.DropLifespan, n)
		w.waiters.wakeAll()
	}
}

func (w *Writer) tick(clock.Time) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return
	}
	now := w.engine.Now() // the lock may have taken a while
	w.expire(now)
	w.checkLease(now)
	w.checkStall(now)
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
	w.closed, w.closing = true, true
	w.engine.writers.Delete(w.id)
	if w.config.QoS.Liveliness == qos.ManualByParticipant {
		w.engine.manualWriters.Add(-1)
	}
	w.timer.Stop()
	w.batch.timer.Stop()
	w.machine.Close()
	w.history.Close()
	w.history = history.NewWriter(history.WriterConfig{})
	repairs := w.machine.Repairs
	w.machine = rtps.NewWriter(rtps.WriterConfig{}, &w.history.Log)
	w.machine.Repairs = repairs
	w.waiters.wakeAll()
}

// Stats returns the writer's figures.
func (w *Writer) Stats() Stats {
	w.mu.Lock()
	defer w.mu.Unlock()
	held, pending := w.history.Held()
	return Stats{w.total, w.machine.Repairs, held, pending.Samples, w.history.InstanceCount()}
}

// Solicit asks a reader for an acknowledgement, which shows that its participant can be reached.
func (w *Writer) Solicit(reader wire.GUID) {
	w.mu.Lock()
	defer w.mu.Unlock()
	out := w.engine.outbox()
	w.machine.Solicit(out, reader)
	w.engine.outboxes.Put(out)
}
