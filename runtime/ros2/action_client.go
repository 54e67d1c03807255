package ros2

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/zdds-go/zdds/internal/rosnames"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/action_msgs"
	"github.com/zdds-go/zdds/runtime/ros2/rosidl"
	"github.com/zdds-go/zdds/runtime/rpc"
)

// An ActionClient sends goals to one action, any number at a time.
type ActionClient[Goal, Result, Feedback any] struct{ client *actionClient }

// NewActionClient makes a client of an action. The type is one that zddsgen wrote, or from [DynamicAction].
func NewActionClient[Goal, Result, Feedback any, G ActionMessage[Goal], R ActionMessage[Result], F ActionMessage[Feedback], H Host](
	in H, typ rosidl.Action[Goal, Result, Feedback], name string,
) (*ActionClient[Goal, Result, Feedback], error) {
	a, err := newAction(hostOf(in), typ, name)
	if err != nil {
		return nil, err
	}
	c := &actionClient{action: a, goals: map[GoalID]*sentGoal{}}
	if err := c.start(); err != nil {
		return nil, err
	}
	return &ActionClient[Goal, Result, Feedback]{c}, nil
}

// Send waits for a server, and returns once that has accepted a goal, or has refused it with [ErrRejected].
//
// The context is the goal's: when it ends, the server is asked to cancel the goal, even after Send has returned.
// To bound only the wait for a server, call WaitServer first.
func (c *ActionClient[Goal, Result, Feedback]) Send(ctx context.Context, goal *Goal) (*GoalHandle[Result, Feedback], error) {
	if goal == nil {
		return nil, c.client.fail(errors.New("the goal is nil"))
	}
	sent, err := c.client.send(ctx, any(goal).(part))
	if err != nil {
		return nil, c.client.fail(err)
	}
	return &GoalHandle[Result, Feedback]{sent}, nil
}

// WaitServer waits until there is a server that can take a goal.
func (c *ActionClient[Goal, Result, Feedback]) WaitServer(ctx context.Context) error {
	_, err := c.client.awaitServer(ctx)
	return c.client.fail(err)
}

// Close waits up to 2 s for the cancellation of goals whose contexts have ended to be answered.
// Other goals go on at their servers. A second call returns nil.
func (c *ActionClient[Goal, Result, Feedback]) Close() error { return c.client.Close() }

// actionClient is the part of an ActionClient that does not depend on its types.
type actionClient struct {
	*action
	sendGoal, getResult *rpc.Client[carrier, carrier]
	cancelGoal          *rpc.Client[action_msgs.SrvCancelGoalRequest, action_msgs.SrvCancelGoalResponse]
	feedback            *dds.Reader[carrier]
	parts               []io.Closer

	mu    sync.Mutex
	goals map[GoalID]*sentGoal // those that have not ended
	spare *carrier             // what the next feedback is taken into
}

func (c *actionClient) start() error {
	if err := c.open(); err != nil {
		return abandon(err, c.parts...)
	}
	go func() {
		for range c.feedback.Ready() {
			c.takeFeedback()
		}
	}()
	return c.host.adopt(c, append(guidsOf(c.sendGoal, c.getResult, c.cancelGoal), c.feedback.GUID())...)
}

// open makes the reader first, so that a server which knows of the services most likely knows of it too.
func (c *actionClient) open() error {
	sendGoal, getResult, cancelGoal, err := c.services()
	if err != nil {
		return err
	}
	p := c.host.participant
	c.feedback, err = newReader(c.host, c.name+rosnames.FeedbackSuffix, QoS{Depth: feedbackDepth}, c.feedbackMessage)
	if err != nil {
		return err
	}
	c.parts = append(c.parts, c.feedback)
	c.sendGoal, err = rpc.NewClient[carrier, carrier](p, sendGoal.name, sendGoal.config)
	if err != nil {
		return err
	}
	c.parts = append(c.parts, c.sendGoal)
	c.getResult, err = rpc.NewClient[carrier, carrier](p, getResult.name, getResult.config)
	if err != nil {
		return err
	}
	c.parts = append(c.parts, c.getResult)
	c.cancelGoal, err = rpc.NewClient[action_msgs.SrvCancelGoalRequest, action_msgs.SrvCancelGoalResponse](p, cancelGoal.name, cancelGoal.config)
	if err != nil {
		return err
	}
	c.parts = append(c.parts, c.cancelGoal)
	return nil
}

func (c *actionClient) fail(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("ros2: action %s: %w", c.name, err)
}

// awaitServer returns a participant that has all three services, and whose first feedback will not be missed.
func (c *actionClient) awaitServer(ctx context.Context) (dds.GUID, error) {
	var found time.Time
	for attempts := uint(0); ; attempts++ {
		if err := c.sendGoal.WaitServer(ctx); err != nil {
			return dds.GUID{}, err
		}
		if attempts == 0 {
			found = time.Now()
		}
		for _, server := range c.sendGoal.Servers() {
			complete := slices.Contains(c.getResult.Servers(), server) && slices.Contains(c.cancelGoal.Servers(), server)
			if complete && (c.knowsFeedbackReader(server) || time.Since(found) >= confirmTime) {
				return server, nil
			}
		}
		select {
		case <-time.After(discoveryRetry.Delay(attempts)):
		case <-ctx.Done():
			return dds.GUID{}, fmt.Errorf("%w with all of its services and topics: %w", rpc.ErrNoServer, ctx.Err())
		}
	}
}

func (c *actionClient) knowsFeedbackReader(server dds.GUID) bool {
	return slices.ContainsFunc(c.feedback.Status().Writers, func(w dds.MatchedWriter) bool {
		return w.GUID.Prefix == server.Prefix && (w.Confirmed || w.QoS.Reliability == qos.BestEffort)
	})
}

func (c *actionClient) send(ctx context.Context, goal part) (*sentGoal, error) {
	if err := checkPart(goal, c.typ.Goal); err != nil {
		return nil, err
	}
	server, err := c.awaitServer(ctx)
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	// The request outlives a context that ends early, and by then the goal is the caller's again.
	request := c.goalRequest()
	if err := copyPart(request.body, goal); err != nil {
		return nil, err
	}
	request.id = newGoalID()
	g := newSentGoal(ctx, c, request.id, server)
	c.mu.Lock()
	c.goals[g.id] = g
	c.mu.Unlock()
	go g.run(request)
	select {
	case err := <-g.answered:
		return g, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// newGoalID returns a UUID of version 4.
func newGoalID() (id GoalID) {
	_, _ = rand.Read(id[:]) // it never fails
	id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80
	return id
}

// takeFeedback gives each goal what has come for it. Every client is sent that of all goals.
func (c *actionClient) takeFeedback() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for {
		if c.spare == nil {
			c.spare = c.feedbackMessage()
		}
		if _, ok := c.feedback.TryTake(c.spare); !ok {
			return
		}
		if g := c.goals[c.spare.id]; g != nil {
			g.queue(c.spare.body)
			c.spare = nil
		}
	}
}

// forget ends a goal's feedback, after all that came before its result.
func (c *actionClient) forget(g *sentGoal) {
	c.takeFeedback()
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.goals, g.id)
	close(g.feedback)
}

func (c *actionClient) Close() error {
	var released []chan struct{}
	c.mu.Lock()
	for _, g := range c.goals {
		if g.ctx.Err() != nil {
			released = append(released, g.released)
		}
	}
	c.mu.Unlock()
	awaitClosed(released)
	return closeAll(c.parts...)
}
