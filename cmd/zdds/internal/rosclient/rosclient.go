// Package rosclient calls ROS services, actions and nodes whose types are known only at run time.
package rosclient

import (
	"context"
	"errors"
	"io"

	"github.com/zdds-go/zdds/cmd/zdds/internal/exit"
	"github.com/zdds-go/zdds/cmd/zdds/internal/survey"
	"github.com/zdds-go/zdds/cmd/zdds/internal/topictype"
	"github.com/zdds-go/zdds/cmd/zdds/internal/waiting"
	"github.com/zdds-go/zdds/internal/rosnames"
	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/runtime/rpc"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

// A Request is for a service, or is a goal for an action.
type Request struct {
	// Name is that of the service or the action.
	Name string
	// Value is JSON or YAML. If it is -, the value is read from Stdin.
	Value  string
	Stdin  io.Reader
	Source topictype.Source
	// Limit is how long to wait for a server, and again for its answer.
	Limit waiting.Limit
}

// Call returns a service's reply.
func Call(ctx context.Context, domain *survey.Survey, r *Request) (*dynamic.Value, error) {
	server, err := findServer(ctx, domain, services, r)
	if err != nil {
		return nil, err
	}
	typ, err := typeOfServer(ctx, server, r.Source, ros2.DynamicService)
	if err != nil {
		return nil, err
	}
	request, err := server.readValue(r, "request", typ.Request)
	if err != nil {
		return nil, err
	}
	client, err := ros2.NewClient(domain.Participant, typ, server.name)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	return once(ctx, r.Limit, server.name, func(ctx context.Context) (*dynamic.Value, error) { return client.Call(ctx, request) })
}

// AskNode waits for a node, and runs calls with a client of its parameters.
func AskNode(ctx context.Context, domain *survey.Survey, node string, limit waiting.Limit, calls func(context.Context, *ros2.ParameterClient) error) error {
	name := rosnames.Full(node)
	_, err := awaitName(ctx, domain, limit, "node", name, func(now ros2.Snapshot) (names []string) {
		for _, n := range now.Nodes {
			names = append(names, n.Name)
		}
		return names
	})
	if err != nil {
		return err
	}
	client, err := ros2.NewParameterClient(domain.Participant, name)
	if err != nil {
		return err
	}
	defer client.Close()
	_, err = once(ctx, limit, name, func(ctx context.Context) (struct{}, error) { return struct{}{}, calls(ctx, client) })
	return err
}

// once makes a call, and never repeats it, since a server may act on each.
func once[Reply any](ctx context.Context, limit waiting.Limit, name string, call func(context.Context) (Reply, error)) (Reply, error) {
	ctx, cancel := limit.Context(ctx)
	defer cancel()
	reply, err := call(ctx)
	switch {
	case !errors.Is(err, context.DeadlineExceeded):
		return reply, err
	case errors.Is(err, rpc.ErrNoServer):
		return reply, exit.Errorf(exit.Timeout, "gave up after %v: no server of %q matches, so nothing was sent; zdds doctor may say why", limit.Time, name)
	}
	return reply, exit.Errorf(exit.Timeout, "gave up after %v: %q has not replied, and may still act on the request", limit.Time, name)
}
