//go:build interop

package interop

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/zdds-go/zdds/interop/harness"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/ros2"
	examples "github.com/zdds-go/zdds/runtime/ros2/msgs/example_interfaces"
	"github.com/zdds-go/zdds/runtime/rpc"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// wantQuiet fails if a ROS program has complained, as one does of a missing type hash or a payload in the other scheme.
func wantQuiet(t *testing.T, p *harness.Process) {
	t.Helper()
	for line := range strings.Lines(p.Stderr()) {
		if lower := strings.ToLower(line); strings.Contains(lower, "warn") || strings.Contains(lower, "error") {
			t.Errorf("ROS printed %s", line)
		}
	}
}

// ros2Command runs ros2, and wants each text in a line of its output.
func ros2Command(t *testing.T, host *harness.Host, ros harness.ROS, args []string, want ...string) {
	t.Helper()
	p := host.StartROS(ros, "ros2", args...)
	for _, text := range want {
		p.AwaitText(text)
	}
	if p.Wait() != 0 {
		t.Errorf("ros2 %v failed", args)
	}
	wantQuiet(t, p)
}

func noDaemon(line string) []string { return strings.Fields(line + " --no-daemon --spin-time 3") }

func TestRealROSUsesOurNode(t *testing.T) {
	harness.EachROS(t, func(t *testing.T, ros harness.ROS) {
		host := harness.Loopback(t, harness.Link{})
		node := host.Start(nil, harness.GoProgram(t, "./examples/ros2/node"), "--ros-args", "-p", "max_speed:=0.75")
		client := host.StartROS(ros, "python3", "testdata/ros_peer.py", "call")
		for _, want := range []string{"sums True", "accepted False", "canceling 1", "status 5 begins 0 1 1 2"} {
			client.AwaitText(want)
		}
		ros2Command(t, host, ros, noDaemon("param set /zdds_example max_speed 1.5"), "successful")
		client.AwaitText("changed max_speed=1.5")
		client.Wait()
		wantQuiet(t, client)

		ros2Command(t, host, ros, noDaemon("node list"), "/zdds_example")
		ros2Command(t, host, ros, noDaemon("node info /zdds_example"),
			"/add_two_ints: example_interfaces/srv/AddTwoInts", "/fibonacci: example_interfaces/action/Fibonacci", "/parameter_events: ")
		ros2Command(t, host, ros, noDaemon("param list /zdds_example"), "max_speed", "use_sim_time")
		ros2Command(t, host, ros, noDaemon("param get /zdds_example max_speed"), "Double value is: 1.5")
		ros2Command(t, host, ros, noDaemon("param describe /zdds_example max_speed"), "Type: double", "The top speed")
		ros2Command(t, host, ros, []string{"service", "call", "/add_two_ints", "example_interfaces/srv/AddTwoInts", "{a: 2, b: 3}"}, "sum=5")
		ros2Command(t, host, ros, []string{"action", "send_goal", "--feedback", "/fibonacci", "example_interfaces/action/Fibonacci", "{order: 6}"},
			"Goal accepted", "Feedback:", "- 8", "SUCCEEDED")
		node.Signal(os.Interrupt)
		if node.Wait() != 0 {
			t.Errorf("the node ended with %s", node.Stderr())
		}
	})
}

// The clients are of one distribution, since a Jazzy node can exhaust a Humble node's memory.
func TestRealROSClientsOnBothRMWsShareOurServer(t *testing.T) {
	harness.EachROS(t, func(t *testing.T, ros harness.ROS) {
		host := harness.Loopback(t, harness.Link{})
		host.Start(nil, harness.GoProgram(t, "./examples/ros2/node"))
		var clients []*harness.Process
		for _, rmw := range []string{ros.RMW, harness.RMWCyclone, harness.RMWFastDDS} {
			clients = append(clients, host.StartROS(harness.ROS{Setup: ros.Setup, RMW: rmw}, "python3", "testdata/ros_peer.py", "call"))
		}
		for _, client := range clients {
			client.AwaitText("sums True")
			client.AwaitText("status 5 begins 0 1 1 2")
			wantQuiet(t, client)
		}
	})
}

func TestRealROSServesOurNode(t *testing.T) {
	harness.EachROS(t, func(t *testing.T, ros harness.ROS) {
		harness.Inside(t, harness.Link{}, func(host *harness.Host) {
			ctx, cancel := context.WithTimeout(t.Context(), 3*harness.Patience) // it includes a lease
			defer cancel()
			peer := host.StartROS(ros, "python3", "testdata/ros_peer.py")
			node := must(ros2.NewNode("gateway", ros2.NodeConfig{}))
			defer node.Close()
			// The peer must not warn of a type that has no hash, as with -codecs-only.
			unhashed := must(ros2.AdaptWriter(qos.Writer{}, &cdr.Type{Name: "p::msg::Plain"}))
			must(dds.NewRawWriter(node.Participant(), "rt/plain", dds.RawType{Name: unhashed.TypeName}, unhashed))
			callService(ctx, t, node)
			useParameters(ctx, t, node)
			readGraph(ctx, t, node)
			running := sendGoals(ctx, t, node)
			wantQuiet(t, peer)
			peer.Signal(os.Kill)
			if _, err := running.Result(ctx); !errors.Is(err, rpc.ErrServerGone) {
				t.Errorf("a goal whose server was killed: %v", err)
			}
		})
	})
}

