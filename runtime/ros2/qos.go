package ros2

import (
	"cmp"
	"time"

	"github.com/zdds-go/zdds/runtime/qos"
)

// QoS is a ROS 2 quality-of-service profile. The zero value is ROS's default, volatile and
// keeping the last ten samples, except that a subscription also hears best-effort publishers.
type QoS struct {
	Reliability Reliability
	// TransientLocal gives a late subscription what the publisher still keeps. Both must set it.
	TransientLocal bool
	// Depth is how many samples are kept. Zero means 10.
	Depth int
	// Deadline, Lifespan, Liveliness and Lease are as in [qos.Writer]. Only a publisher has a Lifespan.
	Deadline, Lifespan time.Duration
	Liveliness         qos.Liveliness
	Lease              time.Duration
}

// Reliability says whether lost samples are sent again.
type Reliability uint8

// The kinds of reliability.
const (
	// Compatible matches the most peers: a publisher is reliable, and a subscription has lost
	// samples repaired by reliable publishers, and hears best-effort ones too.
	Compatible Reliability = iota
	// Reliable, on a subscription, hears no best-effort publisher.
	Reliable
	BestEffort
)

// SensorData is ROS's profile for streams in which the next sample replaces a lost one.
func SensorData() QoS { return QoS{Reliability: BestEffort, Depth: 5} }

// Latched gives a late subscription the last sample, as /map and /robot_description do.
func Latched() QoS { return QoS{Reliability: Reliable, TransientLocal: true, Depth: 1} }

// ParameterEvents is the profile of /parameter_events.
func ParameterEvents() QoS { return QoS{Reliability: Reliable, Depth: 1000} }

// Rosout is the profile of /rosout.
func Rosout() QoS {
	return QoS{Reliability: Reliable, TransientLocal: true, Depth: 1000, Lifespan: 10 * time.Second}
}

const defaultDepth = 10

func (q QoS) writer() qos.Writer {
	w := qos.Writer{
		History:  qos.KeepLast(cmp.Or(q.Depth, defaultDepth)),
		Deadline: q.Deadline, Lifespan: q.Lifespan, Liveliness: q.Liveliness, Lease: q.Lease,
		// The depth is the bound, so that ten large images are kept as ten small ones are.
		Limits: qos.Limits{Bytes: qos.Unlimited},
	}
	switch q.Reliability {
	case Reliable:
		w.Reliability = qos.Reliable
	case BestEffort:
		w.Reliability = qos.BestEffort
	}
	if q.TransientLocal {
		w.Durability = qos.TransientLocal
	}
	return w
}

func (q QoS) reader() qos.Reader {
	w := q.writer()
	return qos.Reader{
		Reliability: w.Reliability, Durability: w.Durability, History: w.History, Limits: w.Limits,
		Deadline: w.Deadline, Liveliness: w.Liveliness, Lease: w.Lease,
	}
}
