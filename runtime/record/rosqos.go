package record

import (
	"cmp"
	"math"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/zdds-go/zdds/runtime/qos"
)

// A rosQoS is one of rosbag2's offered QoS profiles. A policy is rmw's number for it up to
// Iron, and its name from Jazzy on. Every release reads the numbers.
type rosQoS[Policy string | int] struct {
	History     Policy  `yaml:"history"`
	Depth       int     `yaml:"depth"`
	Reliability Policy  `yaml:"reliability"`
	Durability  Policy  `yaml:"durability"`
	Deadline    rosTime `yaml:"deadline"`
	Lifespan    rosTime `yaml:"lifespan"`
	Liveliness  Policy  `yaml:"liveliness"`
	Lease       rosTime `yaml:"liveliness_lease_duration"`
	Avoid       bool    `yaml:"avoid_ros_namespace_conventions"`
}

type rosTime struct {
	Sec  uint64 `yaml:"sec"`
	Nsec uint64 `yaml:"nsec"`
}

func rosTimeOf(d time.Duration) rosTime {
	d = cmp.Or(d, math.MaxInt64)
	return rosTime{uint64(d / time.Second), uint64(d % time.Second)}
}

// duration is zero for infinity, which each vendor of Foxy's had its own long time for.
func (t rosTime) duration() time.Duration {
	if t.Sec >= math.MaxInt32 || t.Nsec >= math.MaxInt32 {
		return 0
	}
	return time.Duration(t.Sec)*time.Second + time.Duration(t.Nsec)
}

// rosDefaultDepth is what rosbag2 replays with where the depth is unknown.
const rosDefaultDepth = 10

func formatProfiles(q *qos.Writer) (string, error) {
	const (
		keepLast, keepAll, unknownHistory = 1, 2, 3
		reliable, bestEffort              = 1, 2
		transientLocal, volatile          = 1, 2
		automatic, manualByTopic          = 1, 3
	)
	p := rosQoS[int]{
		History: unknownHistory, Depth: q.History.Depth(), Reliability: reliable, Durability: volatile, Liveliness: automatic,
		Deadline: rosTimeOf(q.Deadline), Lifespan: rosTimeOf(q.Lifespan), Lease: rosTimeOf(q.Lease),
	}
	if p.Depth > 0 {
		p.History = keepLast
	} else if q.History == qos.KeepAll {
		p.History = keepAll
	}
	if q.Reliability == qos.BestEffort {
		p.Reliability = bestEffort
	}
	if q.Durability != qos.Volatile {
		p.Durability = transientLocal
	}
	if q.Liveliness == qos.ManualByTopic {
		p.Liveliness = manualByTopic
	}
	text, err := yaml.Marshal([]rosQoS[int]{p})
	return string(text), err
}

// parseProfiles returns the QoS of one writer that stands for all of a topic's. It offers the most that any did.
func parseProfiles(text string) (qos.Writer, error) {
	var profiles []rosQoS[string]
	q := qos.Writer{Reliability: qos.Reliable, Representation: qos.XCDR1, Layout: qos.FastDDS2Layout}
	if err := yaml.Unmarshal([]byte(text), &profiles); err != nil || len(profiles) == 0 {
		return q, err
	}
	shortest := func(a, b time.Duration) time.Duration { return min(cmp.Or(a, b), cmp.Or(b, a)) }
	q.Reliability, q.Lifespan = qos.BestEffort, profiles[0].Lifespan.duration()
	depth := 0
	for _, p := range profiles {
		if p.Reliability != "2" && p.Reliability != "best_effort" {
			q.Reliability = qos.Reliable
		}
		if p.Durability == "1" || p.Durability == "transient_local" {
			q.Durability = qos.TransientLocal
		}
		if p.Liveliness == "3" || p.Liveliness == "manual_by_topic" {
			q.Liveliness = qos.ManualByTopic
		}
		q.Deadline, q.Lease = shortest(q.Deadline, p.Deadline.duration()), shortest(q.Lease, p.Lease.duration())
		depth = min(depth+cmp.Or(min(max(p.Depth, 0), maxDepth), rosDefaultDepth), maxDepth)
	}
	q.History = qos.KeepLast(depth)
	return q, nil
}
