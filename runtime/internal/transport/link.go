package transport

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/buffer"
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/transport/shm"
	"github.com/zdds-go/zdds/runtime/internal/wire"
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

	mu          sync.Mutex
	outbox      Outbox // nil while on UDP
	dialed      clock.Time
	answered    bool // the peer has taken the segment
	udpCost     int  // towards dialThreshold
	redialDelay time.Duration
	timer       *clock.Timer // checks the outbox, or ends the time down
	timerSet    bool
	closed      bool
}

func (l *link) send(packets []Packet) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.outbox == nil && !l.down.Load() {
		l.dialIfWorthwhile(packets)
	}
	if l.outbox != nil {
		packets = l.write(packets)
	}
	if l.outbox != nil && !l.timerSet {
		l.setTimer(checkPeriod)
	}
	if len(packets) > 0 {
		l.sendByUDP(packets)
	}
}

// sendByUDP drops a packet whose payload was offered to a segment that has failed since.
func (l *link) sendByUDP(packets []Packet) {
	copied := slices.DeleteFunc(packets, func(p Packet) bool { return p.Attached != nil })
	if len(copied) < len(packets) {
		l.conn.Drops.Add(DropSendFailed, len(packets)-len(copied))
	}
	if len(copied) > 0 {
		l.conn.Send(*l.udp.Load(), copied)
	}
}

func (l *link) offer(payload *buffer.Buffer) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.outbox != nil && l.outbox.Offer(payload)
}

// write puts packets in the segment, and returns those that a failure leaves to UDP.
func (l *link) write(packets []Packet) []Packet {
	for n := range packets {
		var err error
		if p := &packets[n]; p.Attached != nil {
			err = l.outbox.Attach(p.Head, p.Attached)
		} else {
			err = l.outbox.Write(p.Head, p.Body)
		}
		switch {
		case err == nil:
		case errors.Is(err, shm.ErrFull):
			l.dropped(len(packets) - n)
			return nil
		default:
			l.fail(err)
			return packets[n:]
		}
	}
	return nil
}

func (l *link) dropped(count int) {
	first := l.conn.Drops.Add(DropSharedMemoryFull, count)
	if first {
		l.conn.Logger.Warn("a peer is not emptying its shared memory: reliable data is repaired, best-effort data is lost", "participant", l.peer, "counter", DropSharedMemoryFull)
	}
}

func (l *link) dialIfWorthwhile(packets []Packet) {
	for _, p := range packets {
		l.udpCost += packetCost + p.size()
	}
	if l.udpCost < dialThreshold {
		return
	}
	outbox, err := l.conn.host.DialInbox(l.address)
	if err != nil {
		l.fail(err)
		return
	}
	l.outbox, l.dialed, l.answered = outbox, l.timers.Now(), false
	l.setTimer(answerCheckPeriod)
}

// flush reports whether the peer's Poll can find all that was sent. It cannot while it has yet to
// start on a new segment. If that takes too long, the segment's datagrams go by UDP.
func (l *link) flush() (done bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.outbox == nil || l.outbox.Started() {
		return true
	}
	if l.timers.Now().Sub(l.dialed) < startTimeout {
		return false
	}
	l.fail(errUnanswered)
	return true
}

func (l *link) setTimer(d time.Duration) {
	l.timerSet = true
	l.timer.FireBy(l.timers.Now().Add(d))
}

func (l *link) onTimer(now clock.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.timerSet = false
	switch {
	case l.closed:
	case l.outbox == nil:
		l.down.Store(false)
		l.conn.notify()
	case !l.answered:
		l.checkAnswer(now)
	default:
		l.checkProgress()
	}
}

// checkAnswer soon finds a peer that will never read the segment.
func (l *link) checkAnswer(now clock.Time) {
	answered, err := l.outbox.Answered()
	switch {
	case err != nil:
		l.fail(err)
	case answered:
		l.answered = true
		l.setTimer(checkPeriod)
	case now.Sub(l.dialed) > answerTimeout:
		l.fail(errUnanswered)
	default:
		l.setTimer(answerCheckPeriod)
	}
}

func (l *link) checkProgress() {
	idle, err := l.outbox.Check()
	switch {
	case err != nil:
		l.fail(err)
	case !idle:
		l.setTimer(checkPeriod)
	}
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
		l.redialDelay = redialBackoff.Next(l.redialDelay)
		l.setTimer(l.redialDelay)
	}
}

func (l *link) stop() {
	if l.outbox != nil {
		l.outbox.Close()
	}
	l.timer.Stop()
	l.outbox, l.udpCost, l.timerSet = nil, 0, false
	l.down.Store(true)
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
