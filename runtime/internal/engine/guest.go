package engine

import (
	"sync/atomic"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

const (
	// standAside is the longest that the source is left to a guest that has stopped polling.
	standAside = time.Millisecond
	// handlersFirst is how long guests keep away after they meet work for a handler.
	handlersFirst = 10 * time.Millisecond
	// A taker is quick if it takes stride samples within quickStride.
	stride      = 32
	quickStride = 100 * time.Microsecond
	// soleAfter is how long a source must have served one endpoint alone to be left to its taker.
	soleAfter = 10 * time.Millisecond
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

// audience tells whether a source serves only one of the user's endpoints.
type audience struct {
	last  atomic.Uint32 // a wire.EntityID
	since atomic.Int64
}

func (a *audience) note(id wire.EntityID, now clock.Time) {
	if id.IsUser() && a.last.Load() != uint32(id) {
		a.since.Store(int64(now))
		a.last.Store(uint32(id))
	}
}

func (a *audience) isOnly(id wire.EntityID, now clock.Time) bool {
	return a.last.Load() == uint32(id) && now.Sub(clock.Time(a.since.Load())) >= soleAfter
}

// glanceAsTaker polls for a reader that has a backlog. Such glances are too rare for any
// other endpoint's traffic, so a source that has some stays with the pump's goroutine.
func (p *pump) glanceAsTaker(id wire.EntityID, now clock.Time) {
	if !p.audience.isOnly(id, now) {
		return
	}
	if p.glance(now); !p.audience.isOnly(id, now) {
		p.leave()
	}
}

// pace tells when a taker with a backlog should poll. A quick one does better to receive for
// itself than to contend with the pump's goroutine, which would keep the backlog from ever ending.
type pace struct {
	taken             uint
	stridden, glanced clock.Time
}

// due counts a sample, and returns the time if a glance is due.
func (p *pace) due(c *clock.Clock) clock.Time {
	if p.taken++; p.taken%stride != 0 {
		return 0
	}
	now, last := c.Now(), p.stridden
	if p.stridden = now; now.Sub(last) > quickStride || now.Sub(p.glanced) < standAside/4 {
		return 0
	}
	p.glanced = now
	return now
}