// callService makes more calls at once than the server keeps, from before it has started.
func callService(ctx context.Context, t *testing.T, node *ros2.Node) {
	client := must(ros2.NewClient(node, examples.AddTwoInts, "add_two_ints"))
	var calls sync.WaitGroup
	for i := range int64(100) {
		calls.Go(func() {
			if reply, err := client.Call(ctx, &examples.SrvAddTwoIntsRequest{A: i, B: 7}); err != nil || reply.Sum != i+7 {
				t.Errorf("%d + 7 is %v, %v", i, reply, err)
			}
		})
	}
	calls.Wait()
}

func useParameters(ctx context.Context, t *testing.T, node *ros2.Node) {
	c := must(ros2.NewParameterClient(node, "/peer"))
	if err := ros2.SetParameter(ctx, c, "max_speed", 3.0); !errors.Is(err, ros2.ErrRejected) {
		t.Errorf("a speed out of range: %v", err)
	}
	if _, err := c.Get(ctx, "none"); !errors.Is(err, ros2.ErrNotSet) {
		t.Errorf("an unknown parameter: %v", err)
	}
	must(0, ros2.SetParameter(ctx, c, "max_speed", 1.5))
	speed, joints := must(ros2.GetParameter[float64](ctx, c, "max_speed")), must(ros2.GetParameter[[]string](ctx, c, "joints"))
	names, limits := must(c.List(ctx)), must(c.Describe(ctx, "max_speed")).FloatingPointRange
	if speed != 1.5 || !slices.Equal(joints, []string{"a", "b"}) || !slices.Contains(names, "joints") || len(limits) != 1 {
		t.Errorf("got %v, %v, %v and %v", speed, joints, names, limits)
	}
}

func readGraph(ctx context.Context, t *testing.T, node *ros2.Node) {
	graph := node.Graph()
	s := must(graph.Wait(ctx, func(s ros2.Snapshot) bool {
		action, _ := s.Action("/fibonacci")
		return len(action.Providers) == 1 && action.Providers[0].Node == "/peer"
	}))
	if service, _ := s.Service("/add_two_ints"); service.Providers[0].Node != "/peer" || service.Providers[0].Type != examples.AddTwoInts.Name {
		t.Errorf("the service is %v", service)
	}
	rosout, _ := s.Topic("/rosout")
	publisher := rosout.Providers[slices.IndexFunc(rosout.Providers, func(e ros2.Endpoint) bool { return e.Node == "/peer" })]
	model, err := graph.FetchType(ctx, publisher.GUID)
	_, describes := s.Service("/peer/get_type_description")
	if describes && (err != nil || model.Name != "rcl_interfaces::msg::Log") || !describes && !errors.Is(err, ros2.ErrNoDescription) {
		t.Errorf("the type of /rosout is %v, %v", model, err)
	}
	// rcl files a service's description under the hash of the whole service, and its endpoints announce only those of its halves.
	service, _ := s.Service("/add_two_ints")
	_, err = graph.FetchType(ctx, service.Providers[0].GUID)
	if !errors.Is(err, ros2.ErrNoDescription) || describes && !strings.Contains(err.Error(), "not currently in use") {
		t.Errorf("the type of a service's response: %v", err)
	}
}

type fibonacciGoal = ros2.GoalHandle[examples.ActionFibonacciResult, examples.ActionFibonacciFeedback]

// sendGoals returns a goal that is still running.
func sendGoals(ctx context.Context, t *testing.T, node *ros2.Node) *fibonacciGoal {
	client := must(ros2.NewActionClient(node, examples.Fibonacci, "fibonacci"))
	goal := must(client.Send(ctx, &examples.ActionFibonacciGoal{Order: 3}))
	feedback := slices.Collect(goal.Feedback(ctx))
	if result, err := goal.Result(ctx); err != nil || len(feedback) != 3 || !slices.Equal(result.Sequence, []int32{0, 1, 2}) {
		t.Errorf("got the feedback %v, and then %v, %v", feedback, result, err)
	}
	if _, err := client.Send(ctx, &examples.ActionFibonacciGoal{Order: -1}); !errors.Is(err, ros2.ErrRejected) {
		t.Errorf("a bad goal: %v", err)
	}
	var many sync.WaitGroup // more than the server has threads, or room for requests
	for range 40 {
		many.Go(func() {
			if _, err := must(client.Send(ctx, &examples.ActionFibonacciGoal{Order: 1})).Result(ctx); err != nil {
				t.Errorf("one of many goals: %v", err)
			}
		})
	}
	many.Wait()
	wanted, cancel := context.WithCancel(ctx)
	defer cancel()
	goal = must(client.Send(wanted, &examples.ActionFibonacciGoal{Order: 1000}))
	for range goal.Feedback(ctx) {
		cancel()
	}
	if result, err := goal.Result(ctx); !errors.Is(err, ros2.ErrCanceled) || !slices.Equal(result.Sequence, []int32{-1}) {
		t.Errorf("a canceled goal: %v, %v", result, err)
	}
	return must(client.Send(ctx, &examples.ActionFibonacciGoal{Order: 1000}))
}
