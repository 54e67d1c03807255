package history

import (
	"bytes"
	"iter"
	"slices"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/buffer"
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// WriterConfig says what a Writer keeps.
type WriterConfig struct {
	// Depth is how many changes of an instance are kept, acknowledged or not.
	Depth int
	// Retain is how many acknowledged changes of an instance are kept for late joiners.
	Retain int
	Limits Limits
	// LimitRetained makes acknowledged changes count against Limits too.
	LimitRetained bool
	// FreeDisposed frees an instance some time after its dispose is acknowledged.
	FreeDisposed bool
}

// Written is an instance that a writer has written.
type Written struct {
	Key  []byte
	Hash wire.KeyHash
	// Unhashed says that a raw writer was given no hash, so its payloads may be of any key.
	Unhashed bool

	status         wire.Status // of its latest change
	oldest, newest wire.SequenceNumber
	held, released int
	latest         wire.Timestamp // of all its changes
	deadline       *moment[wire.KeyHash]
	retention      *moment[*Written]
}

func (i *Written) key() []byte { return i.Key }

// Status says whether the instance is disposed or unregistered.
func (i *Written) Status() wire.Status { return i.status }

// Writer is the history of one writer.
type Writer struct {
	Log
	Buffers buffer.Cache
	// OnRemove, unless nil, is told of each change that is removed.
	OnRemove func(wire.SequenceNumber)

	config        WriterConfig
	instances     table[Written, *Written]
	recent        *Written
	overfull      []*Written
	unreleased    wire.SequenceNumber // changes before this are acknowledged by every reader
	valuesFrom    wire.SequenceNumber // no change before this is a value
	held, pending Usage
	lifespan      time.Duration
	deadlines     timeline[wire.KeyHash]
	retained      timeline[*Written]
	freedDisposed bool
	latestFreed   wire.Timestamp // of all the instances that were freed
}

// NewWriter returns an empty history.
func NewWriter(config WriterConfig) *Writer {
	return &Writer{config: config, unreleased: 1, retained: timeline[*Written]{period: retention}}
}

// Close recycles the payloads, some of which the garbage collector cannot free.
func (w *Writer) Close() {
	for i := range w.changes {
		buffer.Put(w.changes[i].Payload)
	}
}

// SetTiming sets the lifespan and the deadline. Zero means none.
func (w *Writer) SetTiming(lifespan, deadline time.Duration, now clock.Time) {
	starting := w.deadlines.period == 0
	w.lifespan = lifespan
	w.deadlines.setPeriod(deadline)
	for i := range w.Instances() {
		if starting && i.status == 0 {
			w.deadlines.touch(&i.deadline, i.Hash, now)
		}
	}
}

// Held returns what the history holds, and the part of it that awaits acknowledgement.
func (w *Writer) Held() (all, pending Usage) { return w.held, w.pending }

// InstanceCount returns how many instances the history knows.
func (w *Writer) InstanceCount() int { return w.instances.count }

// Instances yields every instance that the history knows.
func (w *Writer) Instances() iter.Seq[*Written] { return slices.Values(w.instances.all()) }

// Lookup returns the instance with a key, or nil.
func (w *Writer) Lookup(key []byte) *Written {
	if w.recent == nil || !bytes.Equal(w.recent.Key, key) {
		w.recent = w.instances.get(key)
	}
	return w.recent
}

// MayHaveFreed reports whether an instance that the history does not know may be one that it disposed.
func (w *Writer) MayHaveFreed() bool { return w.freedDisposed }

// Latest returns a time that no earlier change of an instance is stamped after.
func (i *Written) Latest() wire.Timestamp { return i.latest }

// Register adds an instance. A change of it must follow.
func (w *Writer) Register(key []byte, hash wire.KeyHash) *Written {
	i := &Written{Hash: hash, latest: w.latestFreed}
	i.Key, w.recent = keep(key, &i.Hash), i
	w.instances.add(i)
	return i
}

// Room says whether a change of an instance, nil if new, fits now.
func (w *Writer) Room(i *Written, size int) Refusal {
	for i == nil && w.instances.count >= w.config.Limits.Instances && w.retained.count > 0 {
		w.freeOldestDisposed()
	}
	used, ofInstance := w.pending, 0
	if w.config.LimitRetained {
		used = w.held
	}
	switch {
	case i == nil && w.instances.count >= w.config.Limits.Instances:
		return TooManyInstances
	case i == nil:
	case i.held >= w.config.Depth:
		return Admitted // it replaces one
	case i.released >= w.config.Retain && i.held == i.released && i.held > 0:
		return w.config.Limits.check(w.pending, 0, size) // it replaces one, once acknowledged
	case w.config.LimitRetained:
		ofInstance = i.held
	default:
		ofInstance = i.held - i.released
	}
	return w.config.Limits.check(used, ofInstance, size)
}

// SurelyFits reports whether a change fits after some others, whatever instances they all are of.
func (w *Writer) SurelyFits(others Usage, size int) bool {
	used, limits := w.pending, &w.config.Limits
	if w.config.LimitRetained {
		used = w.held
	}
	used.Samples, used.Bytes = used.Samples+others.Samples, used.Bytes+others.Bytes
	return w.instances.count+others.Samples < limits.Instances && limits.check(used, min(used.Samples, w.config.Depth-1), size) == Admitted
}

// Backdate has the latest change expire as if it had been written some time earlier.
func (w *Writer) Backdate(age time.Duration) {
	w.From(w.last).written -= clock.Time(age)
}

// Add numbers and appends a change, and owns its payload from then on. What it replaces stays until Trim.
func (w *Writer) Add(i *Written, payload *buffer.Buffer, a wire.Attributes, now clock.Time) *Change {
	if a.Status&wire.Unregistered != 0 && !i.Unhashed {
		a.Status |= i.status & wire.Disposed // this change may replace the dispose
	}
	if i.held > 0 {
		w.From(i.newest).nextOfInstance = w.last + 1
	}
	c := w.append(a)
	c.Payload, c.Instance, c.written = payload, i, now
	switch i.held {
	case 0:
		i.oldest = c.Seq
	case w.config.Depth:
		w.overfull = append(w.overfull, i)
	}
	i.newest, i.status = c.Seq, a.Status
	i.latest = max(i.latest, a.Timestamp)
	i.retention.leave()
	i.held++
	w.held.add(len(payload.Contents()))
	w.pending.add(len(payload.Contents()))
	if a.Status == 0 {
		w.deadlines.touch(&i.deadline, i.Hash, now)
	} else {
		i.deadline.leave()
	}
	return c
}

// Trim removes the changes that newer ones have replaced. It is apart from Add so that a
// burst can be sent whole first.
func (w *Writer) Trim() {
	for _, i := range w.overfull {
		for i.held > w.config.Depth {
			w.remove(w.From(i.oldest))
		}
	}
	clear(w.overfull)
	w.overfull = w.overfull[:0]
	w.shrink()
}

// Release notes that every reader has the changes before seq.
func (w *Writer) Release(seq wire.SequenceNumber, now clock.Time) {
	if seq <= w.unreleased {
		return
	}
	for c := w.From(w.unreleased); c != nil && c.Seq < seq; c = w.From(w.unreleased) {
		i, keep := c.Instance, w.config.Retain
		if c.Status&wire.Unregistered != 0 && !i.Unhashed {
			keep = 0
		}
		w.unreleased = c.Seq + 1
		w.pending.remove(len(c.Payload.Contents()))
		if c.Status == wire.Disposed && c.Seq == i.newest && w.config.FreeDisposed {
			w.retained.touch(&i.retention, i, now)
		}
		i.released++
		for i.released > keep {
			if i.oldest == c.Seq {
				w.remove(c)
			} else {
				w.remove(w.From(i.oldest))
			}
		}
	}
	w.unreleased = seq
	for w.retained.count > maxRetained {
		w.freeOldestDisposed()
	}
	w.shrink()
}

// Discard removes the values of an instance that nobody needs, although older ones have yet to be released,
// and reports whether there were any. It leaves the oldest and the newest, and all that late joiners may get.
func (w *Writer) Discard(i *Written, unneeded func(*Change) bool) bool {
	if w.config.Retain != 0 || i.held == 0 {
		return false
	}
	held, oldest := i.held, i.oldest
	for kept := w.From(oldest); kept.Seq != i.newest; {
		c := w.From(kept.nextOfInstance)
		if c.Seq == i.newest || c.Status != 0 || !unneeded(c) {
			kept = c
			continue
		}
		kept.nextOfInstance = c.nextOfInstance
		w.remove(c)
		i.oldest = oldest // remove took c for the oldest
	}
	w.shrink()
	return i.held != held
}

func (w *Writer) freeOldestDisposed() {
	i := w.retained.popDue(clock.Never - 1)
	for i.held > 0 {
		w.remove(w.From(i.oldest))
	}
	w.freedDisposed = true
	w.free(i)
}

func (w *Writer) free(i *Written) {
	w.latestFreed = max(w.latestFreed, i.latest)
	w.instances.remove(i)
	w.recent = nil
}

// remove drops a change, which is the oldest of its instance.
func (w *Writer) remove(c *Change) {
	i, size := c.Instance, len(c.Payload.Contents())
	w.held.remove(size)
	if c.Seq < w.unreleased {
		i.released--
	} else {
		w.pending.remove(size)
	}
	i.oldest = c.nextOfInstance
	i.held--
	if i.held == 0 && i.status&wire.Unregistered != 0 {
		w.free(i)
	}
	if w.OnRemove != nil {
		w.OnRemove(c.Seq)
	}
	w.Buffers.Put(c.Payload)
	w.Log.remove(c)
}

// shrink frees the log altogether once no instance is left.
func (w *Writer) shrink() {
	w.Log.shrink()
	if w.instances.count == 0 {
		w.changes = nil
	}
}

// nextToExpire returns the value that will expire first, or nil. The end of an instance does not
// expire, since a reader that missed it would believe in the instance for ever.
func (w *Writer) nextToExpire() *Change {
	if w.lifespan == 0 || w.live == 0 {
		return nil
	}
	c := &w.changes[w.head]
	if c.Seq < w.valuesFrom {
		c = w.From(w.valuesFrom)
	}
	for c != nil && c.Status != 0 {
		w.valuesFrom = c.Seq + 1
		c = w.From(w.valuesFrom)
	}
	return c
}

// Expiring reports whether time alone will make room.
func (w *Writer) Expiring() bool { return w.nextToExpire() != nil }

// Due returns when Expire next has work.
func (w *Writer) Due() clock.Time {
	due := min(w.deadlines.due(), w.retained.due())
	if c := w.nextToExpire(); c != nil {
		return min(due, c.written.Add(w.lifespan))
	}
	return due
}

// Expire drops the values whose lifespan is over and returns their number,
// and passes each instance that has missed its deadline to missed.
func (w *Writer) Expire(now clock.Time, missed func(wire.KeyHash)) (expired int) {
	for c := w.nextToExpire(); c != nil && c.written.Add(w.lifespan) <= now; c = w.nextToExpire() {
		for c.Instance.oldest != c.Seq { // an end that the value has undone
			w.remove(w.From(c.Instance.oldest))
		}
		w.expired = c.Seq
		w.remove(c)
		expired++
	}
	for w.retained.due() <= now {
		w.freeOldestDisposed()
	}
	w.shrink()
	w.deadlines.restartDue(now, missed)
	return expired
}
