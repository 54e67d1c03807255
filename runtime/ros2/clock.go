package ros2

import (
	"context"
	"iter"
	"sync"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/rosgraph_msgs"
)

// A Clock is a node's time: the system's, or that of /clock while the parameter use_sim_time is true.
// Its waits end with [dds.ErrClosed] when the node closes.
type Clock struct {
	node *Node

	mu sync.Mutex
	// reader is nil unless time is simulated, and simulated is zero until it has had a sample.
	reader    *dds.Reader[rosgraph_msgs.Clock]
	simulated time.Time
	// passed is how far time has run forwards, whatever its source. The system's since resumed is yet to be added.
	passed  time.Duration
	resumed time.Time
	// changed is closed by the next sample or change of source. It is nil while nobody waits.
	changed chan struct{}
}

// Clock returns the node's clock.
func (n *Node) Clock() *Clock { return n.clock }

func newClock(n *Node) *Clock { return &Clock{node: n, resumed: time.Now()} }

// Now returns the time. A simulation's is the start of 1970, ROS's zero, until the first sample of /clock.
func (c *Clock) Now() time.Time { return c.read(false).now }

// Simulated reports whether the time is that of /clock.
func (c *Clock) Simulated() bool { return c.read(false).simulated }

// Sleep waits until the clock has run forwards by d. A jump back, as when a recording starts again, does not count.
func (c *Clock) Sleep(ctx context.Context, d time.Duration) error {
	start := c.read(false).passed
	_, err := c.wait(ctx, func(r reading) time.Duration { return d - (r.passed - start) })
	return err
}

// SleepUntil waits until the clock shows t or later.
func (c *Clock) SleepUntil(ctx context.Context, t time.Time) error {
	_, err := c.wait(ctx, func(r reading) time.Duration { return t.Sub(r.now) })
	return err
}

// Ticks yields the time once in each period, as Sleep counts it, until ctx ends or the node closes.
// Like a [time.Ticker], it drops the ticks that a slow loop misses, and panics unless period is positive.
func (c *Clock) Ticks(ctx context.Context, period time.Duration) iter.Seq[time.Time] {
	if period <= 0 {
		panic("ros2: the period of Ticks must be positive")
	}
	return func(yield func(time.Time) bool) {
		for last := c.read(false).passed; ; {
			r, err := c.wait(ctx, func(r reading) time.Duration { return period - (r.passed - last) })
			if err != nil || !yield(r.now) {
				return
			}
			last += (r.passed - last).Truncate(period)
		}
	}
}

// A reading is the state of a clock at one moment.
type reading struct {
	now       time.Time
	passed    time.Duration
	simulated bool
	changed   <-chan struct{}
}

func (c *Clock) read(watch bool) reading {
	c.mu.Lock()
	defer c.mu.Unlock()
	if watch && c.changed == nil {
		c.changed = make(chan struct{})
	}
	switch {
	case c.reader == nil:
		now := time.Now()
		return reading{now, c.passed + now.Sub(c.resumed), false, c.changed}
	case c.simulated.IsZero():
		return reading{time.Unix(0, 0), c.passed, true, c.changed}
	}
	return reading{c.simulated, c.passed, true, c.changed}
}

// wait returns the first reading at which no time is left.
func (c *Clock) wait(ctx context.Context, left func(reading) time.Duration) (reading, error) {
	for {
		r := c.read(true)
		switch {
		case ctx.Err() != nil:
			return r, ctx.Err()
		case c.node.ctx.Err() != nil:
			return r, dds.ErrClosed
		case left(r) <= 0:
			return r, nil
		}
		var due <-chan time.Time
		if !r.simulated {
			due = time.After(left(r))
		}
		select {
		case <-due:
		case <-r.changed:
		case <-ctx.Done():
		case <-c.node.ctx.Done():
		}
	}
}

// start declares use_sim_time, and follows it until the node closes.
func (c *Clock) start() error {
	useSimTime, err := Declare(c.node, "use_sim_time", false)
	if err != nil {
		return err
	}
	if err := c.follow(useSimTime.Get()); err != nil {
		return err
	}
	go func() {
		for simulated := range useSimTime.Watch(c.node.ctx) {
			if err := c.follow(simulated); err != nil && c.node.ctx.Err() == nil {
				c.node.log.Error("the clock cannot follow use_sim_time", "error", err)
			}
		}
	}()
	return nil
}

func (c *Clock) follow(simulated bool) error {
	if simulated == c.Simulated() {
		return nil
	}
	if !simulated {
		return c.setSource(nil).Close()
	}
	reader, err := NewReader[rosgraph_msgs.Clock](c.node, "/clock", QoS{Reliability: BestEffort, Depth: 1})
	if err != nil {
		return err
	}
	c.setSource(reader)
	reader.OnSample(func(sample *rosgraph_msgs.Clock, _ dds.SampleInfo) { c.advance(sample.Clock.AsTime()) })
	return nil
}

func (c *Clock) setSource(reader *dds.Reader[rosgraph_msgs.Clock]) (previous *dds.Reader[rosgraph_msgs.Clock]) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.reader == nil {
		c.passed += time.Since(c.resumed)
	}
	previous, c.reader, c.simulated, c.resumed = c.reader, reader, time.Time{}, time.Now()
	c.wake()
	return previous
}

func (c *Clock) advance(to time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.reader == nil {
		return // the sample was on its way when the source changed
	}
	if !c.simulated.IsZero() {
		c.passed += max(to.Sub(c.simulated), 0)
	}
	c.simulated = to
	c.wake()
}

func (c *Clock) wake() {
	if c.changed != nil {
		close(c.changed)
		c.changed = nil
	}
}
