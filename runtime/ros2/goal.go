package ros2

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/action_msgs"
)

// A GoalHandle follows a goal that a server has accepted.
type GoalHandle[Result, Feedback any] struct{ goal *sentGoal }

// ID returns the goal's id.
func (g *GoalHandle[Result, Feedback]) ID() GoalID { return g.goal.id }

// Feedback yields the goal's feedback, until the goal or ctx ends. The latest 256 are kept
// until they are taken, and each goes to one taker, whose it is to keep.
func (g *GoalHandle[Result, Feedback]) Feedback(ctx context.Context) iter.Seq[*Feedback] {
	return func(yield func(*Feedback) bool) {
		for {
			select {
			case feedback, ok := <-g.goal.feedback:
				if !ok || !yield(any(feedback).(*Feedback)) {
					return
				}
			case <-ctx.Done():
				return
			}
		}
	}
}

// Result waits for the goal to end. With [ErrAborted] and [ErrCanceled] it returns the server's result too.
// It fails with rpc.ErrServerGone if the server goes first. This context bounds only the wait:
// a result that has come is returned even if ctx has ended.
func (g *GoalHandle[Result, Feedback]) Result(ctx context.Context) (*Result, error) {
	select {
	case <-g.goal.ended:
	case <-ctx.Done():
	}
	select {
	case <-g.goal.ended:
	default:
		return nil, g.goal.client.fail(ctx.Err())
	}
	result, _ := any(g.goal.result).(*Result) // nil if none came
	return result, g.goal.client.fail(g.goal.err)
}

// Cancel asks the server to cancel the goal, as the end of Send's context does, and waits for its answer.
// That is [ErrRejected] if the goal is to go on. Result tells how the goal has ended.
func (g *GoalHandle[Result, Feedback]) Cancel(ctx context.Context) error {
	return g.goal.client.fail(g.goal.cancel(ctx))
}

// sentGoal is the part of a GoalHandle that does not depend on its types.
type sentGoal struct {
	client *actionClient
	ctx    context.Context // Send's
	id     GoalID
	server dds.GUID

	answered chan error // the server's verdict on the goal
	feedback chan part
	// released is closed once the end of ctx needs nothing more of the client.
	released chan struct{}

	ended  chan struct{}
	result part
	err    error
}

func newSentGoal(ctx context.Context, c *actionClient, id GoalID, server dds.GUID) *sentGoal {
	return &sentGoal{
		client: c, ctx: ctx, id: id, server: server,
		answered: make(chan error, 1), feedback: make(chan part, goalFeedbackDepth), released: make(chan struct{}), ended: make(chan struct{}),
	}
}

// run follows the goal to its end. A goal that may have been accepted must be canceled,
// so its calls go on for cancelTime after its context has ended.
func (g *sentGoal) run(request *carrier) {
	calls, giveUp := context.WithCancel(context.Background())
	defer giveUp()
	stopTimer := context.AfterFunc(g.ctx, func() { time.AfterFunc(cancelTime, giveUp) })
	defer stopTimer()

	g.err = g.offer(calls, request)
	g.answered <- g.err
	if g.err != nil {
		close(g.released)
		g.client.forget(g)
		return
	}
	keep := context.AfterFunc(g.ctx, func() { g.release(calls) })
	g.result, g.err = g.awaitResult()
	if keep() {
		close(g.released)
	}
	g.client.forget(g)
	close(g.ended)
}

func (g *sentGoal) offer(ctx context.Context, request *carrier) error {
	response, err := g.client.sendGoal.CallAt(ctx, g.server, request)
	if err == nil && response.code == 0 {
		return fmt.Errorf("the goal was %w", ErrRejected)
	}
	return err
}

func (g *sentGoal) release(ctx context.Context) {
	defer close(g.released)
	if err := g.cancel(ctx); errors.Is(err, ErrRejected) {
		g.client.host.log().Warn("a goal's context has ended, but its server will not cancel it", "action", g.client.name, "goal", g.id)
	}
}

// askForResult asks at once, since a server may keep a result for only seconds. A ROS server that is busy
// with more than ten goals can drop a request unseen, so it asks again at ever longer intervals, and takes the first answer.
func (g *sentGoal) askForResult() (*carrier, error) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	request := g.client.resultRequest()
	request.id = g.id
	type answer struct {
		response *carrier
		err      error
	}
	answers := make(chan answer)
	for wait := resultRetry; ; wait *= 2 {
		go func() {
			response, err := g.client.getResult.CallAt(ctx, g.server, request)
			select {
			case answers <- answer{response, err}:
			case <-ctx.Done():
			}
		}()
		select {
		case first := <-answers:
			return first.response, first.err
		case <-time.After(wait):
		}
	}
}

func (g *sentGoal) awaitResult() (part, error) {
	response, err := g.askForResult()
	if err != nil {
		return nil, err
	}
	switch response.code {
	case action_msgs.GoalStatusStatusSucceeded:
		return response.body, nil
	case action_msgs.GoalStatusStatusCanceled:
		return response.body, ErrCanceled
	case action_msgs.GoalStatusStatusAborted:
		return response.body, ErrAborted
	}
	return nil, fmt.Errorf("the server has no result for the goal %v: its status is %d", g.id, response.code)
}

func (g *sentGoal) cancel(ctx context.Context) error {
	request := new(action_msgs.SrvCancelGoalRequest)
	request.GoalInfo.GoalId.Uuid = g.id
	response, err := g.client.cancelGoal.CallAt(ctx, g.server, request)
	if err != nil {
		return err
	}
	// rclpy refuses by leaving the goal out of its answer. The other codes say that the goal has ended.
	refused := response.ReturnCode == action_msgs.SrvCancelGoalResponseErrorNone && len(response.GoalsCanceling) == 0
	if refused || response.ReturnCode == action_msgs.SrvCancelGoalResponseErrorRejected {
		return fmt.Errorf("the cancellation was %w", ErrRejected)
	}
	return nil
}

// queue makes room by dropping the oldest. The client's lock is held.
func (g *sentGoal) queue(feedback part) {
	if len(g.feedback) == cap(g.feedback) {
		select {
		case <-g.feedback:
		default:
		}
	}
	g.feedback <- feedback
}
