package engine

import (
	"context"
	"sync/atomic"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/receive"
)

// Handler is given each sample as it arrives, one call at a time and with no lock held.
type Handler struct {
	// Into is where a sample is decoded before Call.
	Into Target
	Call func(*history.Sample)

	sample history.Sample
}

// Filter decides which values enter a reader's history.
type Filter struct {
	// Into is where a value is decoded before Keep is called, with no lock held.
	Into Target
	Keep func() bool
}

// calls is the state of a reader's calls of its handler and its filter.
type calls struct {
	task    receive.Task
	handler atomic.Pointer[Handler]
	running bool // the task is scheduled or running
	ended   waiters
}

// SetHandler replaces the handler; nil removes it. Samples that are queued go to the new one first.
// A built-in reader's handler runs on the receive loop unwatched, so it must not block.
func (r *Reader) SetHandler(h *Handler) {
	if h != nil {
		h.Into.recovers = true
	}
	r.change(func(clock.Time) { r.calls.handler.Store(h) })
}

// OnPayload sets the handler of a built-in reader. The payload is valid only during the call.
func (r *Reader) OnPayload(handle func(payload []byte, s *history.Sample)) {
	var payload []byte
	r.SetHandler(&Handler{Into: Target{Payload: &payload}, Call: func(s *history.Sample) { handle(payload, s) }})
}

// WaitHandler waits until no call of the handler or the filter is running or due, also after Close.
func (r *Reader) WaitHandler(ctx context.Context) error {
	r.engine.loops.Replace()
	r.mu.Lock()
	defer r.mu.Unlock()
	for r.calls.running {
		if err := r.calls.ended.sleep(ctx, &r.mu); err != nil {
			return err
		}
	}
	return nil
}

// startCalls is the one place that starts the task, if it has work: after the batch of a loop,
// or if that is nil, on a goroutine of its own.
func (r *Reader) startCalls(loop *receive.Loop) {
	c := &r.calls
	if c.running || r.backlog.forFilter.first == nil && (c.handler.Load() == nil || r.history.Empty()) {
		return
	}
	c.running = true
	if loop != nil {
		loop.Schedule(&c.task)
	} else {
		r.engine.loops.Go(&c.task)
	}
}

// runCalls is the task. It calls the handler and the filter until neither has work.
func (r *Reader) runCalls() (work receive.Work) {
	if r.id.IsUser() {
		defer r.engine.flusher.flush() // the handler's replies
	} else {
		r.engine.bundler.hold()
		defer r.engine.bundler.release()
	}
	r.mu.Lock()
	var last clock.Time
	for {
		if r.history.Overfull() {
			last = r.trimIfSlow(last)
		}
		if !r.callHandler(&work) && !r.callFilter(&work) {
			break
		}
	}
	r.history.Trim()
	r.calls.running = false
	if len(r.calls.ended.asleep) != 0 {
		r.calls.ended.wakeAll()
	}
	r.mu.Unlock()
	return work
}

// trimIfSlow applies the history's depth after all, if the call that began at last was slow. It returns the time.
func (r *Reader) trimIfSlow(last clock.Time) clock.Time {
	now := r.engine.Now()
	if last != 0 && now.Sub(last) > receive.SlowTask {
		r.history.Trim()
	}
	return now
}

func (r *Reader) callHandler(work *receive.Work) bool {
	h := r.calls.handler.Load()
	if h == nil {
		return false
	}
	size, took := r.take(nil, &h.Into, &h.sample)
	if !took {
		return false
	}
	work.Calls, work.Bytes = work.Calls+1, work.Bytes+size
	r.mu.Unlock()
	// A large sample is decoded with no lock held, and the reader may have closed meanwhile.
	if !r.stopped.Load() {
		h.Call(&h.sample)
	}
	r.mu.Lock()
	if h.Into.InPlace {
		r.putBack(&h.sample)
	}
	return true
}

func (r *Reader) callFilter(work *receive.Work) bool {
	m, f := r.backlog.forFilter.first, r.config.Filter
	if m == nil {
		return false
	}
	if c := m.Waiting(); c != nil {
		seq := c.Seq
		work.Calls, work.Bytes = work.Calls+1, work.Bytes+len(c.Payload)
		keep := f.Into.value(c.Payload, m.source.Dialect) != nil // taking it will count the fault
		if !keep {
			r.mu.Unlock()
			keep = f.Keep()
			r.mu.Lock()
		}
		m.admission.filtered, m.admission.kept = seq, keep
	}
	if m.backlog.queue == &r.backlog.forFilter && !r.closed {
		m.resume(r.engine.Now())
		r.publish(nil)
	}
	return true
}
