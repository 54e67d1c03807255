package record

import (
	"context"
	"math"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/rosgraph_msgs"
)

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
