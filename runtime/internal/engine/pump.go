package engine

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/transport"
)

const (
	// A handler that runs longer than overrun loses its place on the receiving goroutine.
	overrun = time.Millisecond
	// That is checked half a watchPeriod to a whole one after it starts, so that in steady
	// traffic the check can be put off and never wakes anything.
	watchPeriod = 30 * time.Millisecond
)

// pump receives from one source. Its goroutine takes in a batch of datagrams, then calls
// the handlers that have samples, holding no lock and no datagram. So when a handler
// blocks, a new goroutine can simply take its place.
//
// A caller that waits for a sample or an acknowledgement may poll too, as a guest.
type pump struct {
	engine    *Engine
	source    transport.Source
	spinnable bool

	mu sync.Mutex // held while polling
	receiver

	// serving is when the goroutine entered user code, or zero. Whoever clears it is the pump.
	serving  atomic.Int64
	served   atomic.Int64 // its last value
	watchdog *clock.Timer
	roused   atomic.Int64 // when a handler last ran after a whole watchPeriod without one

	visited   atomic.Bool  // guests are polling
	absence   *clock.Timer // fires once they have stopped
	unwelcome atomic.Int64 // guests keep away until then
	occupied  atomic.Bool  // a guest is spinning
	recall    chan struct{}
	volume    atomic.Int32 // bytes received since the source last ran dry for long
}

func newPump(e *Engine, source transport.Source) *pump {
	p := &pump{engine: e, source: source, recall: make(chan struct{}, 1)}
	p.spinnable = source.Spinnable() && runtime.GOMAXPROCS(0) > 1
	p.init(p)
	p.watchdog = e.NewTimer(func(now clock.Time) {
		if p.relieve(now - clock.Time(overrun)); p.serving.Load() != 0 {
			p.watchdog.FireBy(now.Add(overrun))
		}
	})
	p.absence = e.NewTimer(func(clock.Time) { p.leave() })
	return p
}

// relieve starts a new goroutine if the present one has been in user code since a time.
func (p *pump) relieve(since clock.Time) {
	if entered := p.serving.Load(); entered != 0 && clock.Time(entered) <= since && p.serving.CompareAndSwap(entered, 0) {
		go p.run() // it inherits the old one's place in engine.goroutines
	}
}

func (p *pump) run() {
	var (
		heat heat
		idle clock.Time // since when there has been nothing
		work chore
	)
	for {
		p.mu.Lock()
		got := p.poll()
		arrived, woke := p.now, p.woke
		for p.next(&work) {
			p.mu.Unlock()
			if !p.do(&work, arrived) {
				return
			}
			p.mu.Lock()
		}
		p.mu.Unlock()

		now := p.engine.Now()
		if got {
			heat.stop(true)
			heat.waited(arrived.Sub(idle))
			// A goroutine that was just woken would have to wait behind this one.
			if idle = now; p.spinnable && !woke {
				heat.start(int(p.volume.Load()), now)
			}
		}
		if p.spinnable {
			if p.visited.Load() && p.standAside() {
				heat.stop(false)
				continue
			}
			if heat.again(p.source, &p.engine.Clock, now) {
				continue
			}
		}
		// After a long wait a second batch is unlikely, and Wait looks for one anyway.
		if (!got || !heat.hot) && !p.sleep(now) {
			p.engine.goroutines.Done()
			return
		}
	}
}

// sleep calls the watchdog off if samples are so sparse that it would wake us before the next.
func (p *pump) sleep(now clock.Time) bool {
	if now.Sub(clock.Time(p.roused.Load())) < watchPeriod/2 {
		p.watchdog.Stop()
	}
	return p.source.Wait()
}

// do runs a chore, and reports whether the caller is still the pump's goroutine.
func (p *pump) do(c *chore, now clock.Time) bool {
	switch r := c.reader; {
	case r == nil || !r.id.IsUser():
		p.engine.bundler.hold()
		c.do(p.engine)
		p.engine.bundler.release()
	case r.slow.Load():
		go r.serve()
	default:
		// Each entry has its own value, even when the clock stands still.
		entered := max(int64(now), p.served.Load()+1)
		if entered-p.served.Swap(entered) >= int64(watchPeriod) {
			p.roused.Store(entered)
		}
		p.serving.Store(entered)
		check := clock.Time(entered).Add(watchPeriod)
		p.watchdog.FireBy(check)
		if r.serve(); !p.serving.CompareAndSwap(entered, 0) {
			return false
		}
		p.watchdog.FireNear(check, watchPeriod/2) // only now, since it may take a system call
	}
	return true
}
