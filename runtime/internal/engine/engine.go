package engine

import (
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/internal/receive"
	"github.com/zdds-go/zdds/runtime/internal/rtps"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/validation"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// The errors that users can act on.
var (
	ErrClosed          = errors.New("closed")
	ErrFull            = errors.New("history is full")
	ErrTooLarge        = errors.New("sample is too large")
	ErrUnknownInstance = errors.New("instance is not registered")
	ErrUnknownReader   = errors.New("the reader is not matched")
)

// dropUnvalidatedRate counts the packets withheld from addresses where a participant is not known to receive.
const dropUnvalidatedRate drops.Cause = "stranger_rate_limit"

// Limits bound what peers can make a participant hold.
type Limits struct {
	SampleSize                         int
	ReassemblyBytes                    int
	OutOfOrderSamples, OutOfOrderBytes int // for each reader
	// UnvalidatedRate is the bytes a second for an address that is not validated.
	UnvalidatedRate int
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
	Directed  bool
	Polling   receive.Polling
	Reserving receive.Reserving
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

	announced func(*Announcement)
	loops     *receive.Group
	flusher   flusher
	bundler   bundler
	limiter   *validation.Limiter
	outboxes  sync.Pool

	userReassembly, builtinReassembly rtps.Reassembly

	peers    sync.Map // wire.GUIDPrefix to *Peer
	writers  sync.Map // wire.EntityID to *Writer
	waitSets sync.Map // its keys are *WaitSet
	// generation changes with the tables that lead from a writer's GUID to its readers.
	generation atomic.Uint64
	// deliveries changes when user data arrives, which tells a reply from a burst.
	deliveries atomic.Uint64

	manualWriters atomic.Int32 // writers whose liveliness any write asserts
	asserted      atomic.Int64

	closing  chan struct{}
	flushing sync.WaitGroup
}

// New returns an engine that sends, but receives nothing until Start.
func New(config Config) *Engine {
	e := &Engine{
		Config: config, Scheduler: clock.NewScheduler(config.Alarm), closing: make(chan struct{}),
		limiter:           validation.NewLimiter(config.Limits.UnvalidatedRate),
		userReassembly:    rtps.Reassembly{MaxSampleSize: config.Limits.SampleSize, MaxMemory: config.Limits.ReassemblyBytes},
		builtinReassembly: rtps.Reassembly{MaxSampleSize: builtinLimits.SampleSize, MaxMemory: builtinLimits.ReassemblyBytes},
	}
	e.outboxes.New = func() any { return rtps.NewOutbox(e.Header, &e.bundler) }
	e.bundler.engine = e
	e.flusher.wake = make(chan struct{}, 1)
	e.loops = receive.NewGroup(e.Scheduler, config.Conn.Sources(), config.Polling, func(l *receive.Loop) receive.Consumer {
		return &messageReceiver{engine: e, loop: l}
	})
	e.loops.Reserve(config.Reserving)
	return e
}

// Start begins to receive. announced may be called from several goroutines at once.
func (e *Engine) Start(announced func(*Announcement)) {
	e.announced = announced
	e.flushing.Go(func() { e.flusher.run(e.closing) })
	e.loops.Start()
}

// Close closes the Conn, and waits for every goroutine that is not inside a user's handler.
// The user's readers must be closed first.
func (e *Engine) Close() error {
	close(e.closing)
	e.closeWaitSets()
	err := e.Conn.Close()
	e.loops.Close()
	e.flushing.Wait()
	e.Scheduler.Close()
	return err
}

// Closing is closed when Close begins.
func (e *Engine) Closing() <-chan struct{} { return e.closing }

// Send transmits one change, outside any writer's history, to a participant, or to all
// if its prefix is zero.
func (e *Engine) Send(routes []transport.Route, to wire.GUIDPrefix, d *wire.Data) {
	out := e.outbox()
	d.Timestamp = wire.TimestampOf(e.Conn.WallTime())
	for i := range routes {
		out.Once(&routes[i], to, d)
	}
	out.Flush()
	e.outboxes.Put(out)
}

// send passes packets on to the Conn, as far as address validation allows.
func (e *Engine) send(route *transport.Route, to wire.GUIDPrefix, packets []transport.Packet) {
	if e.limiter.Active() {
		packets = e.limit(*route, to, packets)
	}
	if len(packets) != 0 {
		e.Conn.Send(*route, packets)
	}
}

func (e *Engine) limit(route transport.Route, to wire.GUIDPrefix, packets []transport.Packet) []transport.Packet {
	p := e.peer(to)
	if p == nil {
		return packets
	}
	allowed := e.limiter.Allow(p.Addresses, route, packets, e.Now())
	if allowed < len(packets) && e.Drops.Add(dropUnvalidatedRate, len(packets)-allowed) {
		e.Log.Warn("a participant has not shown that it receives at an address, and messages past "+
			"Config.Limits.StrangerRate are withheld; more are only counted", "address", route.Locator, "counter", dropUnvalidatedRate)
	}
	return packets[:allowed]
}

// Drain takes in what has already arrived. A writer's goodbye travels apart from its last
// samples, and must not overtake them. The caller holds no lock.
func (e *Engine) Drain() { e.loops.Drain() }

func (e *Engine) outbox() *rtps.Outbox { return e.outboxes.Get().(*rtps.Outbox) }

// limitsOf returns the limits that apply to an endpoint.
func (e *Engine) limitsOf(id wire.EntityID) (*Limits, *rtps.Reassembly) {
	if id.IsUser() {
		return &e.Limits, &e.userReassembly
	}
	return &builtinLimits, &e.builtinReassembly
}
