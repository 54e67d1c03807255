package ros2

import (
	"fmt"
	"regexp"
	"strings"
)

const (
	topicPrefix = "rt"
	// maxTopicName is RMW_TOPIC_MAX_NAME_LENGTH.
	maxTopicName = 247
)

var (
	topicName = regexp.MustCompile(`^(/[A-Za-z_]\w*)+$`)
	idlType   = regexp.MustCompile(`^(\w+)(?:::|/)(msg|srv|action)(?:::|/)(\w+)$`)
	wireType  = regexp.MustCompile(`^(\w+)::(msg|srv|action)::dds_::(\w+)_$`)
)

// DDSTopic returns the name of a ROS topic on the wire: rt/imu for /imu.
// A name with no leading slash is taken to be in the root namespace.
func DDSTopic(topic string) (string, error) {
	full := "/" + strings.TrimPrefix(topic, "/")
	switch {
	case len(full) > maxTopicName:
		return "", fmt.Errorf("ros2: a topic's name has at most %d characters, and this one has %d", maxTopicName, len(full))
	case !topicName.MatchString(full):
		return "", fmt.Errorf("ros2: %q is not a topic's name: the parts between single slashes have letters, digits and underscores, and no digit first", topic)
	}
	return topicPrefix + full, nil
}

// ROSTopic returns the ROS name of a topic on the wire, if it has one: /imu for rt/imu.
func ROSTopic(ddsTopic string) (string, bool) {
	if topic, ok := strings.CutPrefix(ddsTopic, topicPrefix); ok && topicName.MatchString(topic) {
		return topic, true
	}
	return "", false
}

// DDSType returns the name of a ROS type on the wire: sensor_msgs::msg::dds_::Imu_ for
// sensor_msgs/msg/Imu, for sensor_msgs::msg::Imu, and for that name itself.
func DDSType(name string) (string, bool) {
	if wireType.MatchString(name) {
		return name, true
	}
	return rename(name, idlType, "$1::$2::dds_::${3}_")
}

// ROSType returns the ROS name of a type on the wire, if it has one:
// sensor_msgs/msg/Imu for sensor_msgs::msg::dds_::Imu_.
func ROSType(ddsType string) (string, bool) { return rename(ddsType, wireType, "$1/$2/$3") }

func rename(name string, from *regexp.Regexp, to string) (string, bool) {
	if !from.MatchString(name) {
		return "", false
	}
	return from.ReplaceAllString(name, to), true
}
