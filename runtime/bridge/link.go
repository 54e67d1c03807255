package bridge

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// A link is the way to the server. It has two connections, so that small messages never queue behind large ones.
type link struct {
	config     *Config
	log        *slog.Logger
	main, bulk connection
	started    time.Time
	// epoch is the server's time at started, in Unix nanoseconds. Ages are measured by the
	// server's clock, so the clocks of sites need not agree.
	epoch    atomic.Int64
	sessions atomic.Uint64

	mu      sync.Mutex
	session *session      // nil while the link is down
	ready   chan struct{} // closed once there is a session
	changed chan struct{} // holds a token once a connection has come or gone
	doubted chan struct{} // holds a token once the streams should be checked
	said    map[string]time.Time
}

type connection struct {
	*nats.Conn
	js jetstream.JetStream
}

// ping returns once all that was on its way, in either direction, has arrived.
func (c *connection) ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, maxAckTime)
	defer cancel()
	return c.FlushWithContext(ctx)
}

// A session is a time in which the link stays up.
type session struct {
	ended   chan struct{}
	streams map[string]jetstream.Stream
	// room is how many bytes of a batch go in a message, and maxPayload is the server's limit.
	room, maxPayload int
	roundTrip        time.Duration
	// rollupSkips says that a rollup may move each consumer whose filter covers its subject up to it, past
	// other subjects' messages. nats-server 2.9.10 does that (purge in stream.go); 2.9.25 and 2.10.0 do not.
	rollupSkips bool
}

func dial(c *Config) (*link, error) {
	l := &link{
		config: c, log: c.Logger, started: time.Now(),
		ready: make(chan struct{}), changed: make(chan struct{}, 1), doubted: make(chan struct{}, 1), said: make(map[string]time.Time),
	}
	err := l.connect(&l.main, "main", 2)
	if err == nil {
		// Its pings wait behind whatever else is on the way.
		err = l.connect(&l.bulk, "bulk", 5)
	}
	if err != nil {
		l.close()
		return nil, err
	}
	return l, nil
}

func (l *link) connect(c *connection, name string, pings int) (err error) {
	changed := func(*nats.Conn) { signal(l.changed) }
	options := []nats.Option{
		nats.Name(fmt.Sprintf("zdds bridge %s (%s)", l.config.Site, name)), nats.CustomInboxPrefix(inboxPrefix(l.config.Site)),
		nats.RetryOnFailedConnect(true), nats.MaxReconnects(-1), nats.IgnoreAuthErrorAbort(),
		nats.ReconnectWait(2 * retryTime), nats.Timeout(requestTime),
		nats.PingInterval(pingTime), nats.MaxPingsOutstanding(pings),
		nats.FlusherTimeout(time.Duration(pings+1) * pingTime), nats.ReconnectOnFlusherError(),
		nats.ReconnectBufSize(-1), // the bridge's own queues know what has gone stale
		nats.NoCallbacksAfterClientClose(),
	}
	options = append(append(options, l.config.NATS...),
		l.config.guardPlaintext,
		nats.ConnectHandler(changed), nats.ReconnectHandler(changed),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) { l.down(err) }),
		nats.ReconnectErrHandler(func(_ *nats.Conn, err error) { l.complain("connecting", err) }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { l.complain("using the server", err) }),
		// The client gives up after an error of the server's that it does not know.
		nats.ClosedHandler(changed),
	)
	c.Conn, err = nats.Connect(l.config.URL, options...)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrConfig, err)
	}
	c.js, err = jetstream.New(c.Conn, jetstream.WithPublishAsyncMaxPending(1<<30), jetstream.WithPublishAsyncTimeout(2*maxAckTime))
	return err
}

func (l *link) close() {
	for _, c := range []*connection{&l.main, &l.bulk} {
		if c.Conn != nil {
			c.Close()
		}
	}
}

func (l *link) connection(bulk bool) *connection {
	if bulk {
		return &l.bulk
	}
	return &l.main
}

// now is the bridge's own time, which never steps.
func (l *link) now() time.Duration { return time.Since(l.started) }

// serverTime converts one of the bridge's own times to Unix nanoseconds on the server.
func (l *link) serverTime(at time.Duration) int64 { return l.epoch.Load() + int64(at) }

// since returns how long ago a time of the server's is.
func (l *link) since(serverTime int64) time.Duration {
	return time.Duration(l.serverTime(l.now()) - serverTime)
}

