package bridge_test

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/bridge"
	"github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/ros2"
	examples "github.com/zdds-go/zdds/runtime/ros2/msgs/example_interfaces"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/std_srvs"
)

func TestActionCrosses(t *testing.T) {
	type (
		goal     = examples.ActionFibonacciGoal
		result   = examples.ActionFibonacciResult
		feedback = examples.ActionFibonacciFeedback
	)
	inVirtualTime(t, func(f *fleet) {
		robot := f.site("robot", exporting("/count"))
		cloud := f.site("cloud", bridge.Config{Imports: []bridge.Import{{Pattern: "/count", Naming: bridge.SitePrefix}}})
		server := testkit.Must(ros2.NewActionServer(robot.Participant, examples.Fibonacci, "/count", ros2.ActionConfig[goal]{},
			func(ctx context.Context, g *goal, tell func(*feedback) error) (*result, error) {
				r := new(result)
				for n := int32(0); n < g.Order && ctx.Err() == nil; n++ {
					r.Sequence = append(r.Sequence, n)
					time.Sleep(time.Second)
					testkit.Check(f, tell(&feedback{Sequence: r.Sequence}))
					time.Sleep(time.Second)
				}
				return r, ctx.Err()
			}))
		defer server.Close()
		client := testkit.Must(ros2.NewActionClient(cloud.Participant, examples.Fibonacci, "/robot/count"))
		defer client.Close()

		sent, heard := testkit.Must(client.Send(cloud.ctx(), &goal{Order: 3})), 0
		for range sent.Feedback(cloud.ctx()) {
			heard++
		}
		if r, err := sent.Result(cloud.ctx()); err != nil || len(r.Sequence) != 3 || heard != 3 {
			f.Errorf("the result is %v, %v, after %d feedbacks", r, err, heard)
		}
		sent = testkit.Must(client.Send(cloud.ctx(), &goal{Order: 20}))
		testkit.Check(f, sent.Cancel(cloud.ctx()))
		if _, err := sent.Result(cloud.ctx()); !errors.Is(err, ros2.ErrCanceled) {
			f.Errorf("a canceled goal gives %v", err)
		}
	})
}

func TestServiceCallsCross(t *testing.T) {
	inVirtualTime(t, func(f *fleet) {
		robot := f.site("robot", exporting("/arm"))
		cloud := f.site("cloud", bridge.Config{Imports: []bridge.Import{{Pattern: "/*", Naming: bridge.SitePrefix}}})
		var handled atomic.Int32
		large := strings.Repeat("x", 2<<20)
		server := testkit.Must(ros2.NewServer(robot.Participant, std_srvs.SetBool, "/arm",
			func(_ context.Context, q *std_srvs.SrvSetBoolRequest) (*std_srvs.SrvSetBoolResponse, error) {
				if !q.Data {
					return nil, errors.New("it is jammed")
				}
				handled.Add(1)
				time.Sleep(5 * time.Second)
				return &std_srvs.SrvSetBoolResponse{Message: large}, nil
			}))
		defer server.Close()
		client := testkit.Must(ros2.NewClient(cloud.Participant, std_srvs.SetBool, "/robot/arm"))
		defer client.Close()
		call := func(data bool, wantErr string, wantHandled int32) {
			f.Helper()
			reply, err := client.Call(cloud.ctx(), &std_srvs.SrvSetBoolRequest{Data: data})
			if wantErr == "" && (err != nil || reply.Message != large) || wantErr != "" && (err == nil || !strings.Contains(err.Error(), wantErr)) {
				f.Fatalf("the call gave %v, want the error %q", err, wantErr)
			}
			if handled.Load() != wantHandled {
				f.Fatalf("%d requests were handled, want %d", handled.Load(), wantHandled)
			}
		}
		call(true, "", 1)
		call(false, "it is jammed", 1)

		// A reply outlasts an outage, and a request does not.
		time.AfterFunc(time.Second, func() { outage(robot) })
		call(true, "", 2)
		go outage(robot)
		time.Sleep(time.Millisecond)
		call(true, "waited too long", 2)
		go outage(cloud)
		time.Sleep(16 * time.Second)
		call(true, "did not send", 2)
		time.Sleep(10 * time.Second)

		time.AfterFunc(time.Second, func() { robot.kill(); robot.start() })
		call(true, "has gone", 3)
		time.Sleep(5 * time.Second)
		call(true, "", 4)
		testkit.Check(f, server.Close())
		f.await("the service to go", func() bool { return len(client.Servers()) == 0 })
	})
}
