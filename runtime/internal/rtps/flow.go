package rtps

import (
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// probe records a heartbeat that awaits an answer.
type probe struct {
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

	probes      []probe
	rtt, minRTT time.Duration
	measured    bool
	jitter      jitter
	local       bool // the path is within this host, so all its delay is a queue
	queued      bool // ever; until then the window doubles with each round trip

	// slowAt is when an answer came so late that one end may have been paused. It is zero once a
	// heartbeat that was sent since has been timed.
	slowAt clock.Time

	lostAt           clock.Time
	roundStart, lost int64
	overflowed       bool // ever
}

// jitter is the mean change in the round trip that a queue of our own does not explain.
type jitter struct {
	mean, lastRTT time.Duration
	lastInFlight  int
}

// update takes a round trip, and returns the mean. Our own queue moves the round trip only with
// what is in flight, and at most in proportion.
func (j *jitter) update(rtt time.Duration, inFlight int) time.Duration {
	if j.lastRTT != 0 {
		scaled := time.Duration(float64(j.lastRTT) * float64(inFlight+1) / float64(j.lastInFlight+1))
		unexplained := max(rtt-max(j.lastRTT, scaled), min(j.lastRTT, scaled)-rtt, 0)
		j.mean += (unexplained - j.mean) / 16
	}
	j.lastRTT, j.lastInFlight = rtt, inFlight
	return j.mean
}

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

func (f *flow) probe(count wire.Count, last wire.SequenceNumber, now clock.Time) {
	if len(f.probes) == maxProbes {
		f.probes = f.probes[:maxProbes-1] // the oldest are the next to be answered
	}
	f.probes = append(f.probes, probe{count, last, now, f.sent, int(min(f.sent-f.drained, int64(f.maxWindow)))})
}

// answered notes that a reader has seen a heartbeat, and so all that will arrive from before it.
func (f *flow) answered(count wire.Count, now clock.Time) {
	n := 0
	for n < len(f.probes) && !f.probes[n].count.After(count) {
		n++
	}
	if n > 0 {
		f.retire(n, f.probes[n-1].count == count, now)
	}
}

// acknowledged serves for readers that do not say which heartbeat they answer.
func (f *flow) acknowledged(before wire.SequenceNumber, now clock.Time) {
	n := 0
	for n < len(f.probes) && f.probes[n].last < before {
		n++
	}
	if n > 0 {
		// A repeated heartbeat leaves it open which one was answered.
		f.retire(n, n == 1 || f.probes[n-2].last != f.probes[n-1].last, now)
	}
}

// retire acts on the answer to the oldest few probes. timed says that it is known to be to the last of them.
func (f *flow) retire(probes int, timed bool, now clock.Time) {
	m := f.probes[probes-1]
	delivered := int(min(m.sent-f.drained, int64(f.maxWindow)))
	// A repeated heartbeat crosses a link that has emptied, perhaps by overflowing.
	// Its quick answer is no reason to send more.
	if probes > 1 && f.probes[probes-2].sent == m.sent {
		delivered = 0
	}
	f.probes = f.probes[:copy(f.probes, f.probes[probes:])]
	f.drained = max(f.drained, m.sent)
	rtt := max(now.Sub(m.at), time.Microsecond)
	switch {
	case !timed || m.at < f.slowAt:
	case f.slowAt == 0 && rtt > pauseRTT+2*f.rtt:
		f.slowAt = now
	default:
		f.slowAt = 0
		f.adapt(rtt, m.inFlight, delivered)
	}
	f.checkLoss()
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
	if !f.local {
		allowed += jitterAllowance * f.jitter.update(rtt, inFlight)
	}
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

// checkLoss shrinks the window after a round of heavy loss. A round is long enough for
// scattered loss to show as such.
func (f *flow) checkLoss() {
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
