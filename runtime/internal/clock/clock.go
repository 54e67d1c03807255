// Package clock holds monotonic time and a participant's one deadline heap.
package clock

import (
	"math"
	"time"
)

// Time is nanoseconds on a participant's monotonic clock. It is always positive,
// so zero can mean "not yet".
type Time int64

// Never is later than every other time.
const Never Time = math.MaxInt64

// Add returns t+d, or Never where that would overflow. d is not negative.
func (t Time) Add(d time.Duration) Time {
	if sum := t + Time(d); sum >= t {
		return sum
	}
	return Never
}

// Sub returns t-u.
func (t Time) Sub(u Time) time.Duration { return time.Duration(t - u) }

// Clock reads monotonic time, at half the cost of time.Now.
type Clock struct{ origin time.Time }

// New starts a clock. It reads a day at first, so that a zero Time is long ago.
func New() Clock { return Clock{time.Now().Add(-24 * time.Hour)} }

// Now returns the current time.
func (c *Clock) Now() Time { return Time(time.Since(c.origin)) }

// Wall converts t to the wall clock as it now stands. A zero t gives the zero time.
func (c *Clock) Wall(t Time) time.Time {
	if t == 0 {
		return time.Time{}
	}
	return time.Now().Add(t.Sub(c.Now()))
}
