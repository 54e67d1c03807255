package bridge

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/nats-io/nuid"
)

// A place is how far a stream has been read.
type place struct {
	// Sequence is that of the last message, or zero before the first.
	Sequence uint64
	// Time is when the server stored that message, and Created when it made the stream, in Unix nanoseconds.
	// The time serves where the sequence cannot: at the start, and in a stream that was made anew.
	Time, Created int64 `json:",string"`
}

// A cursor reads the messages of a subject from a stream, in order, through any outage. Its consumers
// are disposable and acknowledge nothing, so a cluster need not replicate them. The client's own
// ordered consumer cannot move between connections, as this must when messages turn out to be large.
type cursor struct {
	link           *link
	stream, filter string
	// place is where reading goes on, unless snapshot is set.
	place place
	// snapshot starts with the last message of each subject. It is cleared once those have been handled.
	snapshot bool
	handle   func(*nats.Msg, place)
	// caughtUp, if it is set, is called at the end of the snapshot.
	caughtUp func()
	// outdated, if it is set, is called before a new snapshot, when messages that were not read may have been erased.
	outdated func()
	// headersOnly leaves out the messages' bodies.
	headersOnly bool

	bulk bool
	// current is the server's time up to which the cursor has had all messages.
	current int64
	// rolledUp is the sequence up to which no rollup can move a new consumer, since the server has done them all.
	rolledUp uint64
}

var (
	errLostTrack = errors.New("the consumer has missed a message or gone silent")
	errRollup    = errors.New("a rollup may have moved the consumer")
)

// run reads until ctx ends.
func (c *cursor) run(ctx context.Context) {
	for failures := 0; ; {
		s := c.link.await(ctx)
		if s == nil {
			return
		}
		if c.outdated != nil && !c.snapshot && c.link.since(c.current) > c.link.config.keep/2 {
			c.snapshot = true
			c.outdated()
		}
		worked, err := c.consume(ctx, s)
		failures++
		if worked {
			failures = 0
		}
		c.link.failed(ctx, "reading "+c.filter, err, failures)
	}
}

// readSnapshot handles only the last message of each subject. It reports false if ctx ends first.
func (c *cursor) readSnapshot(ctx context.Context) (complete bool) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	c.snapshot, c.caughtUp = true, stop
	c.run(ctx)
	return !c.snapshot
}

// A consumer is one that a cursor has made on the server.
type consumer struct {
	session   *session
	next      string // the subject of pulls
	inbox     string
	messages  chan *nats.Msg
	delivered uint64
	// stored is how many messages the snapshot has at most.
	stored uint64
	// largest is the size of the largest message of the last pull.
	largest int
}

func (c *cursor) consume(ctx context.Context, s *session) (worked bool, err error) {
	created := s.streams[c.stream].CachedInfo().Created.UnixNano()
	config := jetstream.ConsumerConfig{
		Name: nuid.Next(), FilterSubject: c.filter, AckPolicy: jetstream.AckNonePolicy,
		InactiveThreshold: pullTime, Replicas: 1, MemoryStorage: true, HeadersOnly: c.headersOnly,
	}
	switch {
	case c.snapshot:
		config.DeliverPolicy = jetstream.DeliverLastPerSubjectPolicy
	case c.place.Sequence != 0 && c.place.Created == created:
		config.DeliverPolicy, config.OptStartSeq = jetstream.DeliverByStartSequencePolicy, c.place.Sequence+1
	default:
		config.DeliverPolicy, config.OptStartTime = jetstream.DeliverByStartTimePolicy, new(time.Unix(0, c.place.Time).UTC())
	}
	asked := c.link.serverTime(c.link.now() - ackTime) // early enough for any error of the clock
	request, cancel := context.WithTimeout(ctx, ackTime+4*s.roundTrip)
	defer cancel()
	if s.rollupSkips && c.stream == streamDurable {
		if err := c.noteRollups(request); err != nil {
			return false, err
		}
	}
	made, err := c.link.main.js.CreateConsumer(request, c.stream, config)
	if err != nil {
		return false, err
	}
	k := &consumer{
		session: s, next: join("$JS.API.CONSUMER.MSG.NEXT", c.stream, config.Name), inbox: c.link.main.NewInbox(),
		messages: make(chan *nats.Msg, 2*pullMessages), stored: made.CachedInfo().NumPending,
		largest: messageBytes,
	}
	for _, bulk := range []bool{false, true} {
		subscription, err := c.link.connection(bulk).ChanSubscribe(k.inboxOf(bulk), k.messages)
		if err != nil {
			return false, err
		}
		defer func() { _ = subscription.Unsubscribe() }() // it fails only on a closed connection
	}
	if k.stored == 0 && c.snapshot {
		c.place = place{Time: asked}
		c.catchUp()
	}
	// A cursor that is stopped at the end of its snapshot must not ask for more.
	for err == nil && ctx.Err() == nil {
		err = c.pull(ctx, k, created)
		worked = worked || err == nil || k.delivered > 0 || errors.Is(err, errRollup)
	}
	return worked, err
}

