package bridge

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
)

// mark is in the user data of a bridge's participant. No bridge exports what such a one writes, so nothing loops.
const mark = "zddsbridge=1;"

// A Bridge joins one DDS domain to a NATS server.
type Bridge struct {
	config      Config
	log         *slog.Logger
	participant *dds.Participant
	// participants keeps those that have just left.
	participants *dds.Reader[dds.ParticipantInfo]
	link         *link
	ledger       ledger
	buffer       buffer
	offers       *offers
	readers      readers
	exporter     *exporter
	importer     *importer
	services     services
	calls        *calls
	// held is the bytes that all sequencers hold.
	held atomic.Int64

	// Close stops what takes samples in, then what sends them on, and last the link.
	receiving, sending, linking stage
	// closing is closed to have the senders finish.
	closing chan struct{}
	failed  context.Context
	fail    context.CancelCauseFunc
	close   func() error
}

// A stage is a group of goroutines that end together.
type stage struct {
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
}

func (s *stage) start(f func(context.Context)) { s.running.Go(func() { f(s.ctx) }) }

func (s *stage) stop() {
	s.cancel()
	s.running.Wait()
}

// linger stops the stage once it has ended by itself, or lingerTime has passed.
func (s *stage) linger() {
	defer time.AfterFunc(lingerTime, s.cancel).Stop()
	s.running.Wait()
	s.cancel()
}

// Start joins the domain and runs the bridge until Close. It does not wait for the server:
// the bridge keeps trying to reach that, at the start and after any outage.
func Start(config Config) (*Bridge, error) {
	b, err := start(config)
	if err != nil {
		return nil, fmt.Errorf("bridge: %w", err)
	}
	return b, nil
}

func start(config Config) (_ *Bridge, err error) {
	if err := config.resolve(); err != nil {
		return nil, err
	}
	b := &Bridge{config: config, log: config.Logger, closing: make(chan struct{})}
	b.link, err = dial(&b.config)
	if err != nil {
		return nil, err
	}
	domain := config.DDS
	domain.Name = cmp.Or(domain.Name, "zdds bridge")
	domain.UserData = slices.Concat([]byte(mark), domain.UserData)
	b.participant, err = dds.NewParticipant(domain)
	if err != nil {
		b.link.close()
		return nil, err
	}
	b.participants, err = dds.NewParticipantReader(b.participant)
	if err != nil {
		b.link.close()
		return nil, errors.Join(err, b.participant.Close())
	}
	b.run()
	return b, nil
}

// run readies all parts, since they call each other, and then starts them.
func (b *Bridge) run() {
	b.ledger = ledger{log: b.log, all: make(map[counterKey]*counters)}
	b.buffer = buffer{limit: b.config.Buffer, queues: make(map[*queue]bool)}
	b.readers = readers{byTopic: make(map[string]map[dds.GUID]dds.Subscription)}
	b.services = services{bridge: b, byName: make(map[string]*service)}
	b.offers, b.exporter, b.importer, b.calls = newOffers(b), newExporter(b), newImporter(b), newCalls(b)
	b.failed, b.fail = context.WithCancelCause(context.Background())
	b.close = sync.OnceValue(b.shutDown)
	for _, s := range []*stage{&b.receiving, &b.sending, &b.linking} {
		s.ctx, s.cancel = context.WithCancel(context.Background())
	}

	b.linking.start(func(ctx context.Context) { b.check(b.link.run(ctx)) })
	b.linking.start(b.offers.run)
	b.linking.start(b.forgetOwners)
	b.linking.start(b.reportDrops)
	b.receiving.start(func(ctx context.Context) { b.check(b.readers.follow(ctx, b.participant)) })
	b.exporter.start()
	b.importer.start()
	b.calls.start()
}

func (b *Bridge) reportDrops(ctx context.Context) {
	for sleep(ctx, tick) {
		b.buffer.dropOld(b.link.now())
		b.exporter.countMisses()
		b.ledger.report(false)
	}
}

// check takes the result of a goroutine that should end only when the bridge does.
func (b *Bridge) check(err error) {
	if err != nil && !errors.Is(err, context.Canceled) {
		b.log.Error("the bridge has failed", "error", err)
		b.fail(err)
	}
}

// Done is closed once the bridge has been closed, or has failed for good. Close then returns the cause.
func (b *Bridge) Done() <-chan struct{} { return b.failed.Done() }

// Close gives the server and the readers a few seconds to take what is on its way, reports
// what is left as dropped, and leaves the domain. The site's announcements and durable
// values stay on the server. A second call returns the same as the first.
func (b *Bridge) Close() error { return b.close() }

func (b *Bridge) shutDown() error {
	b.exporter.drain()
	b.receiving.stop()
	close(b.closing)
	if !b.link.up() {
		b.sending.cancel()
	}
	b.sending.linger()
	b.linking.stop()
	b.link.close()
	b.exporter.countMisses()
	b.ledger.report(true)
	err := errors.Join(context.Cause(b.failed), b.participant.Close())
	b.fail(nil)
	return err
}

// Stats returns the bridge's figures.
func (b *Bridge) Stats() Stats {
	return Stats{Up: b.link.up(), Connects: b.link.sessions.Load(), Buffered: b.buffer.bytes(), Topics: b.ledger.topics()}
}

// isBridge reports whether an endpoint is one of a bridge, this one or another.
func (b *Bridge) isBridge(e *dds.EndpointInfo) bool {
	owner, _ := b.owner(e.GUID)
	return e.Local || bytes.Contains(owner.UserData, []byte(mark))
}
