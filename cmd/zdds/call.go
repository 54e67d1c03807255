package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/runtime/rpc"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

type callCommand struct {
	Service string    `arg:"" help:"The service, such as /reset."`
	Request string    `arg:"" optional:"" help:"The request, as JSON or YAML, or - to read it from standard input."`
	Timeout span      `default:"10s" placeholder:"TIME" help:"Give up if no server is found in this time, and again if it does not reply (${default}). 0 waits for ever."`
	Source  fileFlags `embed:"" group:"Type flags"`
}

func (*callCommand) Help() string {
	return `It prints the reply as a line of JSON. Members that are left out get their defaults.

    zdds call /add_two_ints '{a: 1, b: 2}'
    zdds call /global_costmap/clear_entirely_global_costmap --idl src/nav2_msgs`
}

func (c *callCommand) Validate() error { return c.Source.Validate() }

func (c *callCommand) Run(ctx context.Context, s *session) error {
	limit := time.Duration(c.Timeout)
	server, err := s.findServer(ctx, services, c.Service, limit)
	if err != nil {
		return err
	}
	typ, err := typeOfServer(ctx, s, server, &c.Source, ros2.DynamicService)
	if err != nil {
		return err
	}
	request, err := server.readValue(s, "request", c.Request, typ.Request)
	if err != nil {
		return err
	}
	client, err := ros2.NewClient(server.domain.Participant, typ, server.name)
	if err != nil {
		return err
	}
	defer client.Close()
	reply, err := once(ctx, limit, server.name, func(ctx context.Context) (*dynamic.Value, error) { return client.Call(ctx, request) })
	if err != nil {
		return err
	}
	return printJSON(s.stdout, reply)
}

// once makes a call, and never repeats it, since a server may act on each.
func once[Reply any](ctx context.Context, limit time.Duration, name string, call func(context.Context) (Reply, error)) (Reply, error) {
	if limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	reply, err := call(ctx)
	switch {
	case !errors.Is(err, context.DeadlineExceeded):
		return reply, err
	case errors.Is(err, rpc.ErrNoServer):
		return reply, timeout{fmt.Errorf("gave up after %v: no server of %q matches, so nothing was sent; zdds doctor may say why", limit, name)}
	}
	return reply, timeout{fmt.Errorf("gave up after %v: %q has not replied, and may still act on the request", limit, name)}
}
