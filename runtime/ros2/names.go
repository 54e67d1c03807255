package ros2

import (
	"fmt"
	"regexp"

	"github.com/zdds-go/zdds/internal/rosnames"
)

// The limits of rmw.
const (
	maxTopicName = 247
	maxNamespace = maxTopicName - 2
	maxNodeName  = 255
)

var (
	topicName = regexp.MustCompile(`^(/[A-Za-z_]\w*)+$`)
	nodeName  = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	idlType   = regexp.MustCompile(`^(\w+)(?:::|/)(msg|srv|action)(?:::|/)(\w+)$`)
	wireType  = regexp.MustCompile(`^(\w+)::(msg|srv|action)::dds_::(\w+)_$`)
)

// DDSTopic returns the name of a ROS topic on the wire: rt/imu for /imu.
// A name with no leading slash is taken to be in the root namespace.
func DDSTopic(topic string) (string, error) {
	full := rosnames.Full(topic)
	if err := checkName(full); err != nil {
		return "", err
	}
	return rosnames.Topic(full), nil
}

// checkName checks the full name of a topic, a service or an action.
func checkName(full string) error {
	switch {
	case len(full) > maxTopicName:
		return fmt.Errorf("ros2: a topic's name has at most %d characters, and this one has %d", maxTopicName, len(full))
	case !topicName.MatchString(full):
		return fmt.Errorf("ros2: %q is not a topic's name: the parts between single slashes have letters, digits and underscores, and no digit first", full)
	}
	return nil
}

func checkNodeName(name string) error {
	if len(name) > maxNodeName || !nodeName.MatchString(name) {
		return fmt.Errorf("%q is not a node's name: that has up to %d letters, digits and underscores, and no digit first", name, maxNodeName)
	}
	return nil
}

func checkNamespace(name string) error {
	if len(name) > maxNamespace || name != "/" && !topicName.MatchString(name) {
		return fmt.Errorf("%q is not a namespace: that is /, or up to %d characters like /arm/left", name, maxNamespace)
	}
	return nil
}

// ROSTopic returns the ROS name of a topic on the wire, if it has one: /imu for rt/imu.
func ROSTopic(ddsTopic string) (string, bool) {
	if topic, ok := rosnames.TopicOf(ddsTopic); ok && topicName.MatchString(topic) {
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
