// Package engine drives the protocol machines. It gives each endpoint its lock and its
// timer, runs the goroutines that receive and flush, and makes callers wait.
//
// It knows nothing of discovery: built-in and user endpoints are alike here, and are
// told whom to match. Locks are taken in the order pump, endpoint, peer.
package engine

import (
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/internal/rtps"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// The errors that users can act on.
var (
	ErrClosed   = errors.New("closed")
	ErrFull     = errors.New("history is full")
	ErrTooLarge = errors.New("sample is too large")
)

// Limits bound what peers can make a participant hold.
type Limits struct {
	SampleSize                         int
	ReassemblyBytes                    int
	OutOfOrderSamples, OutOfOrderBytes int // for each reader
	StrangerRate                       int
}

// Config is what is fixed about an Engine.
type Config struct {
	Header wire.Header
	Conn   transport.Conn
	Alarm  clock.Alarm
	Limits Limits
	// Drops counts what is discarded before it reaches an endpoint.
	Drops *drops.Counters
	Log   *slog.Logger
	// Directed gives each reader datagrams of its own, which name it.
	Directed bool
}

// Announcement is a change from an SPDP writer, which needs no match.
type Announcement struct {
	Header wire.Header
	From   wire.Locator
	wire.Data
}

// Engine holds one participant's endpoints.
type Engine struct {
	Config
	*clock.Scheduler

	// OnAssert is told whenever Asserted changes. It is set before any writer exists.
	OnAssert func(clock.Time)

	announced  func(*Announcement)
	pumps      []*pump
	flusher    flusher
	gate       gate
	bundler    bundler
	outboxes   sync.Pool
	reassembly rtps.Reassembly

	peers   sync.Map // wire.GUIDPrefix to *Peer
	writers sync.Map // wire.EntityID to *Writer
	// generation changes with the tables that lead from a writer's GUID to its readers.
	generation atomic.Uint64
	// deliveries changes when user data arrives, which tells a reply from a burst.
	deliveries atomic.Uint64

	manualWriters atomic.Int32 // writers whose liveliness any write asserts
	asserted      atomic.Int64

	closing    chan struct{}
	goroutines sync.WaitGroup
}

// New returns an engine that sends, but receives nothing until Start.
func New(config Config) *Engine {
	e := &Engine{Config: config, Scheduler: clock.NewScheduler(config.Alarm), closing: make(chan struct{})}
	e.reassembly.MaxSampleSize, e.reassembly.MaxMemory = config.Limits.SampleSize, config.Limits.ReassemblyBytes
	e.outboxes.New = func() any { return rtps.NewOutbox(e.Header, &e.bundler) }
	e.gate.engine, e.bundler.engine = e, e
	e.flusher.wake = make(chan struct{}, 1)
	for _, source := range config.Conn.Sources() {
		e.pumps = append(e.pumps, newPump(e, source))
	}
	return e
}

// Start begins to receive. announced may be called from several goroutines at once.
func (e *Engine) Start(announced func(*Announcement)) {
	e.announced = announced
	e.goroutines.Go(func() { e.flusher.run(e) })
	for _, p := range e.pumps {
		e.goroutines.Add(1)
		go p.run()
	}
}

// Close closes the Conn, and waits for every goroutine that is not inside a user's handler.
// The user's readers must be closed first.
func (e *Engine) Close() error {
	close(e.closing)
	err := e.Conn.Close()
	e.relievePumps()
	e.goroutines.Wait()
	e.Scheduler.Close()
	return err
}

// Closing is closed when Close begins.
func (e *Engine) Closing() <-chan struct{} { return e.closing }

// Send transmits one change, outside any writer's history, to a participant, or to all
// if its prefix is zero.
func (e *Engine) Send(routes []transport.Route, to wire.GUIDPrefix, d *wire.Data) {
	out := e.outbox()
	d.Timestamp = e.timestamp()
	for i := range routes {
		out.Once(&routes[i], to, d)
	}
	out.Flush()
	e.outboxes.Put(out)
}

// Drain takes in what has already arrived. A writer's goodbye travels apart from its last
// samples, and must not overtake them. The caller holds no lock.
func (e *Engine) Drain() {
	const bound = 64
	for _, p := range e.pumps {
		for more, i := true, 0; more && i < bound; i++ {
			p.mu.Lock()
			more = p.pollAsGuest()
			p.mu.Unlock()
		}
	}
}

// AssertLiveliness asserts the writers that are manual by participant.
func (e *Engine) AssertLiveliness() { e.assert(e.Now()) }

func (e *Engine) assert(now clock.Time) {
	if e.manualWriters.Load() != 0 {
		e.asserted.Store(int64(now))
		e.OnAssert(now)
	}
}

// Asserted returns when the application last wrote or asserted, while any such writer exists.
func (e *Engine) Asserted() clock.Time { return clock.Time(e.asserted.Load()) }

func (e *Engine) outbox() *rtps.Outbox { return e.outboxes.Get().(*rtps.Outbox) }

func (e *Engine) timestamp() wire.Timestamp { return wire.Timestamp(e.Conn.WallTime().UnixNano()) }

// wallClock derives timestamps from the monotonic time that the data path has already read.
type wallClock struct {
	offset int64
	readAt clock.Time
	last   wire.Timestamp
}

func (c *wallClock) at(e *Engine, now clock.Time) wire.Timestamp {
	const slack = time.Millisecond
	if now.Sub(c.readAt) >= slack {
		c.offset, c.readAt = int64(e.timestamp())-int64(e.Now()), now
	}
	// Two readings differ a little even if nobody set the clock, and must not reorder samples.
	if t := wire.Timestamp(int64(now) + c.offset); t > c.last || c.last-t > wire.Timestamp(slack) {
		c.last = t
	}
	return c.last
}

func (e *Engine) relievePumps() {
	for _, p := range e.pumps {
		p.relieve(clock.Never)
	}
}
