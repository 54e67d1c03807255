// Package rosnames knows which topics on the wire a ROS system's services, actions and nodes are made of.
package rosnames

import (
	"regexp"
	"strings"

	"github.com/zdds-go/zdds/runtime/ros2"
)

// DiscoveryTopic is where each participant lists its nodes.
const DiscoveryTopic = "ros_discovery_info"

// Full returns a name as from the root namespace.
func Full(name string) string { return "/" + strings.TrimPrefix(name, "/") }

// RequestTopic returns the topic of a service's requests.
func RequestTopic(service string) string { return "rq" + service + "Request" }

// ReplyTopic returns the topic of a service's replies.
func ReplyTopic(service string) string { return "rr" + service + "Reply" }

var (
	serviceTopic = regexp.MustCompile(`^(?:rq(/.+)Request|rr(/.+)Reply)$`)
	actionTopic  = regexp.MustCompile(`^r[tqr](/.+)/_action/\w+$`)
)

// ServiceOf returns the service whose requests or replies a topic carries, if any.
func ServiceOf(topic string) (service string, ok bool) {
	match := serviceTopic.FindStringSubmatch(topic)
	if match == nil {
		return "", false
	}
	return match[1] + match[2], true
}

// Carried returns the service or action of a graph that a topic is part of, or "".
func Carried(graph ros2.Snapshot, topic string) string {
	var found ros2.Interface
	if match := actionTopic.FindStringSubmatch(topic); match != nil {
		found, _ = graph.Action(match[1])
	} else if service, ok := ServiceOf(topic); ok {
		found, _ = graph.Service(service)
	}
	return found.Name
}

// IsStandard reports whether a type is that of a service which every node has, for its parameters, loggers or types.
func IsStandard(serviceType string) bool {
	return strings.HasPrefix(serviceType, "rcl_interfaces/") || strings.HasPrefix(serviceType, "type_description_interfaces/")
}
