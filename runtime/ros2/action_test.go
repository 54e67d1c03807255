package ros2_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/action_msgs"
	examples "github.com/zdds-go/zdds/runtime/ros2/msgs/example_interfaces"
	"github.com/zdds-go/zdds/runtime/ros2/rosidl"
	"github.com/zdds-go/zdds/runtime/rpc"
)

type (
	order    = examples.ActionFibonacciGoal
	counted  = examples.ActionFibonacciResult
	progress = examples.ActionFibonacciFeedback
	counter  = ros2.ActionClient[order, counted, progress]
)

const unlucky = 13

// count takes a second for each number, and gives up at an unlucky one.
func count(ctx context.Context, goal *order, feedback func(*progress) error) (*counted, error) {
	result := new(counted)
	for n := range goal.Order {
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
			return result, ctx.Err()
		}
		if n == unlucky {
			return nil, errors.New("bad luck")
		}
		result.Sequence = append(result.Sequence, n)
		if err := feedback(&progress{Sequence: []int32{goal.Order, n}}); err != nil {
			return nil, err
		}
	}
	return result, nil
}

func (l lab) counting(config ros2.ActionConfig[order]) (*ros2.ActionServer, *counter) {
	return testkit.Must(ros2.NewActionServer(l.node("server"), examples.Fibonacci, "count", config, count)),
		testkit.Must(ros2.NewActionClient(l.node("client"), examples.Fibonacci, "count"))
}

func (l lab) wantCount(c *counter, n int32) {
	goal := testkit.Must(c.Send(l.ctx, &order{Order: n}))
	next := int32(0)
	for feedback := range goal.Feedback(l.ctx) {
		same(l, feedback.Sequence, []int32{n, next})
		next++
	}
	if result, err := goal.Result(l.ctx); err != nil || len(result.Sequence) != int(n) || next != n {
		l.Errorf("counting to %d gave %d feedbacks and %v, %v", n, next, result, err)
	}
}

func (l lab) wantEnd(goal *ros2.GoalHandle[counted, progress], numbers int, want error) {
	l.Helper()
	if result, err := goal.Result(l.ctx); !errors.Is(err, want) || result == nil || len(result.Sequence) != numbers {
		l.Errorf("got %v, %v; want %d numbers and %v", result, err, numbers, want)
	}
}

func TestFirstGoalSucceedsDespiteLoss(t *testing.T) {
	withLoss(t, func(l lab) {
		_, client := l.counting(ros2.ActionConfig[order]{})
		l.wantEnd(testkit.Must(client.Send(l.ctx, &order{Order: 2})), 2, nil)
	})
}

func TestManyGoalsRunAtOnceWithTheirOwnFeedback(t *testing.T) {
	inLab(t, func(l lab) {
		_, client := l.counting(ros2.ActionConfig[order]{})
		began := time.Now()
		var all sync.WaitGroup
		for i := range int32(200) {
			all.Go(func() { l.wantCount(client, i%6) })
		}
		all.Wait()
		if took := time.Since(began); took > 6*time.Second {
			l.Errorf("they took %v", took)
		}
	})
}

func TestGoalIsRejectedAbortedOrCanceled(t *testing.T) {
	inLab(t, func(l lab) {
		_, client := l.counting(ros2.ActionConfig[order]{MaxGoals: 1, Accept: func(goal *order) bool { return goal.Order >= 0 }})
		wantRejected := func(n int32) {
			if _, err := client.Send(l.ctx, &order{Order: n}); !errors.Is(err, ros2.ErrRejected) {
				l.Errorf("order %d: %v", n, err)
			}
		}
		wantRejected(-1)
		aborted := testkit.Must(client.Send(l.ctx, &order{Order: 20}))
		wantRejected(1)
		l.wantEnd(aborted, 0, ros2.ErrAborted)
		testkit.Check(l, aborted.Cancel(l.ctx))

		l.wantEnd(testkit.Must(client.Send(testkit.Within(l, 2500*time.Millisecond), &order{Order: 10})), 2, ros2.ErrCanceled)
		canceled := testkit.Must(client.Send(l.ctx, &order{Order: 10}))
		testkit.Check(l, canceled.Cancel(l.ctx))
		l.wantEnd(canceled, 0, ros2.ErrCanceled)
	})
}

