package engine

import (
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/history"
)

// Handler is given each sample as it arrives, one call at a time and with no lock held.
type Handler struct {
	// Into is where a sample is decoded before Call.
	Into Target
	Call func(*history.Sample)

	sample history.Sample
}

// SetHandler replaces the handler; nil removes it. Samples that are queued go to the new one first.
// A built-in reader's handler runs on the receiving goroutine unwatched, so it must not block.
func (r *Reader) SetHandler(h *Handler) {
	if h != nil {
		h.Into.contained = true
	}
	r.change(func(clock.Time) { r.handler.Store(h) })
}

// OnPayload sets the handler of a built-in reader. The payload is valid only during the call.
func (r *Reader) OnPayload(handle func(payload []byte, s *history.Sample)) {
	var payload []byte
	r.SetHandler(&Handler{Into: Target{Payload: &payload}, Call: func(s *history.Sample) { handle(payload, s) }})
}

func (r *Reader) hasUserWork() bool {
	return r.handler.Load() != nil && !r.history.Empty() || r.config.Filter != nil && r.candidate() != nil
}

// candidate returns a writer whose next change waits for the filter.
func (r *Reader) candidate() *inlet {
	for _, in := range r.blocked {
		if c := in.Waiting(); c != nil && c.Status == 0 && c.Seq != in.judged {
			return in
		}
	}
	return nil
}

// serve calls the handler and the filter until neither has work. Whoever set r.serving calls it.
func (r *Reader) serve() {
	began, calls := r.engine.Now(), 0
	r.mu.Lock()
	for last := began; r.callHandler() || r.config.Filter != nil && r.callFilter(); calls++ {
		if r.history.Overfull() {
			now := r.engine.Now()
			if now.Sub(last) > overrun {
				r.history.Trim()
			}
			last = now
		}
	}
	r.history.Trim()
	r.serving = false
	r.mu.Unlock()
	if calls > 0 && r.id.IsUser() {
		r.engine.flusher.flush()
		if slow := r.engine.Now().Sub(began) > overrun/2*time.Duration(calls); slow != r.slow.Load() {
			r.slow.Store(slow)
		}
	}
}

func (r *Reader) callHandler() bool {
	h := r.handler.Load()
	if h == nil || !r.take(nil, h.Into, &h.sample) {
		return false
	}
	r.mu.Unlock()
	// A large sample is decoded with no lock held, and the reader may have closed meanwhile.
	if !r.stopped.Load() {
		h.Call(&h.sample)
	}
	r.mu.Lock()
	return true
}

func (r *Reader) callFilter() bool {
	in, f := r.candidate(), r.config.Filter
	if in == nil {
		return false
	}
	c := in.Waiting()
	seq := c.Seq
	keep := f.Into.value(c.Payload, in.source.Dialect) != nil // taking it will count the fault
	if !keep {
		r.mu.Unlock()
		keep = f.Keep()
		r.mu.Lock()
	}
	if in.judged, in.kept = seq, keep; len(r.blocked) != 0 {
		r.resume(r.engine.Now())
		r.publish()
	}
	return true
}
