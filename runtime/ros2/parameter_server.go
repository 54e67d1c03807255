package ros2

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/zdds-go/zdds/runtime/dds"
	rcl "github.com/zdds-go/zdds/runtime/ros2/msgs/rcl_interfaces"
)

// What follows a node's name in the names of its services.
const (
	listParameters          = "/list_parameters"
	getParameters           = "/get_parameters"
	getParameterTypes       = "/get_parameter_types"
	describeParameters      = "/describe_parameters"
	setParameters           = "/set_parameters"
	setParametersAtomically = "/set_parameters_atomically"
)

// parameters are a node's, and serve ROS's six services.
type parameters struct {
	node   *Node
	events *dds.Writer[rcl.ParameterEvent]

	// mu also orders changes with their events.
	mu     sync.Mutex
	byName map[string]*parameter
}

func (all *parameters) start(n *Node) (err error) {
	all.node, all.byName = n, map[string]*parameter{}
	all.events, err = newNodeWriter[rcl.ParameterEvent](n, "/parameter_events", ParameterEvents())
	if err != nil {
		return err
	}
	return errors.Join(
		servePrivately(n, rcl.ListParameters, listParameters, all.list),
		servePrivately(n, rcl.GetParameters, getParameters, all.get),
		servePrivately(n, rcl.GetParameterTypes, getParameterTypes, all.getTypes),
		servePrivately(n, rcl.DescribeParameters, describeParameters, all.describe),
		servePrivately(n, rcl.SetParameters, setParameters, all.setEach),
		servePrivately(n, rcl.SetParametersAtomically, setParametersAtomically, all.setAtomically),
	)
}

func (all *parameters) add(p *parameter, value rcl.ParameterValue) error {
	all.mu.Lock()
	defer all.mu.Unlock()
	name := p.descriptor.Name
	if name == "" || all.byName[name] != nil {
		return errors.New("the name is empty or is declared already")
	}
	p.store(value)
	all.byName[name] = p
	return all.publish(&rcl.ParameterEvent{NewParameters: []rcl.Parameter{{Name: name, Value: value}}})
}

// set changes all of some parameters, or none.
func (all *parameters) set(changes ...rcl.Parameter) error {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.node.ctx.Err() != nil {
		return fmt.Errorf("node %s: %w", all.node.FullName(), dds.ErrClosed)
	}
	for _, change := range changes {
		if err := all.admit(&change); err != nil {
			return fmt.Errorf("parameter %q cannot be set: %w", change.Name, err)
		}
	}
	for _, change := range changes {
		all.byName[change.Name].store(change.Value)
	}
	return all.publish(&rcl.ParameterEvent{ChangedParameters: changes})
}

func (all *parameters) admit(change *rcl.Parameter) error {
	p := all.byName[change.Name]
	switch {
	case p == nil:
		return errors.New("it is not declared")
	case p.descriptor.ReadOnly:
		return errors.New("it is read-only")
	}
	return p.check(&change.Value)
}

func (all *parameters) publish(event *rcl.ParameterEvent) error {
	event.Stamp, event.Node = all.node.now(), all.node.FullName()
	return all.events.Write(context.Background(), event)
}

// eachNamed returns what a function makes of each parameter. It is the zero value for one that is not declared.
func eachNamed[T any](all *parameters, names []string, of func(*parameter) T) []T {
	all.mu.Lock()
	defer all.mu.Unlock()
	results := make([]T, len(names))
	for i, name := range names {
		if p := all.byName[name]; p != nil {
			results[i] = of(p)
		}
	}
	return results
}

func (all *parameters) get(request *rcl.SrvGetParametersRequest) *rcl.SrvGetParametersResponse {
	return &rcl.SrvGetParametersResponse{Values: eachNamed(all, request.Names, func(p *parameter) rcl.ParameterValue { return p.current.Load().value })}
}

func (all *parameters) getTypes(request *rcl.SrvGetParameterTypesRequest) *rcl.SrvGetParameterTypesResponse {
	return &rcl.SrvGetParameterTypesResponse{Types: eachNamed(all, request.Names, func(p *parameter) uint8 { return p.descriptor.Type })}
}

func (all *parameters) describe(request *rcl.SrvDescribeParametersRequest) *rcl.SrvDescribeParametersResponse {
	descriptors := eachNamed(all, request.Names, func(p *parameter) rcl.ParameterDescriptor { return p.descriptor })
	for i, name := range request.Names {
		descriptors[i].Name = name
	}
	return &rcl.SrvDescribeParametersResponse{Descriptors: descriptors}
}

func (all *parameters) setEach(request *rcl.SrvSetParametersRequest) *rcl.SrvSetParametersResponse {
	response := new(rcl.SrvSetParametersResponse)
	for _, change := range request.Parameters {
		response.Results = append(response.Results, resultOf(all.set(change)))
	}
	return response
}

func (all *parameters) setAtomically(request *rcl.SrvSetParametersAtomicallyRequest) *rcl.SrvSetParametersAtomicallyResponse {
	return &rcl.SrvSetParametersAtomicallyResponse{Result: resultOf(all.set(request.Parameters...))}
}

func resultOf(err error) rcl.SetParametersResult {
	if err != nil {
		return rcl.SetParametersResult{Reason: err.Error()}
	}
	return rcl.SetParametersResult{Successful: true}
}

// list gives the names that are, or lie at most Depth dots below, one of the prefixes or the root. Depth 0 is any.
func (all *parameters) list(request *rcl.SrvListParametersRequest) *rcl.SrvListParametersResponse {
	all.mu.Lock()
	defer all.mu.Unlock()
	shallow := func(name string) bool { return request.Depth == 0 || uint64(strings.Count(name, ".")) < request.Depth }
	var names, prefixes []string
	for _, name := range slices.Sorted(maps.Keys(all.byName)) {
		under := func(prefix string) bool {
			rest, ok := strings.CutPrefix(name, prefix+".")
			return name == prefix || ok && shallow(rest)
		}
		if len(request.Prefixes) == 0 && shallow(name) || slices.ContainsFunc(request.Prefixes, under) {
			names = append(names, name)
			if dot := strings.LastIndex(name, "."); dot >= 0 {
				prefixes = append(prefixes, name[:dot])
			}
		}
	}
	slices.Sort(prefixes)
	return &rcl.SrvListParametersResponse{Result: rcl.ListParametersResult{Names: names, Prefixes: slices.Compact(prefixes)}}
}
