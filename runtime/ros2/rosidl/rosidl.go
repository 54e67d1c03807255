// Package rosidl describes ROS 2 services and actions. zddsgen writes one value for each
// .srv and .action file, such as std_srvs.Trigger, and package ros2 takes its types from it.
package rosidl

import (
	"fmt"

	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/rihs"
	"github.com/zdds-go/zdds/xtypes/typeobject"
)

// Service is a [ServiceType] that also names its Go types, so that calls can infer them.
type Service[Request, Response any] ServiceType

// Action is an [ActionType] that also names its Go types, so that calls can infer them.
type Action[Goal, Result, Feedback any] ActionType

// ServiceType is the type of a service.
type ServiceType struct {
	// Name is ROS's, such as std_srvs/srv/Trigger.
	Name              string
	Request, Response *cdr.Type
}

// ActionType is the type of an action.
type ActionType struct {
	// Name is ROS's, such as example_interfaces/action/Fibonacci.
	Name                   string
	Goal, Result, Feedback *cdr.Type
	// SendGoal, GetResult and FeedbackMessage are what those three travel in.
	SendGoal, GetResult ServiceType
	FeedbackMessage     *cdr.Type
}

// Model returns the struct that stands for the whole service in its type hash and description.
func (s ServiceType) Model() (*xtypes.Struct, error) {
	parts, err := models(s.Request, s.Response)
	if err != nil {
		return nil, fmt.Errorf("rosidl: %s: %w", s.Name, err)
	}
	return rihs.Service(s.Name, parts[0], parts[1]), nil
}

// Model returns the struct that stands for the whole action in its type hash and description.
func (a ActionType) Model() (*xtypes.Struct, error) {
	parts, err := models(a.Goal, a.Result, a.Feedback,
		a.SendGoal.Request, a.SendGoal.Response, a.GetResult.Request, a.GetResult.Response, a.FeedbackMessage)
	if err != nil {
		return nil, fmt.Errorf("rosidl: %s: %w", a.Name, err)
	}
	sendGoal := rihs.Service(a.SendGoal.Name, parts[3], parts[4])
	getResult := rihs.Service(a.GetResult.Name, parts[5], parts[6])
	return rihs.Action(a.Name, parts[0], parts[1], parts[2], sendGoal, getResult, parts[7]), nil
}

func models(types ...*cdr.Type) ([]xtypes.Type, error) {
	loaded := make([]xtypes.Type, len(types))
	for i, t := range types {
		description, err := typeobject.Load(t)
		if err != nil {
			return nil, err
		}
		loaded[i] = description.Model
	}
	return loaded, nil
}
