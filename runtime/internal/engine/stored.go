package engine

import (
	"bytes"
	"context"
	"slices"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/buffer"
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/durable"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// A writer with a store admits and numbers a change, has it put on disk with no lock held, and only then
// adds it to its history. So no reader sees a change that a restart or a failed commit could undo.

// stored is the state of a writer that has a store.
type stored struct {
	store durable.History
	last  wire.SequenceNumber // the last number given out
	// queue has the changes that are on their way to disk, in order.
	queue   []*queuedChange
	queued  history.Usage
	removed []wire.SequenceNumber // since the last update
	owes    bool                  // the last update said that there are readers
	// Until heldUntil, changes from held on count as unacknowledged, for the readers of the last run.
	held      wire.SequenceNumber
	heldUntil clock.Time
}

type queuedChange struct {
	durable.Change
	wait func() error
	err  error
}

// Restore fills a new writer's history from a store, and keeps it there from then on.
// It returns the writers that this one takes over from.
func (w *Writer) Restore(store durable.History) (durable.Lineage, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closing {
		return durable.Lineage{}, ErrClosed
	}
	now, s := w.engine.Now(), &stored{store: store}
	w.history.OnRemove = func(seq wire.SequenceNumber) { s.removed = append(s.removed, seq) }
	past, err := store.Restore(func(c *durable.Change) error {
		err := w.addStored(c, now)
		if err == nil {
			w.history.Backdate(time.Duration(max(w.timestamp(now)-c.Timestamp, 0)))
		}
		return err
	})
	if err != nil {
		return durable.Lineage{}, err
	}
	w.history.Skip(max(past.Last-w.history.Last(), 0))
	s.last, s.held, s.heldUntil = w.history.Last(), past.Owed, now.Add(restartGrace)
	s.owes = past.Owed != 0
	w.stored, w.total = s, Traffic{}
	w.transmit(now)
	return past.Lineage, nil
}

// addStored puts a change that is on disk in the history, under its number.
func (w *Writer) addStored(c *durable.Change, now clock.Time) (err error) {
	returned := false
	defer recoverCodec(&returned, &err)
	o := Outgoing{Message: w.config.Scratch, Payload: c.Payload, Attributes: c.Attributes}
	if o.Message == nil {
		copy(o.Hash[:], c.Key)
	} else if w.id.IsKeyed() {
		err = cdr.UnmarshalKey(c.Key, o.Message)
	}
	if err == nil {
		w.key = append(w.key[:0], c.Key...)
		w.history.Skip(c.Seq - 1 - w.history.Last())
		payload := w.history.Buffers.Get(len(c.Payload))
		copy(payload.Bytes, c.Payload)
		_, err = w.add(w.history.Lookup(w.key), &o, payload, now)
	}
	returned = true
	return err
}

// writeStored returns once a change is on disk and in the history. It owns payload, which may be nil.
func (w *Writer) writeStored(ctx context.Context, o *Outgoing, payload *buffer.Buffer, size int) (err error) {
	if payload == nil {
		payload = buffer.Get(size)
		err = w.encode(payload, o)
	}
	defer buffer.Put(payload)
	var c *queuedChange
	if err == nil {
		c, err = w.enqueue(ctx, o, payload.Bytes)
	}
	if err != nil {
		return err
	}
	w.engine.loops.Replace() // the caller may be a handler
	_ = c.wait()             // dequeue looks at the result
	w.dequeue(c.Seq)
	o.Seq = c.Seq
	return c.err
}

func (w *Writer) enqueue(ctx context.Context, o *Outgoing, payload []byte) (*queuedChange, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	s := w.stored
	i, err := w.admitBehindQueue(ctx, o, len(payload))
	if err != nil {
		return nil, err
	}
	c := &queuedChange{Change: durable.Change{Attributes: o.Attributes, Key: bytes.Clone(w.key), Payload: payload}}
	s.last++
	c.Seq = s.last
	// The changes that decide these may be gone by the time that this one is restored.
	if c.Status&wire.Unregistered != 0 && i != nil && (!w.config.QoS.NoAutoDispose || i.Status()&wire.Disposed != 0 && !i.Unhashed) {
		c.Status |= wire.Disposed
	}
	if c.Timestamp == 0 && i != nil {
		c.Timestamp = w.stamp(i, w.engine.Now())
	} else if c.Timestamp == 0 {
		c.Timestamp = w.timestamp(w.engine.Now())
	}
	c.wait = w.updateStore(&c.Change)
	s.queue = append(s.queue, c)
	s.queued.Samples, s.queued.Bytes = s.queued.Samples+1, s.queued.Bytes+len(payload)
	return c, nil
}

// admitBehindQueue is like admit, and leaves room for the changes that are on their way to disk.
func (w *Writer) admitBehindQueue(ctx context.Context, o *Outgoing, size int) (*history.Written, error) {
	s := w.stored
	mayGo := func() bool { return len(s.queue) == 0 || w.history.SurelyFits(s.queued, size) }
	for {
		i, err := w.admit(ctx, o, size)
		if err != nil || mayGo() {
			return i, err
		}
		if err := w.until(ctx, &w.waiters, mayGo, nil); err != nil {
			return nil, err
		}
	}
}

// dequeue moves the changes up to one whose commit has ended into the history, and sends them.
func (w *Writer) dequeue(seq wire.SequenceNumber) {
	w.mu.Lock()
	defer w.mu.Unlock()
	s, now, ended := w.stored, w.engine.Now(), 0
	for ; ended < len(s.queue) && s.queue[ended].Seq <= seq; ended++ {
		c := s.queue[ended]
		s.queued.Samples, s.queued.Bytes = s.queued.Samples-1, s.queued.Bytes-len(c.Payload)
		c.err = c.wait()
		if c.err == nil && !w.closed {
			c.err = w.addStored(&c.Change, now)
		}
	}
	if ended > 0 {
		s.queue = slices.Delete(s.queue, 0, ended)
		w.assert(now)
		w.transmit(now)
		w.waiters.wakeAll()
	}
}

func (w *Writer) updateStore(added *durable.Change) (wait func() error) {
	s := w.stored
	update := durable.Update{Added: added, Removed: s.removed}
	if w.machine.ReaderCount() > 0 || s.held != 0 {
		update.Owed = w.acks.needed
	}
	s.removed, s.owes = nil, update.Owed != 0
	return s.store.Update(update)
}

// noteReaders has the store learn that there are readers now, though no write may follow.
func (w *Writer) noteReaders() {
	if w.stored != nil && !w.stored.owes && !w.closing {
		wait := w.updateStore(nil)
		go func() { _ = wait() }() // the next write reports a store that fails
	}
}

// needed lowers the first change that the writer's readers need to that which the last run's may.
func (s *stored) needed(needed wire.SequenceNumber, now clock.Time) wire.SequenceNumber {
	if s == nil || s.held == 0 {
		return needed
	}
	if now >= s.heldUntil {
		s.held = 0
		return needed
	}
	return min(needed, s.held)
}

func (s *stored) due() clock.Time {
	if s == nil || s.held == 0 {
		return clock.Never
	}
	return s.heldUntil
}

// endGrace gives up what is held for the last run's readers, since they may never come.
func (w *Writer) endGrace() {
	if w.stored != nil && w.stored.held != 0 {
		w.stored.held = 0
		w.noteAcked(w.engine.Now())
	}
}

// WaitStored waits until no change is on its way to disk.
func (w *Writer) WaitStored() {
	w.mu.Lock()
	defer w.mu.Unlock()
	_ = w.until(context.Background(), &w.waiters, func() bool { return w.stored == nil || len(w.stored.queue) == 0 }, nil) // it fails only once closed
}

// CloseStore puts on disk what has been removed and acknowledged since the last write, and gives up
// the stored history. It reports whether there was one.
func (w *Writer) CloseStore() (had bool, _ error) {
	w.mu.Lock()
	if w.stored == nil {
		w.mu.Unlock()
		return false, nil
	}
	defer w.stored.store.Close()
	wait := w.updateStore(nil)
	w.mu.Unlock()
	return true, wait()
}
