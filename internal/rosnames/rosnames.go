// Package rosnames says which DDS topics carry a ROS topic, service or action. It checks no name's spelling.
// A full name, such as /arm/reset, starts with a slash.
package rosnames

import "strings"

// What starts the name of each DDS topic that carries a ROS topic, a service's requests, or its replies.
const (
	TopicPrefix   = "rt/"
	RequestPrefix = "rq/"
	ReplyPrefix   = "rr/"
)

const (
	requestSuffix = "Request"
	replySuffix   = "Reply"
)

// An action is three services and two topics. These follow its full name in theirs.
const (
	ActionInfix      = "/_action/"
	SendGoalSuffix   = ActionInfix + "send_goal"
	CancelGoalSuffix = ActionInfix + "cancel_goal"
	GetResultSuffix  = ActionInfix + "get_result"
	FeedbackSuffix   = ActionInfix + "feedback"
	StatusSuffix     = ActionInfix + "status"
)

// DiscoveryTopic is the DDS topic on which each participant lists its nodes.
const DiscoveryTopic = "ros_discovery_info"

// Full returns a name's full form, taking it to be in the root namespace.
func Full(name string) string { return "/" + strings.TrimPrefix(name, "/") }

// Topic returns the DDS topic of a ROS topic: rt/imu for /imu.
func Topic(name string) string { return join(TopicPrefix, name, "") }

// RequestTopic returns the DDS topic of a service's requests: rq/resetRequest for /reset.
func RequestTopic(service string) string { return join(RequestPrefix, service, requestSuffix) }

// ReplyTopic returns the DDS topic of a service's replies: rr/resetReply for /reset.
func ReplyTopic(service string) string { return join(ReplyPrefix, service, replySuffix) }

// Pattern returns the DDS form of a name or pattern that a user gave. Only one that starts with a slash is ROS's.
func Pattern(pattern string) string {
	if strings.HasPrefix(pattern, "/") {
		return Topic(pattern)
	}
	return pattern
}

// TopicOf returns the ROS topic that a DDS topic carries, if any.
func TopicOf(topic string) (name string, ok bool) { return cut(TopicPrefix, topic, "") }

// ServiceOfRequests returns the service whose requests a DDS topic carries, if any.
func ServiceOfRequests(topic string) (service string, ok bool) {
	return cut(RequestPrefix, topic, requestSuffix)
}

// ServiceOfReplies returns the service whose replies a DDS topic carries, if any.
func ServiceOfReplies(topic string) (service string, ok bool) {
	return cut(ReplyPrefix, topic, replySuffix)
}

// ServiceOf returns the service whose requests or replies a DDS topic carries, if any.
func ServiceOf(topic string) (service string, ok bool) {
	if service, ok := ServiceOfRequests(topic); ok {
		return service, true
	}
	return ServiceOfReplies(topic)
}

// IsRequests reports whether a DDS topic carries a service's requests. A client may take any reader of it for a server.
func IsRequests(topic string) bool {
	_, ok := ServiceOfRequests(topic)
	return ok
}

// IsService reports whether a DDS topic carries a service's requests or replies.
func IsService(topic string) bool {
	_, ok := ServiceOf(topic)
	return ok
}

// ActionOf returns the action that a DDS topic is a part of, if any.
func ActionOf(topic string) (action string, ok bool) {
	name, ok := TopicOf(topic)
	if !ok {
		name, _ = ServiceOf(topic)
	}
	end := strings.LastIndex(name, ActionInfix)
	if end <= 0 {
		return "", false
	}
	return name[:end], true
}

// IsStandardService reports whether a type is that of a service which every node has, for its parameters, loggers or types.
func IsStandardService(serviceType string) bool {
	return strings.HasPrefix(serviceType, "rcl_interfaces/") || strings.HasPrefix(serviceType, "type_description_interfaces/")
}

func join(prefix, name, suffix string) string {
	return prefix + strings.TrimPrefix(name, "/") + suffix
}

func cut(prefix, topic, suffix string) (name string, ok bool) {
	rest, hasPrefix := strings.CutPrefix(topic, prefix)
	rest, hasSuffix := strings.CutSuffix(rest, suffix)
	if !hasPrefix || !hasSuffix || rest == "" {
		return "", false
	}
	return "/" + rest, true
}
