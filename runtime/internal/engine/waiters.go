package engine

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/zdds-go/zdds/runtime/internal/clock"
)

// waiters are the callers that wait for one kind of change. Their endpoint's lock guards them.
// Unlike a sync.Cond they follow a context, and can be watched by a caller that polls.
type waiters struct {
	version       atomic.Uint32 // changes with each wake
	asleep, spare []chan struct{}
}

// wakeAll makes every caller look again, and reports whether any was asleep.
func (w *waiters) wakeAll() bool { return w.wake(len(w.asleep)) }

// wake is like wakeAll, but leaves all but the first few asleep.
func (w *waiters) wake(most int) bool {
	w.version.Add(1)
	n := min(most, len(w.asleep))
	for _, c := range w.asleep[:n] {
		c <- struct{}{}
	}
	if n == len(w.asleep) {
		w.asleep = w.asleep[:0]
	} else {
		w.asleep = w.asleep[n:]
	}
	return n != 0
}

// sleep gives up the lock until the next wake.
func (w *waiters) sleep(ctx context.Context, mu *sync.Mutex) (err error) {
	var c chan struct{}
	if n := len(w.spare); n > 0 {
		c, w.spare = w.spare[n-1], w.spare[:n-1]
	} else {
		c = make(chan struct{}, 1)
	}
	w.asleep = append(w.asleep, c)
	mu.Unlock()
	select {
	case <-c:
	case <-ctx.Done():
		err = ctx.Err()
	}
	mu.Lock()
	if err != nil {
		if i := slices.Index(w.asleep, c); i >= 0 {
			w.asleep = slices.Delete(w.asleep, i, i+1)
		} else {
			<-c
		}
	}
	w.spare = append(w.spare, c)
	return err
}

// until waits for a condition. The lock is held, and done is called with it.
// eachPoll is nil unless the wait is for acknowledgements, and is called without it.
func (e *endpoint) until(ctx context.Context, w *waiters, done func() bool, eachPoll func(clock.Time)) error {
	for !e.closed {
		if done() {
			return nil
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := e.await(ctx, w, eachPoll); err != nil {
			return err
		}
	}
	return ErrClosed
}

// await gives up the lock until the next wake. While waits are short the caller receives
// for itself, since being handed a sample by another goroutine costs more than the trip.
func (e *endpoint) await(ctx context.Context, w *waiters, eachPoll func(clock.Time)) error {
	version, loop, busyPoll := w.version.Load(), e.loop, e.busyPoll
	e.mu.Unlock()
	e.engine.flusher.flush()
	e.engine.loops.Replace()
	began := e.engine.Now()
	if loop != nil {
		loop.PollUntil(&busyPoll, eachPoll != nil, began, func(now clock.Time) bool {
			if eachPoll != nil {
				eachPoll(now)
			}
			return w.version.Load() != version || ctx.Err() != nil
		})
	}
	e.mu.Lock()
	e.busyPoll = busyPoll
	if w.version.Load() != version {
		return nil
	}
	err := w.sleep(ctx, &e.mu)
	e.busyPoll.Waited(began, e.engine.Now())
	return err
}
