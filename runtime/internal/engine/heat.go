package engine

import "time"

const (
	// spinTime is how long a goroutine polls before it sleeps: about what sleeping would cost.
	spinTime = 60 * time.Microsecond
	// A wait that was slept through looks longer than it was, by up to this much.
	wakeTime = 60 * time.Microsecond
	// A peer needs time for a large sample in proportion to the time that it took us.
	spinBytesPerMicrosecond = 4000
	maxSpinTime             = 500 * time.Microsecond
)

// heat decides whether to poll. Polling pays only if the last wait was short, and it is
// given up for longer and longer when it finds nothing, as when the peer needs this core.
type heat struct {
	hot      bool
	limit    time.Duration
	failures uint8
	skip     uint16
}

// spin returns how long to poll in this wait, given the bytes that were just received.
func (h *heat) spin(bytes int) time.Duration {
	h.limit = min(spinTime+time.Duration(bytes/spinBytesPerMicrosecond)*time.Microsecond, maxSpinTime)
	switch {
	case !h.hot:
		return 0
	case h.skip > 0:
		h.skip--
		return 0
	}
	return h.limit
}

func (h *heat) waited(d time.Duration) { h.hot = d < max(h.limit, spinTime)+wakeTime }

func (h *heat) succeeded() {
	if h.failures > 0 {
		h.failures--
	}
}

func (h *heat) failed() {
	h.failures = min(h.failures+2, 12)
	h.skip = 1 << h.failures >> 4
}