// run starts a session whenever both connections are up. It fails if one has ended for good.
func (l *link) run(ctx context.Context) error {
	for pause := time.Duration(0); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-l.changed:
			if l.up() && !l.main.IsClosed() && !l.bulk.IsClosed() {
				continue // the session began before both connections had told of themselves
			}
		case <-l.doubted:
		case <-time.After(pause):
		}
		pause = clockTime
		for _, c := range []*connection{&l.main, &l.bulk} {
			if c.IsClosed() {
				return fmt.Errorf("the server has ended the connection: %w", c.LastError())
			}
		}
		if !l.main.IsConnected() || !l.bulk.IsConnected() {
			continue
		}
		if err := l.prepare(ctx); err != nil && ctx.Err() == nil {
			l.complain("preparing the link", err)
			pause = 2 * retryTime
		}
	}
}

func (l *link) prepare(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, requestTime)
	defer cancel()
	streams, err := l.openStreams(ctx)
	if err != nil {
		return err
	}
	s := &session{ended: make(chan struct{}), streams: streams, maxPayload: int(l.main.MaxPayload())}
	s.rollupSkips = strings.HasPrefix(l.main.ConnectedServerVersion(), "2.9.")
	if err := l.setClock(ctx, s); err != nil {
		return fmt.Errorf("reading the server's clock: %w", err)
	}
	const headers = 1024 // ours and NATS's, which count against the limit
	s.room = min(s.maxPayload-headers, messageBytes)
	if s.room < headers {
		return fmt.Errorf("the server's max_payload is %d, and must be at least %d", s.maxPayload, 2*headers)
	}
	server := l.main.ConnectedUrlRedacted()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.session == nil {
		l.session = s
		l.sessions.Add(1)
		close(l.ready)
		clear(l.said)
		l.log.Info("the link is up", "server", server)
	}
	return nil
}

// setClock has the server stamp a message, since nats-server 2.9 tells the time in no other way.
func (l *link) setClock(ctx context.Context, s *session) error {
	subject, before := join(root, escape(l.config.Site), classClock), l.now()
	ack, err := l.main.js.Publish(ctx, subject, nil)
	if err != nil {
		return err
	}
	s.roundTrip = l.now() - before
	for {
		m, err := s.streams[streamState].GetLastMsgForSubject(ctx, subject)
		if err == nil && m.Sequence >= ack.Sequence {
			l.epoch.Store(m.Time.UnixNano() - int64(before+s.roundTrip/2))
			return nil
		}
		if err != nil && !errors.Is(err, jetstream.ErrMsgNotFound) {
			return err
		}
		sleep(ctx, retryTime/10) // a replica that lags has answered
	}
}

// down ends the session.
func (l *link) down(cause error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.session != nil {
		close(l.session.ended)
		l.session, l.ready = nil, make(chan struct{})
		l.log.Warn("the link is down", "cause", cause)
	}
	signal(l.changed)
}

func (l *link) current() (*session, <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.session, l.ready
}

func (l *link) up() bool {
	s, _ := l.current()
	return s != nil
}

// await returns the session once there is one, or nil if ctx ends first.
func (l *link) await(ctx context.Context) *session {
	for ctx.Err() == nil {
		s, ready := l.current()
		if s != nil {
			return s
		}
		select {
		case <-ctx.Done():
		case <-ready:
		}
	}
	return nil
}

// retry calls try while the link is up, until it succeeds or ctx ends.
func (l *link) retry(ctx context.Context, doing string, try func(context.Context, *session) error) error {
	for failures := 1; ; failures++ {
		s := l.await(ctx)
		if s == nil {
			return ctx.Err()
		}
		attempt, cancel := context.WithTimeout(ctx, min(time.Duration(failures)*ackTime, maxAckTime))
		err := try(attempt, s)
		cancel()
		if err == nil {
			return nil
		}
		l.failed(ctx, doing, err, failures)
	}
}

// failed pauses after a failure. The first few pass in silence, since any change of server or leader causes some.
func (l *link) failed(ctx context.Context, doing string, err error, inARow int) {
	if inARow > 3 && ctx.Err() == nil {
		l.complain(doing, err)
		signal(l.doubted) // a stream may have been deleted
	}
	sleep(ctx, time.Duration(min(inARow, 4))*retryTime)
}

// complain logs a fault, unless it has just done so.
func (l *link) complain(doing string, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.said[doing]) > time.Minute {
		l.said[doing] = time.Now()
		l.log.Warn("trouble with NATS", "while", doing, "error", err)
	}
}
