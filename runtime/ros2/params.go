package ros2

import (
	"time"

	"github.com/zdds-go/zdds/runtime/internal/backoff"
)

// The graph.
const (
	// firstPrune is the number of a node's entities at which it first looks for those that have been closed.
	firstPrune = 64
	// announcementDepth is how many samples of ros_discovery_info are kept, for all readers together.
	announcementDepth = 4096
	// maxAbsentAnnouncers bounds the lost participants whose nodes are remembered. One that returns does not repeat them.
	maxAbsentAnnouncers = 1024
)

// Services.
const (
	// serviceDepth is how many requests a ROS server keeps by default. One more would replace the oldest.
	serviceDepth = 10
)

// Actions.
const (
	defaultKeepResults = 15 * time.Minute // as rclpy does
	defaultMaxGoals    = 1024
	// maxKeptResults bounds the ended goals that a server remembers, and maxListedResults those in its status.
	maxKeptResults, maxListedResults = 1 << 16, 100
	// While the results that are kept exceed maxResultBytes, each is kept only for leastKeepResults.
	maxResultBytes, leastKeepResults = 64 << 20, 10 * time.Second
	// Each request for a result keeps a handler until its goal ends.
	maxResultRequests = 1 << 16
	// resultRetry is the first wait before a result is asked for again.
	resultRetry = 2 * time.Second
	// All goals share the topic of feedback, so its history is deeper than ROS's ten.
	feedbackDepth = 1000
	// goalFeedbackDepth is how much feedback a client keeps for a goal.
	goalFeedbackDepth = 256
	// feedbackTime is how long a result waits for the feedback before it to be acknowledged.
	feedbackTime = 100 * time.Millisecond
	// confirmTime is the longest wait for a server to show that it knows a client's reader of feedback.
	confirmTime = 3 * time.Second
	// cancelTime is how long a client tries to cancel a goal whose context has ended, and closeTime how long Close waits
	// for that, or for a server's handlers.
	cancelTime, closeTime = 30 * time.Second, 2 * time.Second
)

// discoveryRetry paces the looks at what discovery has no event for.
var discoveryRetry = backoff.Exponential{First: time.Millisecond, Max: 50 * time.Millisecond}
