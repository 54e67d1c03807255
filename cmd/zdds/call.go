package main

import (
	"context"

	"github.com/zdds-go/zdds/cmd/zdds/internal/rosclient"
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
	domain, err := s.survey()
	if err != nil {
		return err
	}
	request := &rosclient.Request{Name: c.Service, Value: c.Request, Stdin: s.stdin, Source: c.Source.source(s), Limit: s.limit(c.Timeout)}
	reply, err := rosclient.Call(ctx, domain, request)
	if err != nil {
		return err
	}
	return printJSON(s.stdout, reply)
}
