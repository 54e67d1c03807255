package ros2_test

import (
	"context"
	"errors"
	"flag"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	"github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/ros2"
	examples "github.com/zdds-go/zdds/runtime/ros2/msgs/example_interfaces"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/sensor_msgs"
	"github.com/zdds-go/zdds/runtime/ros2/rosidl"
	"github.com/zdds-go/zdds/runtime/rpc"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/dynamic"
	"github.com/zdds-go/zdds/xtypes/rihs"
	"github.com/zdds-go/zdds/xtypes/typeobject"
)

var seeds = flag.Int("seeds", 10, "seeds of the tests with loss")

type (
	addends = examples.SrvAddTwoIntsRequest
	sum     = examples.SrvAddTwoIntsResponse
)

func add(_ context.Context, request *addends) (*sum, error) {
	return &sum{Sum: request.A + request.B}, nil
}

func withLoss(t *testing.T, test func(l lab)) {
	for seed := range uint64(*seeds) {
		inLabWith(t, ddstest.Config{Seed: seed, Link: ddstest.Link{Loss: 0.1, Delay: time.Millisecond}}, test)
	}
}

func TestFirstCallIsAnsweredDespiteLoss(t *testing.T) {
	withLoss(t, func(l lab) {
		testkit.Must(ros2.NewServer(l.node("server"), examples.AddTwoInts, "add", add))
		client := testkit.Must(ros2.NewClient(l.node("client", "-r", "plus:=add"), examples.AddTwoInts, "plus"))
		same(l, testkit.Must(client.Call(l.ctx, &addends{A: 2, B: 3})).Sum, 5)
	})
}

func TestRawPayloadsPassThroughABridge(t *testing.T) {
	inLab(t, func(l lab) {
		testkit.Must(ros2.NewServer(l.node("server"), examples.AddTwoInts, "far", add))
		bridge, raw := l.participant(), rosidl.Service[rpc.Raw, rpc.Raw]{Name: "example_interfaces/srv/AddTwoInts"}
		testkit.Must(ros2.NewServer(bridge, raw, "near", testkit.Must(ros2.NewClient(bridge, raw, "far")).Call))
		client := testkit.Must(ros2.NewClient(l.node("client"), examples.AddTwoInts, "near"))
		same(l, testkit.Must(client.Call(l.ctx, &addends{A: 2, B: 3})).Sum, 5)
	})
}

func dynamicValue(t *cdr.Type, json string) *dynamic.Value {
	v := testkit.Must(ros2.DynamicType(t)).New()
	return testkit.Must(v, v.UnmarshalJSON([]byte(json)))
}

func TestServiceIsCalledWithTypesFromItsNode(t *testing.T) {
	inLab(t, func(l lab) {
		testkit.Must(ros2.NewServer(l.node("server"), examples.AddTwoInts, "add", add))
		p := l.participant()
		graph := testkit.Must(ros2.NewGraph(p))
		server := testkit.Must(graph.WaitService(l.ctx, "add")).Providers[0]
		typ := testkit.Must(ros2.DynamicService(server.Type, graph.TypeFinder(l.ctx, server)))
		client := testkit.Must(ros2.NewClient(p, typ, "add"))
		same(l, testkit.Must(client.Call(l.ctx, dynamicValue(typ.Request, `{"a":2,"b":3}`))).String(), `{"sum":5}`)
		if _, err := client.Call(l.ctx, dynamicValue(typ.Response, `{}`)); !errors.Is(err, cdr.ErrValue) {
			l.Errorf("with a value of another type: %v", err)
		}
	})
}

func TestNodeDescribesTheTypesOfItsTopics(t *testing.T) {
	inLab(t, func(l lab) {
		n, graph := l.node("camera"), l.node("tool").Graph()
		w := testkit.Must(ros2.NewWriter[sensor_msgs.CameraInfo](n, "info", ros2.QoS{}))
		humble := testkit.Must(dds.NewRawWriter(n.Participant(), "rt/old", dds.RawType{Name: "a::msg::dds_::B_"}, qos.Writer{}))
		testkit.Must(graph.WaitTopic(l.ctx, "old"))
		want := testkit.Must(typeobject.Load(new(sensor_msgs.CameraInfo).CDRType())).Model
		same(l, testkit.Must(rihs.Hash(testkit.Must(graph.FetchType(l.ctx, w.GUID())))), testkit.Must(rihs.Hash(want)))
		if _, err := graph.FetchType(l.ctx, humble.GUID()); !errors.Is(err, ros2.ErrNoDescription) {
			l.Errorf("with no hash: %v", err)
		}
	})
}