// The program is interrupted while the server is deciding, or after that, and closes its node at once.
func TestInterruptedProgramLeavesNoGoalRunning(t *testing.T) {
	for _, after := range []time.Duration{500 * time.Millisecond, 1500 * time.Millisecond} {
		inLab(t, func(l lab) {
			causes, config := make(chan error, 1), ros2.ActionConfig[order]{Accept: func(*order) bool {
				time.Sleep(time.Second)
				return true
			}}
			testkit.Must(ros2.NewActionServer(l.node("server"), examples.Fibonacci, "count", config, func(ctx context.Context, _ *order, _ func(*progress) error) (*counted, error) {
				select {
				case <-ctx.Done():
				case <-time.After(time.Minute):
				}
				causes <- context.Cause(ctx)
				return nil, ctx.Err()
			}))
			n, ctx := l.node("client"), testkit.Within(l, after)
			_, _ = testkit.Must(ros2.NewActionClient(n, examples.Fibonacci, "count")).Send(ctx, &order{})
			<-ctx.Done()
			testkit.Check(l, n.Close())
			if cause := <-causes; !errors.Is(cause, ros2.ErrCanceled) {
				l.Errorf("after %v: the goal ended with %v", after, cause)
			}
		})
	}
}

func TestGoalEndsWithItsServer(t *testing.T) {
	inLab(t, func(l lab) {
		server, client := l.counting(ros2.ActionConfig[order]{})
		goal := testkit.Must(client.Send(l.ctx, &order{Order: 10}))
		time.Sleep(1500 * time.Millisecond)
		testkit.Check(l, server.Close())
		l.wantEnd(goal, 1, ros2.ErrAborted)

		host := l.network.Host()
		testkit.Must(ros2.NewActionServer(testkit.Join(l, dds.Config{Network: host}), examples.Fibonacci, "count", ros2.ActionConfig[order]{}, count))
		time.Sleep(time.Second)
		goal = testkit.Must(client.Send(l.ctx, &order{Order: 10}))
		host.Kill()
		if result, err := goal.Result(l.ctx); result != nil || !errors.Is(err, rpc.ErrServerGone) {
			l.Errorf("got %v, %v", result, err)
		}
	})
}

// The client is made of the generated messages, so this also checks the layout of what an action sends.
func TestResultsAndStatesAreKeptForTheStatedTime(t *testing.T) {
	inLab(t, func(l lab) {
		l.counting(ros2.ActionConfig[order]{KeepResults: time.Minute})
		p := l.participant()
		send := testkit.Must(ros2.NewClient(p, rosidl.Service[examples.ActionFibonacciSendGoalRequest, examples.ActionFibonacciSendGoalResponse](examples.Fibonacci.SendGoal), "count/_action/send_goal"))
		get := testkit.Must(ros2.NewClient(p, rosidl.Service[examples.ActionFibonacciGetResultRequest, examples.ActionFibonacciGetResultResponse](examples.Fibonacci.GetResult), "count/_action/get_result"))
		cancel := testkit.Must(ros2.NewClient(p, action_msgs.CancelGoal, "count/_action/cancel_goal"))
		states := testkit.Must(ros2.NewReader[action_msgs.GoalStatusArray](p, "count/_action/status", ros2.Latched()))
		wantStates := func(want ...int8) {
			l.Helper()
			time.Sleep(time.Millisecond)
			var got []int8
			for _, s := range states.Read()[0].Value.StatusList {
				got = append(got, s.Status)
			}
			same(l, got, want)
		}
		var goals [4]action_msgs.GoalInfo
		for i := range goals {
			goals[i].GoalId.Uuid[0] = byte(i + 1)
			request := &examples.ActionFibonacciSendGoalRequest{GoalId: goals[i].GoalId, Goal: order{Order: int32(1 + 3*i)}}
			response := testkit.Must(send.Call(l.ctx, request))
			same(l, []bool{response.Accepted, testkit.Must(send.Call(l.ctx, request)).Accepted}, []bool{true, false})
			goals[i].Stamp = response.Stamp
			time.Sleep(400 * time.Millisecond)
		}
		wantStates(4, 2, 2, 2)
		wantCancel := func(info action_msgs.GoalInfo, code int8, canceling ...action_msgs.GoalInfo) {
			l.Helper()
			response := testkit.Must(cancel.Call(l.ctx, &action_msgs.SrvCancelGoalRequest{GoalInfo: info}))
			same(l, response, &action_msgs.SrvCancelGoalResponse{ReturnCode: code, GoalsCanceling: canceling})
		}
		wantCancel(action_msgs.GoalInfo{GoalId: goals[0].GoalId}, 3)
		wantCancel(action_msgs.GoalInfo{Stamp: goals[1].Stamp}, 0, goals[1])
		wantStates(4, 5, 2, 2)
		wantCancel(action_msgs.GoalInfo{}, 0, goals[2], goals[3])

		first := &examples.ActionFibonacciGetResultRequest{GoalId: goals[0].GoalId}
		time.Sleep(58 * time.Second)
		same(l, testkit.Must(get.Call(l.ctx, first)), &examples.ActionFibonacciGetResultResponse{Status: 4, Result: counted{Sequence: []int32{0}}})
		time.Sleep(3 * time.Second)
		same(l, testkit.Must(get.Call(l.ctx, first)).Status, 0)
		wantCancel(goals[0], 2)
		wantStates()
	})
}