// noteRollups finds how far the server has done its rollups. It does each after it has stored the message,
// and before the next. So even a consumer that is newer than the last message can be moved by that one.
func (c *cursor) noteRollups(ctx context.Context) error {
	stream, err := c.link.main.js.Stream(ctx, c.stream)
	if err != nil {
		return err
	}
	last := stream.CachedInfo().State.LastSeq
	if c.rolledUp != last {
		c.rolledUp = max(last, 1) - 1
	}
	return nil
}

// mayHaveSkipped reports whether a rollup message may have come ahead of others. A rollup moves only the consumers
// of its moment, so it reports that once: if this consumer was moved, the next is not.
func (c *cursor) mayHaveSkipped(rollup uint64) bool {
	if rollup <= c.rolledUp || rollup == c.place.Sequence+1 {
		return false
	}
	c.rolledUp = rollup
	return true
}

func (k *consumer) inboxOf(bulk bool) string { return fmt.Sprint(k.inbox, ".", bulk) }

// catchUp notes that no message waits, which ends a snapshot.
func (c *cursor) catchUp() {
	c.current = c.link.serverTime(c.link.now())
	if c.snapshot && c.caughtUp != nil {
		c.caughtUp()
	}
	c.snapshot = false
}

// pull asks for messages once, and handles them until the server ends the request.
func (c *cursor) pull(ctx context.Context, k *consumer, created int64) error {
	bulk, most, budget, expiry := c.bulk, pullMessages, pullBytes, pullTime
	if c.snapshot {
		// These go by count. nats-server 2.9 and 2.10.0 take a message off the snapshot's list before
		// they know that it fits the pull's bytes, and do not put it back (getNextMsg in consumer.go).
		bulk, most, budget, expiry = true, min(bulkPullBytes/k.largest+1, int(min(k.stored-k.delivered, pullMessages))), math.MaxInt32, 2*heartbeat
		k.largest = 1
	} else if bulk {
		// It admits any message, so that none can block the rest.
		budget, expiry = max(bulkPullBytes, k.session.maxPayload+pullBytes), 2*heartbeat
	}
	conn := c.link.connection(bulk)
	request := fmt.Appendf(nil, `{"batch":%d,"max_bytes":%d,"expires":%d,"idle_heartbeat":%d}`, most, budget, expiry, heartbeat)
	if err := conn.PublishRequest(k.next, k.inboxOf(bulk), request); err != nil {
		return err
	}
	began, bytes := time.Now(), 0
	silence := time.NewTimer(2 * heartbeat)
	defer silence.Stop()
	for count := 0; count < most && bytes < budget; silence.Reset(2 * heartbeat) {
		m, err := k.receive(ctx, conn, silence.C)
		if err != nil {
			return err
		}
		if m.Reply != "" {
			count, bytes, k.largest = count+1, bytes+m.Size(), max(k.largest, m.Size())
			if err := c.take(k, m, created); err != nil {
				return err
			}
			continue
		}
		switch status, why := m.Header.Get("Status"), m.Header.Get("Description"); {
		case status == "100": // a heartbeat
			if last := m.Header.Get("Nats-Last-Consumer"); last != "" && last != fmt.Sprint(k.delivered) {
				return errLostTrack
			}
			c.catchUp()
		case status == "408": // the request has expired
			c.bulk = c.bulk && bytes > pullBytes
			return nil
		case status == "409" && why == "Message Size Exceeds MaxBytes":
			c.bulk = c.bulk || count == 0 || time.Since(began) < tick
			return nil
		case status == "409" && why == "Batch Completed": // servers from 2.10 on say so after the pull before this one
		default:
			return fmt.Errorf("the server answers a pull with %s %s", status, why)
		}
	}
	return nil
}

func (k *consumer) receive(ctx context.Context, conn *connection, silence <-chan time.Time) (*nats.Msg, error) {
	select {
	case m := <-k.messages:
		return m, ctx.Err()
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-k.session.ended:
		return nil, nats.ErrDisconnected
	case <-silence:
	}
	// On a slow link a heartbeat may only be late. It would come before the answer to a ping.
	if err := conn.ping(ctx); err != nil {
		return nil, err
	}
	if len(k.messages) == 0 {
		return nil, errLostTrack
	}
	return <-k.messages, nil
}

func (c *cursor) take(k *consumer, m *nats.Msg, created int64) error {
	meta, err := m.Metadata()
	if err != nil {
		return err
	}
	if meta.Sequence.Consumer != k.delivered+1 {
		return errLostTrack
	}
	if k.session.rollupSkips && m.Header.Get(jetstream.MsgRollup) != "" && c.mayHaveSkipped(meta.Sequence.Stream) {
		return errRollup
	}
	k.delivered++
	c.place = place{meta.Sequence.Stream, meta.Timestamp.UnixNano(), created}
	c.handle(m, c.place)
	c.current = max(c.current, c.place.Time)
	if c.snapshot && k.delivered >= k.stored || meta.NumPending == 0 {
		c.catchUp()
	}
	return nil
}
