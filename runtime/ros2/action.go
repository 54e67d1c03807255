package ros2

import (
	"errors"
	"fmt"

	"github.com/zdds-go/zdds/internal/rosnames"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/action_msgs"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/builtin_interfaces"
	"github.com/zdds-go/zdds/runtime/ros2/rosidl"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// How a goal ends, other than with success. Either comes with the server's result.
var (
	// ErrAborted reports a goal that its server gave up.
	ErrAborted = errors.New("the goal was aborted")
	// ErrCanceled reports a goal that ended because a client asked for that.
	ErrCanceled = errors.New("the goal was canceled")
)

// ActionMessage is a pointer to a goal, a result or feedback: a generated struct, or a dynamic.Value.
type ActionMessage[T any] interface {
	dds.Message[T]
	EncodeCDR(*cdr.Encoder)
	DecodeCDR(*cdr.Decoder)
}

// A GoalID is the UUID by which a client names a goal.
type GoalID [16]byte

// String gives the id in hex, as the ros2 command does.
func (id GoalID) String() string { return fmt.Sprintf("%x", id[:]) }

// An action is what its clients and its servers have in common.
type action struct {
	host host
	name string
	typ  rosidl.ActionType

	newGoal, newResult, newFeedback func() cdr.Message
}

func newAction[Goal, Result, Feedback any](h host, typ rosidl.Action[Goal, Result, Feedback], name string) (*action, error) {
	if typ.Goal == nil {
		return nil, fmt.Errorf("ros2: the type of the action %s has no messages", name)
	}
	a := &action{host: h, typ: rosidl.ActionType(typ)}
	var errs [4]error
	a.name, errs[0] = h.resolve(name, remapTopic|remapService)
	a.newGoal, errs[1] = constructor[Goal](typ.Goal)
	a.newResult, errs[2] = constructor[Result](typ.Result)
	a.newFeedback, errs[3] = constructor[Feedback](typ.Feedback)
	h.offer(typeKey{name: typ.Name}, a.typ.Model)
	return a, errors.Join(errs[:]...)
}

func (a *action) goalRequest() *carrier {
	return &carrier{typ: a.typ.SendGoal.Request, body: a.newGoal().(part)}
}

func (a *action) goalResponse() *carrier {
	return &carrier{typ: a.typ.SendGoal.Response, isResponse: true, body: new(builtin_interfaces.Time)}
}

func (a *action) resultRequest() *carrier { return &carrier{typ: a.typ.GetResult.Request} }

func (a *action) resultResponse() *carrier {
	return &carrier{typ: a.typ.GetResult.Response, isResponse: true, body: a.newResult().(part)}
}

func (a *action) feedbackMessage() *carrier {
	return &carrier{typ: a.typ.FeedbackMessage, body: a.newFeedback().(part)}
}

// services describes the action's three.
func (a *action) services() (sendGoal, getResult, cancelGoal service, err error) {
	var errs [3]error
	sendGoal, errs[0] = a.host.service(a.typ.SendGoal, a.name+rosnames.SendGoalSuffix)
	sendGoal.config.Request.New = func() cdr.Message { return a.goalRequest() }
	sendGoal.config.Reply.New = func() cdr.Message { return a.goalResponse() }

	getResult, errs[1] = a.host.service(a.typ.GetResult, a.name+rosnames.GetResultSuffix)
	getResult.config.Request.New = func() cdr.Message { return a.resultRequest() }
	getResult.config.Reply.New = func() cdr.Message { return a.resultResponse() }
	// A server takes such a request at once, and holds it until its goal ends.
	getResult.config.Window, getResult.config.Concurrency = 0, maxResultRequests

	cancelGoal, errs[2] = a.host.service(rosidl.ServiceType(action_msgs.CancelGoal), a.name+rosnames.CancelGoalSuffix)
	return sendGoal, getResult, cancelGoal, errors.Join(errs[:]...)
}
