package bridge

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// An outgoing is a message that a framer has made of a batch. It can be sent again.
type outgoing struct {
	subject string
	header  nats.Header
	// prefix is nil for JSON.
	prefix *header
	body   []byte
	// samples is how many are passed on once the message is.
	samples int
	// ends is the batch, in its last message.
	ends *batch

	sent time.Time
	ack  jetstream.PubAckFuture
}

func (o *outgoing) cost() int { return len(o.body) + overhead }

// A sender publishes one queue. It has only so much on the way as the link carries without delay,
// and the rest waits in the queue, where it can be dropped.
type sender struct {
	link  *link
	queue *queue
	frame framer
	// finish is closed to have the sender return once all is sent.
	finish <-chan struct{}

	// waiting are the messages that are not confirmed. The first inFlight have been sent, and cost bytes.
	waiting         []outgoing
	inFlight, bytes int
	window          int
	shortest        time.Duration
	adjusted        time.Time
	bulkUntil       time.Duration
	scratch         []byte
}

// run sends until the queue is finished or ctx ends. It counts what it leaves unsent.
func (s *sender) run(ctx context.Context) {
	defer func() {
		for _, o := range s.waiting {
			s.queue.counters.drop(Closed, uint64(o.samples))
		}
	}()
	send := s.sendReliably
	if s.queue.class == classBestEffort {
		send = s.sendBestEffort
	}
	for failures := 1; ; failures++ {
		session := s.link.await(ctx)
		if session == nil {
			return
		}
		s.inFlight, s.bytes, s.window, s.shortest = 0, 0, minWindow, forever
		worked, err := send(ctx, session, min(ackTime<<min(failures-1, 5), maxAckTime))
		if err == nil {
			return
		}
		if worked {
			failures = 1
		}
		s.link.failed(ctx, "sending "+s.queue.class+" samples", err, failures)
	}
}

// refill frames the next batch, and reports whether there was one.
func (s *sender) refill(session *session, eager bool) bool {
	now := s.link.now()
	b := s.queue.take(now, eager)
	if b == nil {
		return false
	}
	if len(b.body) > bulkBytes {
		s.bulkUntil = now + bulkTime
	}
	messages := s.frame(b, session, s.wantsBulk())
	if len(messages) > 0 {
		messages[len(messages)-1].ends = b
	}
	s.waiting = append(s.waiting, messages...)
	return true
}

func (s *sender) wantsBulk() bool {
	return s.link.now() < s.bulkUntil || len(s.waiting) > 0 && len(s.waiting[0].body) > bulkBytes
}

// message is valid until the next call. All messages that are not waiting are settled.
func (s *sender) message(o *outgoing) *nats.Msg {
	m := &nats.Msg{Subject: o.subject, Header: o.header, Data: o.body}
	if o.prefix != nil {
		o.prefix.settled, o.prefix.epoch = s.waiting[0].prefix.index, s.link.epoch.Load()
		s.scratch = append(o.prefix.append(s.scratch[:0]), o.body...)
		m.Data = s.scratch
	}
	return m
}

// pass forgets the first waiting message, which has gone its way.
func (s *sender) pass() {
	s.queue.counters.pass(s.waiting[0].samples, len(s.waiting[0].body))
	if b := s.waiting[0].ends; b != nil {
		b.release()
	}
	s.waiting[0], s.waiting = outgoing{}, s.waiting[1:]
}

// adjust grows the window by what was confirmed, or halves it once for each round trip that shows a queue.
func (s *sender) adjust(sent time.Time, bytes int) {
	took := time.Since(sent)
	s.shortest = min(s.shortest, took)
	switch late := took - s.shortest; {
	case late > queueDelay && sent.After(s.adjusted):
		s.window, s.adjusted = max(s.window/2, minWindow), time.Now()
	case late < queueDelay/2 && s.bytes >= s.window/2:
		s.window = min(s.window+bytes, maxWindow)
	}
	s.bytes -= bytes
}

