package rihs

import (
	"strings"

	"github.com/zdds-go/zdds/xtypes"
)

// Service returns the struct whose hash and description are those of the service with the given ROS name.
func Service(name string, request, response xtypes.Type) *xtypes.Struct {
	stamp := newStruct("builtin_interfaces/msg/Time", member("sec", xtypes.Int32), member("nanosec", xtypes.Uint32))
	gid := &xtypes.Array{Elem: xtypes.Element{Type: xtypes.Uint8}, Dims: []uint32{16}}
	info := newStruct("service_msgs/msg/ServiceEventInfo",
		member("event_type", xtypes.Uint8), member("stamp", stamp), member("client_gid", gid), member("sequence_number", xtypes.Int64))
	oneOrNone := func(t xtypes.Type) xtypes.Type { return &xtypes.Sequence{Elem: xtypes.Element{Type: t}, Bound: 1} }
	event := newStruct(name+"_Event", member("info", info), member("request", oneOrNone(request)), member("response", oneOrNone(response)))
	return newStruct(name, member("request_message", request), member("response_message", response), member("event_message", event))
}

// Action is [Service] for an action. Its sendGoal and getResult come from Service.
func Action(name string, goal, result, feedback, sendGoal, getResult, feedbackMessage xtypes.Type) *xtypes.Struct {
	return newStruct(name, member("goal", goal), member("result", result), member("feedback", feedback),
		member("send_goal_service", sendGoal), member("get_result_service", getResult), member("feedback_message", feedbackMessage))
}

func newStruct(rosName string, members ...*xtypes.Member) *xtypes.Struct {
	for i, m := range members {
		m.ID = uint32(i)
	}
	return &xtypes.Struct{Decl: xtypes.Decl{Name: strings.ReplaceAll(rosName, "/", "::")}, Members: members}
}

func member(name string, t xtypes.Type) *xtypes.Member {
	return &xtypes.Member{Name: name, NameHash: xtypes.HashName(name), Type: t}
}
