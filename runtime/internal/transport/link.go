package transport

import (
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/transport/shm"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

const (
	// A segment is made once UDP has cost about as much as making one would. Participants
	// that only match, as most on a crowded host do, never pay for it.
	worthSharing = 64 << 10
	packetCost   = 1 << 10 // in bytes, beyond a packet's own

	admitWithin          = 100 * time.Millisecond
	checkEvery           = 750 * time.Millisecond
	firstRetry, maxRetry = time.Second, time.Minute
	// A peer that is out of descriptors cannot even refuse a segment.
	askEvery, answerWithin = 10 * time.Millisecond, 400 * time.Millisecond
)

var errUnanswered = errors.New("the receiver has not taken the segment")

// link sends to one participant on this host: through shared memory when it is up,
// and by UDP before that and after a failure.
type link struct {
	conn    *conn
	timers  *clock.Scheduler
	peer    wire.GUIDPrefix
	address shm.Address
	udp     atomic.Pointer[Route]
	down    atomic.Bool // set under mu

	mu     sync.Mutex
	outbox *shm.Outbox
	dialed time.Time
	taken  bool // the peer has answered the offer
	spent  int  // on UDP
	retry  time.Duration
	timer  *clock.Timer // checks the outbox, or ends the time down
	timing bool
	closed bool
}

func (l *link) send(packets []Packet) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.outbox == nil && !l.down.Load() {
		l.dialIfWorthwhile(packets)
	}
	for ; l.outbox != nil && len(packets) > 0; packets = packets[1:] {
		err := l.outbox.Write(packets[0].Head, packets[0].Body)
		if err == nil {
			continue
		}
		if errors.Is(err, shm.ErrFull) {
			if l.conn.Drops.Add(DropSharedMemoryFull, len(packets)) {
				l.conn.Logger.Warn("a peer is not emptying its shared memory: reliable data is repaired, best-effort data is lost", "participant", l.peer, "counter", DropSharedMemoryFull)
			}
			packets = nil
		} else {
			l.fail(err)
		}
		break
	}
	if l.outbox != nil && !l.timing {
		l.tickAfter(checkEvery)
	}
	if len(packets) > 0 {
		l.conn.Send(*l.udp.Load(), packets)
	}
}

func (l *link) dialIfWorthwhile(packets []Packet) {
	for _, p := range packets {
		l.spent += packetCost + p.size()
	}
	if l.spent < worthSharing {
		return
	}
	var err error
	l.dialed, l.taken = time.Now(), false
	if l.outbox, err = shm.Dial(l.address); err != nil {
		l.fail(err)
	} else {
		l.tickAfter(askEvery)
	}
}

// awaitAnswer soon finds a peer that will never read the segment.
func (l *link) awaitAnswer() {
	var err error
	switch l.taken, err = l.outbox.Answered(); {
	case err != nil:
		l.fail(err)
	case l.taken:
		l.tickAfter(checkEvery)
	case time.Since(l.dialed) > answerWithin:
		l.fail(errUnanswered)
	default:
		l.tickAfter(askEvery)
	}
}

// opening reports whether the peer has yet to start on a new segment, and may soon.
func (l *link) opening() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.outbox != nil && !l.outbox.Admitted() && time.Since(l.dialed) < admitWithin
}

// fail turns to UDP, for a while if the cause may pass.
func (l *link) fail(err error) {
	l.conn.Logger.Debug("using UDP instead of shared memory", "participant", l.peer, "error", err)
	if l.outbox != nil {
		l.outbox.Salvage(func(datagram []byte) { l.conn.Send(*l.udp.Load(), []Packet{{Head: datagram}}) })
	}
	l.stop()
	l.conn.notify()
	if !errors.Is(err, shm.ErrUnreachable) {
		l.retry = min(max(2*l.retry, firstRetry), maxRetry)
		l.tickAfter(l.retry)
	}
}

func (l *link) stop() {
	if l.outbox != nil {
		l.outbox.Close()
	}
	l.timer.Stop()
	l.outbox, l.spent, l.timing = nil, 0, false
	l.down.Store(true)
}

func (l *link) tickAfter(d time.Duration) {
	l.timing = true
	l.timer.FireBy(l.timers.Now().Add(d))
}

func (l *link) tick(clock.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.timing = false; l.closed {
		return
	}
	if l.outbox == nil {
		l.down.Store(false)
		l.conn.notify()
	} else if !l.taken {
		l.awaitAnswer()
	} else if settled, err := l.outbox.Check(); err != nil {
		l.fail(err)
	} else if !settled {
		l.tickAfter(checkEvery)
	}
}

// close does nothing to a nil link.
func (l *link) close() {
	if l == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	l.stop()
}
