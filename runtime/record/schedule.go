package record

import (
	"context"
	"math"
	"time"

	"github.com/zdds-go/zdds/internal/pace"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/rosgraph_msgs"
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

const clockTopic = "rt/clock"

// A rosClock publishes a recording's time for ROS nodes that have use_sim_time.
type rosClock struct {
	*dds.Writer[rosgraph_msgs.Clock]
	// period and next are in the recording's time.
	period time.Duration
	next   time.Time
}

func newClock(p *dds.Participant, rate, speed float64) (*rosClock, error) {
	w, err := ros2.NewWriter[rosgraph_msgs.Clock](p, shownName(clockTopic), ros2.QoS{Depth: 1})
	if err != nil {
		return nil, err
	}
	if math.IsInf(speed, 0) {
		speed = 1
	}
	period := min(max(float64(time.Second)*speed/rate, float64(time.Microsecond)), float64(time.Hour))
	return &rosClock{Writer: w, period: time.Duration(period)}, nil
}

func (c *rosClock) tick(ctx context.Context, s *schedule) error {
	if err := s.wait(ctx, c.next); err != nil {
		return err
	}
	var now rosgraph_msgs.Clock
	now.Clock.Sec, now.Clock.Nanosec = int32(c.next.Unix()), uint32(c.next.Nanosecond())
	c.next = c.next.Add(c.period)
	return c.Write(ctx, &now)
}
