package engine

import (
	"sync/atomic"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
)

const (
	// standAside is the longest that the source is left to a guest that has stopped polling.
	standAside = time.Millisecond
	// handlersFirst is how long guests keep away after they meet work for a handler.
	handlersFirst = 10 * time.Millisecond
)

// standAside sleeps for as long as guests keep polling, since waiting on the source would
// wake this goroutine for each of their datagrams. It reports false if the engine closes.
func (p *pump) standAside() bool {
	select {
	case <-p.recall:
		return true
	case <-p.engine.closing:
		return false
	}
}

// visit polls until a version changes, if heat allows. eachTurn may be nil.
func (p *pump) visit(h *heat, now clock.Time, version *atomic.Uint32, was uint32, eachTurn func(clock.Time)) {
	// One guest at a time leaves the other processors to those whom it wakes.
	if !p.spinnable || !p.occupied.CompareAndSwap(false, true) {
		return
	}
	defer p.occupied.Store(false)
	for more := h.start(int(p.volume.Load()), now); more; now = p.engine.Now() {
		more = p.glance(now)
		if eachTurn != nil {
			eachTurn(now)
		}
		if version.Load() != was {
			h.stop(true)
			return
		}
		more = more && h.again(p.source, &p.engine.Clock, now)
	}
	h.stop(false)
	p.leave()
}

// glance polls once as a guest, and reports whether it may do so again: not while it is
// unwelcome, nor ahead of a goroutine that it has woken.
func (p *pump) glance(now clock.Time) bool {
	if !p.spinnable || int64(now) < p.unwelcome.Load() {
		return false
	}
	if !p.visited.Load() {
		p.visited.Store(true)
	}
	p.absence.FireNear(now.Add(standAside), standAside/2)
	if !p.mu.TryLock() {
		return true
	}
	defer p.mu.Unlock()
	return !p.pollAsGuest() || !p.woke
}

// leave gives the source back to the pump's goroutine.
func (p *pump) leave() {
	if p.visited.Load() && p.visited.Swap(false) {
		select {
		case p.recall <- struct{}{}:
		default:
		}
	}
}

// pollAsGuest never calls a handler itself: the guest may hold locks that the handler needs.
func (p *pump) pollAsGuest() bool {
	got := p.poll()
	for c := (chore{}); p.next(&c); {
		go c.do(p.engine)
		p.unwelcome.Store(int64(p.engine.Now().Add(handlersFirst)))
		p.leave()
	}
	return got
}
