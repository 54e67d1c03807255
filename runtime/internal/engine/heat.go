package engine

import (
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/transport"
)

const (
	// spinTime is how long a goroutine polls before it sleeps: about what sleeping would cost.
	spinTime = 60 * time.Microsecond
	// A wait that was slept through looks longer than it was, by up to this much.
	wakeTime = 60 * time.Microsecond
	// A peer needs time for a large sample in proportion to the time that it took us.
	spinBytesPerMicrosecond = 4000
	maxSpinTime             = 500 * time.Microsecond
	// The system often wakes the peer on this very core. Yielding lets it run, and shows the
	// system two busy processes, which it then parts. A yield that runs nothing delays a datagram,
	// so the next comes later.
	yieldEvery, maxYieldGap = 3 * time.Microsecond, 24 * time.Microsecond
	// A yield that lasts this long went to some other work, which makes polling worse than sleep.
	crowded = time.Millisecond
)

// heat decides whether to poll. Polling pays only if the last wait was short, and it is
// given up for longer and longer when it finds nothing.
type heat struct {
	hot      bool
	yieldGap time.Duration // zero if the last yield ran another process
	limit    time.Duration
	failures uint8
	skip     uint16

	until, yieldAt clock.Time // of the present spell of polling; zero if there is none
}

// start begins a wait, after some bytes were received, and reports whether to poll in it.
func (h *heat) start(bytes int, now clock.Time) bool {
	h.limit = min(spinTime+time.Duration(bytes/spinBytesPerMicrosecond)*time.Microsecond, maxSpinTime)
	switch {
	case !h.hot:
	case h.skip > 0:
		h.skip--
	default:
		h.until, h.yieldAt = now.Add(h.limit), now.Add(h.yieldGap)
	}
	return h.until != 0
}

// again reports whether to poll once more, after finding nothing.
func (h *heat) again(source transport.Source, c *clock.Clock, now clock.Time) bool {
	switch {
	case h.until == 0:
	case now >= h.until:
		h.fail(2)
	case now >= h.yieldAt || now == c.Now(): // a clock that stands still would never end the wait
		source.Yield()
		back := c.Now()
		if h.yieldGap = min(max(2*h.yieldGap, yieldEvery), maxYieldGap); back.Sub(now) > yieldEvery {
			h.yieldGap = 0
		}
		if h.yieldAt = back.Add(max(h.yieldGap, yieldEvery)); back.Sub(now) > crowded {
			h.fail(5)
		}
	}
	return h.until != 0
}

func (h *heat) fail(weight uint8) {
	h.failures = min(h.failures+weight, 7+2*weight)
	h.until, h.skip = 0, uint16(uint32(1)<<h.failures>>4)
}

// stop ends a spell of polling, which found what it waited for or was called off.
func (h *heat) stop(found bool) {
	if found && h.until != 0 && h.failures > 0 {
		h.failures--
	}
	h.until = 0
}

// waited notes how long a wait took.
func (h *heat) waited(d time.Duration) { h.hot = d < max(h.limit, spinTime)+wakeTime }
