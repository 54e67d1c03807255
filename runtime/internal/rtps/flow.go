package rtps

import (
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

const (
	initialWindow = 48 << 10
	// lossRound is the least traffic over which loss is judged.
	lossRound = 96 << 10
	// queueAllowance is the delay that a writer may add to a path before it slows down.
	queueAllowance = 2 * time.Millisecond
	// Loss beyond one part in overflowLoss is taken for a full queue, not for noise.
	overflowLoss = 5
	// lossMemory is how long a path is treated as lossy after a loss.
	lossMemory = 5 * time.Second
	// assumedRTT stands in for the round trip until it is measured.
	assumedRTT = 5 * time.Millisecond
)

// mark records a heartbeat that awaits an answer.
type mark struct {
	count    wire.Count
	last     wire.SequenceNumber
	at       clock.Time
	sent     int64
	inFlight int
}

// flow decides how much may be on its way to one reader. The window grows while the round
// trip stays near its floor, and shrinks when a queue builds or overflows. Scattered loss,
// as on a radio link, leaves it alone.
type flow struct {
	window, minWindow, maxWindow int
	sent, drained                int64 // bytes sent, and bytes known to have left the network

	marks       []mark
	rtt, minRTT time.Duration
	measured    bool
	queued      bool // ever; until then the window doubles with each round trip

	lostAt           clock.Time
	roundStart, lost int64
	overflowed       bool // ever
}

const maxMarks = 128

func (f *flow) bound(minWindow, maxWindow int) {
	if f.window == 0 {
		f.window, f.rtt = max(initialWindow, 2*minWindow), assumedRTT
	}
	f.minWindow, f.maxWindow = minWindow, max(minWindow, maxWindow)
	f.resize(f.window)
}

func (f *flow) resize(window int) { f.window = min(max(window, f.minWindow), f.maxWindow) }

func (f *flow) room() int { return int(max(int64(f.window)-(f.sent-f.drained), 0)) }

func (f *flow) lossy(now clock.Time) bool { return now.Sub(f.lostAt) < lossMemory }

func (f *flow) ask(count wire.Count, last wire.SequenceNumber, now clock.Time) {
	if len(f.marks) == maxMarks {
		f.marks = f.marks[:maxMarks-1] // the oldest are the next to be answered
	}
	f.marks = append(f.marks, mark{count, last, now, f.sent, int(min(f.sent-f.drained, int64(f.maxWindow)))})
}

// answered notes that a reader has seen a heartbeat, and so all that will arrive from before it.
func (f *flow) answered(count wire.Count, now clock.Time) {
	n := 0
	for n < len(f.marks) && !f.marks[n].count.After(count) {
		n++
	}
	if n > 0 {
		f.settle(n, f.marks[n-1].count == count, now)
	}
}

// acknowledged serves for readers that do not say which heartbeat they answer.
func (f *flow) acknowledged(before wire.SequenceNumber, now clock.Time) {
	n := 0
	for n < len(f.marks) && f.marks[n].last < before {
		n++
	}
	if n > 0 {
		// A repeated heartbeat leaves it open which one was answered.
		f.settle(n, n == 1 || f.marks[n-2].last != f.marks[n-1].last, now)
	}
}

func (f *flow) settle(marks int, timed bool, now clock.Time) {
	m := f.marks[marks-1]
	f.marks = f.marks[:copy(f.marks, f.marks[marks:])]
	delivered := int(min(m.sent-f.drained, int64(f.maxWindow)))
	f.drained = max(f.drained, m.sent)
	if timed {
		f.adapt(max(now.Sub(m.at), time.Microsecond), m.inFlight, delivered)
	}
	f.judgeLoss()
}

func (f *flow) adapt(rtt time.Duration, inFlight, delivered int) {
	switch {
	case !f.measured:
		f.rtt, f.minRTT, f.measured = rtt, rtt, true
	case rtt < f.minRTT:
		f.minRTT = rtt
	case inFlight <= 2*f.minWindow && f.window == f.minWindow:
		f.minRTT += (rtt - f.minRTT) / 4 // the delay is not of our making
	}
	f.rtt += (rtt - f.rtt) / 8
	allowed := f.minRTT + f.minRTT/2 + queueAllowance
	fits := int(min(float64(inFlight)*float64(allowed)/float64(rtt), float64(f.maxWindow)))
	switch {
	case inFlight < f.window/4: // the window was not what held the writer back
	case rtt > allowed:
		f.resize(max(min(fits, f.window), f.window-delivered/2))
		f.queued = true
	case f.overflowed:
		f.resize(max(min(fits, f.window+delivered/8), f.window))
	case f.queued:
		f.resize(max(min(fits, f.window+delivered), f.window))
	default:
		f.resize(f.window + delivered)
	}
}

func (f *flow) lose(bytes int, now clock.Time) {
	f.lost += int64(bytes)
	f.lostAt = now
}

// judgeLoss shrinks the window after a round of heavy loss. A round is long enough for
// scattered loss to show as such.
func (f *flow) judgeLoss() {
	round := f.drained - f.roundStart
	if round < int64(max(f.window, lossRound)) {
		return
	}
	if f.lost*overflowLoss > round {
		f.resize(f.window * 2 / 3)
		f.overflowed = true
	}
	f.roundStart, f.lost = f.drained, 0
}
