package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

// cancelTime is how long the result of a goal is awaited after Ctrl-C.
const cancelTime = 5 * time.Second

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
	server, err := s.findServer(ctx, actions, c.Action, time.Duration(c.Timeout))
	if err != nil {
		return err
	}
	typ, err := typeOfServer(ctx, s, server, &c.Source, ros2.DynamicAction)
	if err != nil {
		return err
	}
	goal, err := server.readValue(s, "goal", c.Goal, typ.Goal)
	if err != nil {
		return err
	}
	client, err := ros2.NewActionClient(server.domain.Participant, typ, server.name)
	if err != nil {
		return err
	}
	defer client.Close()
	s.windsDown.Store(true)
	// However the tool ends, it leaves no robot running after a goal that nobody follows.
	running, cancel := context.WithCancel(ctx)
	defer cancel()
	handle, err := once(running, time.Duration(c.Timeout), server.name, func(limited context.Context) (*goalHandle, error) {
		if err := client.WaitServer(limited); err != nil {
			return nil, err
		}
		defer context.AfterFunc(limited, cancel)()
		handle, err := client.Send(running, goal)
		if err != nil && limited.Err() != nil {
			return nil, limited.Err()
		}
		return handle, err
	})
	if err != nil {
		return err
	}
	return followGoal(ctx, s, handle)
}

type goalHandle = ros2.GoalHandle[dynamic.Value, dynamic.Value]

// followGoal prints feedback and the result, which it goes on doing for a while after Ctrl-C.
func followGoal(ctx context.Context, s *session, goal *goalHandle) error {
	following, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(cancelTime, stop) })()
	for feedback := range goal.Feedback(following) {
		if err := printJSON(s.stdout, feedback); err != nil {
			return err
		}
	}
	result, err := goal.Result(following)
	if result != nil {
		if err := printJSON(s.stdout, result); err != nil {
			return err
		}
	}
	switch {
	case err == nil || ctx.Err() == nil:
		return err
	case errors.Is(err, context.Canceled) && following.Err() != nil:
		err = fmt.Errorf("the goal has not ended %v after it was canceled, and may still be running", cancelTime)
	}
	s.note("%v", err)
	return ctx.Err()
}
