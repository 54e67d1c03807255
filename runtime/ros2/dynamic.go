package ros2

import (
	"errors"
	"fmt"

	"github.com/zdds-go/zdds/runtime/ros2/rosidl"
	"github.com/zdds-go/zdds/runtime/rpc"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

// A TypeFinder returns the struct with a ROS name such as std_srvs/srv/Trigger_Request,
// from files that were compiled or with [Graph.TypeFinder].
type TypeFinder func(name string) (xtypes.Type, error)

// DynamicService describes a service, such as std_srvs/srv/Trigger, whose types are known only at run time.
func DynamicService(name string, find TypeFinder) (rosidl.Service[dynamic.Value, dynamic.Value], error) {
	parts := partFinder{find: find}
	return rosidl.Service[dynamic.Value, dynamic.Value](parts.service(name)), parts.err
}

// DynamicAction is [DynamicService] for an action.
func DynamicAction(name string, find TypeFinder) (rosidl.Action[dynamic.Value, dynamic.Value, dynamic.Value], error) {
	parts := partFinder{find: find}
	return rosidl.Action[dynamic.Value, dynamic.Value, dynamic.Value]{
		Name: name, Goal: parts.message(name + "_Goal"), Result: parts.message(name + "_Result"), Feedback: parts.message(name + "_Feedback"),
		SendGoal: parts.service(name + "_SendGoal"), GetResult: parts.service(name + "_GetResult"), FeedbackMessage: parts.message(name + "_FeedbackMessage"),
	}, parts.err
}

// partFinder stops at its first error.
type partFinder struct {
	find TypeFinder
	err  error
}

func (p *partFinder) service(name string) rosidl.ServiceType {
	return rosidl.ServiceType{Name: name, Request: p.message(name + "_Request"), Response: p.message(name + "_Response")}
}

func (p *partFinder) message(name string) *cdr.Type {
	if p.err != nil {
		return nil
	}
	model, err := p.find(name)
	if err == nil && model == nil {
		err = errors.New("there is no such type")
	}
	var typ *dynamic.Type
	if err == nil {
		typ, err = dynamic.NewType(model)
	}
	if err != nil {
		p.err = fmt.Errorf("ros2: %s: %w", name, err)
		return nil
	}
	return typ.New().CDRType()
}

// constructor returns what makes values of t that are Ts.
func constructor[T any](t *cdr.Type) (func() cdr.Message, error) {
	switch any((*T)(nil)).(type) {
	case *rpc.Raw:
		return rpc.RawType(t.Name), nil
	case *dynamic.Value:
		typ, err := DynamicType(t)
		return func() cdr.Message { return typ.New() }, err
	}
	return func() cdr.Message { return any(new(T)).(cdr.Message) }, nil
}

// DynamicType returns the type of dynamic values for one of a service's or an action's messages.
func DynamicType(t *cdr.Type) (*dynamic.Type, error) {
	model, err := messageModel(t)()
	if err != nil {
		return nil, fmt.Errorf("ros2: %s: %w", t.Name, err)
	}
	return dynamic.NewType(model)
}
