package engine

import (
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// takers are those who wait for a reader's samples. A sample wakes only one who can take it.
type takers struct {
	ofAll      waiters
	ofInstance map[wire.KeyHash]*instanceTakers
	woke       bool          // one of an instance has been woken since the last publish
	ready      chan struct{} // nil until asked for
	member     *member       // nil unless the reader is in a WaitSet
}

type instanceTakers struct {
	waiters
	count int
}

// joinTakers returns where to wait for an instance. leaveTakers must follow.
func (r *Reader) joinTakers(of wire.KeyHash) *waiters {
	t := &r.takers
	if t.ofInstance == nil {
		t.ofInstance = make(map[wire.KeyHash]*instanceTakers)
		r.history.OnQueue = t.queued
	}
	if t.ofInstance[of] == nil {
		t.ofInstance[of] = new(instanceTakers)
	}
	t.ofInstance[of].count++
	return &t.ofInstance[of].waiters
}

func (r *Reader) leaveTakers(of wire.KeyHash) {
	waiting := r.takers.ofInstance[of]
	waiting.count--
	if waiting.count == 0 {
		delete(r.takers.ofInstance, of)
	}
}

func (t *takers) queued(i *history.Instance) {
	if waiting := t.ofInstance[i.Hash]; waiting != nil {
		t.woke = waiting.wakeAll() || t.woke
	}
}

// wakeTakers reports whether it may have woken a goroutine.
func (r *Reader) wakeTakers() bool {
	t := &r.takers
	woke := t.ofAll.wake(r.history.Held().Samples) || t.woke
	t.woke = false
	return r.signalReady() || woke
}

func (t *takers) close() {
	t.ofAll.wakeAll()
	for _, waiting := range t.ofInstance {
		waiting.wakeAll()
	}
	if t.ready != nil {
		close(t.ready)
	}
}

// Ready returns a channel that holds a token while samples are queued, and is closed with the reader.
func (r *Reader) Ready() <-chan struct{} {
	r.mu.Lock()
	defer r.mu.Unlock()
	t := &r.takers
	if t.ready != nil {
		return t.ready
	}
	t.ready = make(chan struct{}, 1)
	if r.closed {
		close(t.ready)
	} else {
		r.signalReady()
	}
	return t.ready
}

// signalReady reports whether it may have woken a goroutine.
func (r *Reader) signalReady() (woke bool) {
	if m := r.takers.member; m != nil {
		woke = m.update(r)
	}
	switch ready := r.takers.ready; {
	case ready == nil:
	case r.history.Empty():
		select {
		case <-ready:
		default:
		}
	case len(ready) == 0:
		ready <- struct{}{}
		return true
	}
	return woke
}
