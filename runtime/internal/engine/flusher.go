package engine

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
)

// batch tells a burst, whose writes are gathered, from writes that must leave at once.
type batch struct {
	bytes      int
	opened     clock.Time
	active     clock.Time // the end of the last write or transmission
	began      clock.Time // the start of the burst
	run        int
	deliveries uint64
	// coasting is how many more writes go by the last reading of the clock, and coasted how many have.
	coasting, coasted int
	listed            bool         // with the flusher
	timer             *clock.Timer // sends what is left of a long burst, or what has waited for the BatchDelay
}

// now reads the clock, which is a fifth of the cost of a small write. In the quickest bursts it does
// so only at every few writes. The first of a batch always does, so the error is at most the flusher's delay.
func (b *batch) now(c *clock.Clock) clock.Time {
	if b.coasting > 0 && b.bytes != 0 {
		b.coasting--
		b.coasted++
		return b.active
	}
	now := c.Now()
	b.coasting = 0
	if now.Sub(b.active) < quickWrite*time.Duration(b.coasted+1) {
		b.coasting = maxCoasting
	}
	b.coasted = 0
	return now
}

// gather adds a write to the batch, and reports whether that is to be sent later.
func (w *Writer) gather(size int, shared bool, now clock.Time) bool {
	b := &w.batch
	opens, filling := b.bytes == 0, time.Duration(size/fillRate)
	if shared {
		size /= sharedDiscount
	}
	if delay := w.config.QoS.BatchDelay; delay != 0 {
		if opens {
			b.opened = now
			b.timer.FireNear(now.Add(delay), 0)
		}
		b.coasting = 0 // the error could be the whole delay
		b.bytes += size + sampleOverhead
		return b.bytes+size+sampleOverhead <= batchBytes && now.Sub(b.opened) < delay
	}
	if !b.hold(size, filling, w.engine.deliveries.Load(), now) {
		return false
	}
	if opens {
		w.postpone(now)
	}
	return true
}

// hold adds a write to the batch, and reports whether the batch can wait for more.
func (b *batch) hold(size int, filling time.Duration, deliveries uint64, now clock.Time) bool {
	pause := now.Sub(b.active) - filling
	if pause > longBurst/2 {
		b.began = now
	}
	if b.bytes == 0 {
		b.opened = now
	}
	size += sampleOverhead
	b.active, b.bytes = now, b.bytes+size
	switch {
	case deliveries != b.deliveries: // this may be a reply
		b.deliveries, b.run = deliveries, 0
		return false
	case pause > burstGap:
		b.run /= 2
		return false
	}
	b.run = min(b.run+1, 4*burstStart)
	return b.run >= burstStart && b.bytes+size <= batchBytes && now.Sub(b.opened) < batchAge
}

func (b *batch) streaming(now clock.Time) bool {
	return b.run >= burstStart && now.Sub(b.began) > longBurst
}

// postpone sees to it that a batch which has just been opened is sent.
func (w *Writer) postpone(now clock.Time) {
	f := &w.engine.flusher
	if !w.batch.listed {
		w.batch.listed = true
		f.add(w)
	}
	if w.batch.streaming(now) {
		w.batch.timer.FireNear(now.Add(longBurst), longBurst/2)
	} else {
		f.signal()
	}
}

// flusher sends the tails of bursts. What gathers while it wakes makes the batch.
type flusher struct {
	wake chan struct{}

	mu      sync.Mutex
	writers []*Writer
	count   atomic.Int32
}

func (f *flusher) add(w *Writer) {
	f.mu.Lock()
	f.writers = append(f.writers, w)
	f.count.Add(1)
	f.mu.Unlock()
}

func (f *flusher) signal() {
	select {
	case f.wake <- struct{}{}:
	default:
	}
}

// pop takes the writer that has been listed longest.
func (f *flusher) pop() *Writer {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.writers) == 0 {
		return nil
	}
	w, last := f.writers[0], len(f.writers)-1
	copy(f.writers, f.writers[1:])
	f.writers[last], f.writers = nil, f.writers[:last]
	f.count.Add(-1)
	return w
}

// flush sends every batch that is open. The caller holds no lock.
func (f *flusher) flush() {
	for n := f.count.Load(); n > 0; n-- {
		w := f.pop()
		if w == nil {
			return
		}
		w.mu.Lock()
		w.batch.listed = false
		if w.batch.bytes != 0 {
			w.transmit(w.engine.Now())
		}
		w.mu.Unlock()
	}
}

func (f *flusher) run(closing <-chan struct{}) {
	for {
		select {
		case <-closing:
			return
		case <-f.wake:
			f.flush()
		}
	}
}
