package record

import (
	"slices"

	"github.com/zdds-go/zdds/internal/fnmatch"
	"github.com/zdds-go/zdds/runtime/ros2"
)

// shownName returns a topic's ROS name, if it has one.
func shownName(topic string) string {
	if ros, ok := ros2.ROSTopic(topic); ok {
		return ros
	}
	return topic
}

// named reports whether one of names is a topic's DDS or ROS name.
func named(names []string, topic string) bool {
	return slices.Contains(names, topic) || slices.Contains(names, shownName(topic))
}

// matches is named for patterns too.
func matches(patterns []string, topic string) bool {
	shown := shownName(topic)
	return named(patterns, topic) || slices.ContainsFunc(patterns, func(p string) bool { return fnmatch.Match(p, topic) || fnmatch.Match(p, shown) })
}
