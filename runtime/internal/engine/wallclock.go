package engine

import (
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// wallClock derives timestamps from the monotonic time that the data path has already read.
type wallClock struct {
	offset int64
	readAt clock.Time
	last   wire.Timestamp
}

func (c *wallClock) at(e *Engine, now clock.Time) wire.Timestamp {
	if now.Sub(c.readAt) >= wallClockPeriod {
		c.offset, c.readAt = e.Conn.WallTime().UnixNano()-int64(e.Now()), now
	}
	// Two readings differ a little even if nobody set the clock, and must not reorder samples.
	if t := wire.Timestamp(int64(now) + c.offset); t > c.last || c.last-t > wire.Timestamp(wallClockPeriod) {
		c.last = t
	}
	return c.last
}
