package receive

import (
	"sync"
	"sync/atomic"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// Consumer interprets what one Loop receives. One goroutine calls it at a time.
type Consumer interface {
	// Datagram takes one of a batch that began to arrive at now. The bytes are valid only during the call.
	Datagram(datagram []byte, from wire.Locator, now clock.Time)
	// EndBatch answers the batch as a whole, and reports whether that woke a goroutine.
	EndBatch(now clock.Time) (woke bool)
}

// Group is the loops of one participant.
type Group struct {
	clock      *clock.Scheduler
	loops      []*Loop
	polling    Polling
	reserving  Reserving
	mayReserve bool          // as things stood at the start, which spares most programs the question
	requests   atomic.Uint32 // changes when the participant sends a sample
	calls      atomic.Uint32 // and when that is for one reader
	reserved   atomic.Bool   // a Loop is keeping a processor
	closing    chan struct{}
	goroutines sync.WaitGroup
}

// NewGroup makes a Loop and its Consumer for each source. Nothing is received until Start.
func NewGroup(c *clock.Scheduler, sources []transport.Source, polling Polling, consumer func(*Loop) Consumer) *Group {
	g := &Group{clock: c, polling: polling, closing: make(chan struct{})}
	for _, source := range sources {
		l := newLoop(g, source)
		l.consumer = consumer(l)
		g.loops = append(g.loops, l)
	}
	return g
}

// Start starts each Loop's goroutine.
func (g *Group) Start() {
	for _, l := range g.loops {
		g.goroutines.Add(1)
		go l.run()
	}
}

// Close waits for every goroutine that is not in a task of the user's. The sources are closed first.
func (g *Group) Close() {
	close(g.closing)
	g.Replace()
	g.goroutines.Wait()
}

// Replace gives a new goroutine to each Loop whose own is in a task of the user's. A caller that is
// about to block calls it, since it may be that very task, waiting for what the Loop would receive.
func (g *Group) Replace() {
	for _, l := range g.loops {
		l.replace(clock.Never)
	}
}

// ExpectAnswer says that the participant has sent a sample, to which a reply may soon come.
func (g *Group) ExpectAnswer() { g.requests.Add(1) }

// ExpectCall says that the sample is for one reader, as those of a call are. Its answer is worth a longer wait.
func (g *Group) ExpectCall() { g.calls.Add(1) }

// Drain takes in what has already arrived at every source. The caller holds no lock.
func (g *Group) Drain() {
	for _, l := range g.loops {
		for n, more := 0, true; more && n < maxDrainBatches; n++ {
			l.mu.Lock()
			more = l.pollAsCaller()
			l.mu.Unlock()
		}
	}
}