var errNoAck = errors.New("the stream does not acknowledge")

// sendReliably sends the waiting messages anew, and then the queue's. It returns at the first
// failure, or with no error once it has finished.
func (s *sender) sendReliably(ctx context.Context, session *session, timeout time.Duration) (worked bool, err error) {
	overdue, finish, bulk := time.NewTimer(timeout), s.finish, false
	defer overdue.Stop()
	for {
		// The first message goes alone, so that none is stored ahead of one that the stream was not ready for.
		for s.bytes < s.window && (worked || s.inFlight == 0) {
			if s.inFlight == len(s.waiting) && !s.refill(session, s.inFlight < eagerMessages) {
				break
			}
			if s.inFlight == len(s.waiting) {
				continue // nothing came of the batch
			}
			if s.inFlight == 0 {
				bulk = s.wantsBulk()
				overdue.Reset(timeout)
			} else if bulk != s.wantsBulk() {
				break // only one connection keeps the order
			}
			o := &s.waiting[s.inFlight]
			o.sent = time.Now()
			o.ack, err = s.link.connection(bulk).js.PublishMsgAsync(s.message(o), jetstream.WithRetryAttempts(0))
			if err != nil {
				return worked, err
			}
			s.inFlight++
			s.bytes += o.cost()
		}
		var stored <-chan *jetstream.PubAck
		var refused <-chan error
		var late <-chan time.Time
		if s.inFlight > 0 {
			stored, refused, late = s.waiting[0].ack.Ok(), s.waiting[0].ack.Err(), overdue.C
		} else if finish == nil {
			return true, nil
		}
		select {
		case <-s.queue.ready:
		case <-finish:
			finish = nil
		case <-stored:
			timeout = min(ackTime+4*time.Since(s.waiting[0].sent), maxAckTime)
			overdue.Reset(timeout)
			s.adjust(s.waiting[0].sent, s.waiting[0].cost())
			s.pass()
			s.inFlight, worked = s.inFlight-1, true
		case err := <-refused:
			return worked, err
		case <-late:
			return worked, errNoAck
		case <-session.ended:
			return true, nats.ErrDisconnected
		case <-ctx.Done():
			return worked, ctx.Err()
		}
	}
}

// sendBestEffort is sendReliably for plain NATS, where a ping confirms all that was sent before it.
func (s *sender) sendBestEffort(ctx context.Context, session *session, _ time.Duration) (worked bool, err error) {
	for _, o := range s.waiting { // the rest of a sample that an outage cut short
		s.queue.counters.drop(SlowLink, uint64(o.samples))
	}
	s.waiting = nil
	var conn *connection
	var pinged time.Time
	var covered int // the bytes that the ping on its way confirms
	pong, finish := make(chan error, 1), s.finish
	for {
		for s.bytes < s.window && (len(s.waiting) > 0 || s.refill(session, true)) {
			if len(s.waiting) == 0 {
				continue // nothing came of the batch
			}
			conn = s.link.connection(s.wantsBulk())
			if err := conn.PublishMsg(s.message(&s.waiting[0])); err != nil {
				return worked, err
			}
			s.bytes, worked = s.bytes+s.waiting[0].cost(), true
			s.pass()
		}
		if finish == nil && s.bytes < s.window {
			return true, nil
		}
		if covered == 0 && s.bytes >= s.window/2 {
			pinged, covered = time.Now(), s.bytes
			go func(conn *connection) { pong <- conn.ping(ctx) }(conn)
		}
		select {
		case <-s.queue.ready:
		case <-finish:
			finish = nil
		case err := <-pong:
			if err != nil {
				return worked, err
			}
			s.adjust(pinged, covered)
			covered = 0
		case <-session.ended:
			return true, nats.ErrDisconnected
		case <-ctx.Done():
			return worked, ctx.Err()
		}
	}
}
