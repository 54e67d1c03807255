package main

import (
	"context"

	"github.com/zdds-go/zdds/cmd/zdds/internal/rosclient"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

type actionCommand struct {
	Action  string    `arg:"" help:"The action, such as /navigate_to_pose."`
	Goal    string    `arg:"" optional:"" help:"The goal, as JSON or YAML, or - to read it from standard input."`
	Timeout span      `default:"10s" placeholder:"TIME" help:"Give up if no server is found in this time, and again if it does not answer the goal (${default}). 0 waits for ever."`
	Source  fileFlags `embed:"" group:"Type flags"`
}

func (*actionCommand) Help() string {
	return `It prints a line of JSON for each feedback, and the result last. Ctrl-C cancels the goal. The exit status is 0 only if the goal succeeds.

    zdds action /fibonacci '{order: 5}'
    zdds action /navigate_to_pose '{pose: {header: {frame_id: map}, pose: {position: {x: 2}}}}' --idl src/nav2_msgs`
}

func (c *actionCommand) Validate() error { return c.Source.Validate() }

func (c *actionCommand) Run(ctx context.Context, s *session) error {
	domain, err := s.survey()
	if err != nil {
		return err
	}
	return rosclient.SendGoal(ctx, domain, &rosclient.Goal{
		Request: rosclient.Request{Name: c.Action, Value: c.Goal, Stdin: s.stdin, Source: c.Source.source(s), Limit: s.limit(c.Timeout)},
		Sending: func() { s.windsDown.Store(true) },
		Print:   func(v *dynamic.Value) error { return printJSON(s.stdout, v) },
		Note:    s.note,
	})
}
