package rosclient

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/shown"
	"github.com/zdds-go/zdds/cmd/zdds/internal/survey"
	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

// cancelTime is how long the result of a goal is awaited after Ctrl-C.
const cancelTime = 5 * time.Second

// A Goal is a request for an action, and who hears how it goes.
type Goal struct {
	Request
	// Sending is called before the goal is sent. From then on, [SendGoal] must be left to return.
	Sending func()
	// Print gets each feedback, and the result last.
	Print func(*dynamic.Value) error
	Note  shown.Note
}

// SendGoal sends a goal and follows it to its end. The end of ctx cancels it.
func SendGoal(ctx context.Context, domain *survey.Survey, g *Goal) error {
	server, err := findServer(ctx, domain, actions, &g.Request)
	if err != nil {
		return err
	}
	typ, err := typeOfServer(ctx, server, g.Source, ros2.DynamicAction)
	if err != nil {
		return err
	}
	goal, err := server.readValue(&g.Request, "goal", typ.Goal)
	if err != nil {
		return err
	}
	client, err := ros2.NewActionClient(domain.Participant, typ, server.name)
	if err != nil {
		return err
	}
	defer client.Close()
	g.Sending()
	// However the tool ends, it leaves no robot running after a goal that nobody follows.
	running, cancel := context.WithCancel(ctx)
	defer cancel()
	handle, err := once(running, g.Limit, server.name, func(limited context.Context) (*goalHandle, error) {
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
	return g.follow(ctx, handle)
}

type goalHandle = ros2.GoalHandle[dynamic.Value, dynamic.Value]

// follow prints feedback and the result, which it goes on doing for a while after Ctrl-C.
func (g *Goal) follow(ctx context.Context, goal *goalHandle) error {
	following, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(cancelTime, stop) })()
	for feedback := range goal.Feedback(following) {
		if err := g.Print(feedback); err != nil {
			return err
		}
	}
	result, err := goal.Result(following)
	if result != nil {
		if err := g.Print(result); err != nil {
			return err
		}
	}
	switch {
	case err == nil || ctx.Err() == nil:
		return err
	case errors.Is(err, context.Canceled) && following.Err() != nil:
		err = fmt.Errorf("the goal has not ended %v after it was canceled, and may still be running", cancelTime)
	}
	g.Note("%v", err)
	return ctx.Err()
}