func TestGoalIsSentWithTypesFromItsNode(t *testing.T) {
	inLab(t, func(l lab) {
		l.counting(ros2.ActionConfig[order]{})
		n := l.node("tool")
		server := testkit.Must(n.Graph().WaitAction(l.ctx, "count")).Providers[0]
		typ := testkit.Must(ros2.DynamicAction(server.Type, n.Graph().TypeFinder(l.ctx, server)))
		goal := testkit.Must(testkit.Must(ros2.NewActionClient(n, typ, "count")).Send(l.ctx, dynamicValue(typ.Goal, `{"order":2}`)))
		var got []string
		for feedback := range goal.Feedback(l.ctx) {
			got = append(got, feedback.String())
		}
		same(l, append(got, testkit.Must(goal.Result(l.ctx)).String()), []string{`{"sequence":[2,0]}`, `{"sequence":[2,1]}`, `{"sequence":[0,1]}`})
	})
}

func TestResultIsAskedForAgainIfTheServerDropsTheRequest(t *testing.T) {
	inLab(t, func(l lab) {
		type (
			accepted = examples.ActionFibonacciSendGoalResponse
			ended    = examples.ActionFibonacciGetResultResponse
		)
		p, typ := l.participant(), examples.Fibonacci
		testkit.Must(ros2.NewWriter[examples.ActionFibonacciFeedbackMessage](p, "count/_action/feedback", ros2.QoS{}))
		testkit.Must(ros2.NewServer(p, action_msgs.CancelGoal, "count/_action/cancel_goal",
			func(context.Context, *action_msgs.SrvCancelGoalRequest) (*action_msgs.SrvCancelGoalResponse, error) {
				return new(action_msgs.SrvCancelGoalResponse), nil
			}))
		testkit.Must(ros2.NewServer(p, rosidl.Service[examples.ActionFibonacciSendGoalRequest, accepted](typ.SendGoal), "count/_action/send_goal",
			func(context.Context, *examples.ActionFibonacciSendGoalRequest) (*accepted, error) {
				return &accepted{Accepted: true}, nil
			}))
		var asked atomic.Int32
		testkit.Must(ros2.NewServer(p, rosidl.Service[examples.ActionFibonacciGetResultRequest, ended](typ.GetResult), "count/_action/get_result",
			func(ctx context.Context, _ *examples.ActionFibonacciGetResultRequest) (*ended, error) {
				if asked.Add(1) == 1 {
					<-ctx.Done()
				}
				return &ended{Status: action_msgs.GoalStatusStatusSucceeded}, nil
			}))
		goal := testkit.Must(testkit.Must(ros2.NewActionClient(l.node("client"), typ, "count")).Send(l.ctx, &order{}))
		if err := goal.Cancel(l.ctx); !errors.Is(err, ros2.ErrRejected) {
			l.Errorf("a cancellation that lists no goal: %v", err)
		}
		l.wantEnd(goal, 0, nil)
	})
}

func TestResultThatHasComeOutranksAnEndedContext(t *testing.T) {
	inLab(t, func(l lab) {
		_, client := l.counting(ros2.ActionConfig[order]{})
		ctx := testkit.Within(l, 5*time.Second)
		goal := testkit.Must(client.Send(ctx, &order{Order: 1}))
		<-ctx.Done()
		for range 50 {
			_, err := goal.Result(ctx)
			testkit.Check(l, err)
		}
	})
}

func TestLargeResultsAreForgottenSooner(t *testing.T) {
	inLab(t, func(l lab) {
		p, large := l.participant(), &counted{Sequence: make([]int32, 5<<20)} // 20 MiB
		server := testkit.Must(ros2.NewActionServer(p, examples.Fibonacci, "count", ros2.ActionConfig[order]{},
			func(context.Context, *order, func(*progress) error) (*counted, error) { return large, nil }))
		defer server.Close()
		send := testkit.Must(ros2.NewClient(p, rosidl.Service[examples.ActionFibonacciSendGoalRequest, examples.ActionFibonacciSendGoalResponse](examples.Fibonacci.SendGoal), "count/_action/send_goal"))
		states := testkit.Must(ros2.NewReader[action_msgs.GoalStatusArray](p, "count/_action/status", ros2.Latched()))
		for i := range byte(8) {
			request := new(examples.ActionFibonacciSendGoalRequest)
			request.GoalId.Uuid[0] = i + 1
			testkit.Must(send.Call(l.ctx, request))
		}
		keptAfter := func(d time.Duration) int {
			time.Sleep(d)
			return len(states.Read()[0].Value.StatusList)
		}
		same(l, []int{keptAfter(9 * time.Second), keptAfter(2 * time.Second), keptAfter(14 * time.Minute), keptAfter(time.Minute)}, []int{8, 3, 3, 0})
	})
}
