// Package builtin_interfaces holds ROS 2's Time and Duration, and converts them to and from Go's.
package builtin_interfaces

import (
	"math"
	"time"
)

// FromTime returns t as a stamp. The zero time gives the zero stamp, and
// a time outside the years 1901 to 2038 gives the nearest that ROS can hold.
func FromTime(t time.Time) Time {
	if t.IsZero() {
		return Time{}
	}
	return Time(nearest(t.Unix(), int64(t.Nanosecond())))
}

// AsTime returns the stamp as Go's time. The zero stamp is the start of 1970, where a simulation starts too.
func (v Time) AsTime() time.Time { return time.Unix(int64(v.Sec), int64(v.Nanosec)) }

// FromDuration returns d as a message, or the nearest that ROS can hold if it is over 68 years.
func FromDuration(d time.Duration) Duration {
	// Only the seconds have a sign, so -0.25 s is -1 s and 750 ms, as for a time before 1970.
	t := time.Unix(0, int64(d))
	return nearest(t.Unix(), int64(t.Nanosecond()))
}

// AsDuration returns the message as Go's duration.
func (v Duration) AsDuration() time.Duration {
	return time.Duration(v.Sec)*time.Second + time.Duration(v.Nanosec)
}

func nearest(seconds, nanoseconds int64) Duration {
	switch {
	case seconds > math.MaxInt32:
		return Duration{Sec: math.MaxInt32, Nanosec: uint32(time.Second - 1)}
	case seconds < math.MinInt32:
		return Duration{Sec: math.MinInt32}
	}
	return Duration{Sec: int32(seconds), Nanosec: uint32(nanoseconds)}
}
