package record

import (
	"context"
	"math"
	"time"

	"github.com/zdds-go/zdds/internal/pace"
)

// timerSlack is how late Go's timers may be, since its poller counts whole milliseconds.
const timerSlack = 1500 * time.Microsecond

// A schedule maps a recording's times to the present. Lateness does not add up.
type schedule struct {
	from, began time.Time
	speed       float64
}

// wait returns when a time of the recording is due.
func (s *schedule) wait(ctx context.Context, recorded time.Time) error {
	due := time.Duration(min(float64(recorded.Sub(s.from))/s.speed, math.MaxInt64/2))
	left := due - time.Since(s.began)
	if left <= 0 {
		return nil
	}
	if err := pace.Sleep(ctx, left-timerSlack); err != nil {
		return err
	}
	sleepExactly(due - time.Since(s.began))
	return pace.Sleep(ctx, due-time.Since(s.began))
}
