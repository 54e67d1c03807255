package main

import (
	"context"
	"encoding/binary"
	"errors"
	"log/slog"
	"math"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/exit"
	"github.com/zdds-go/zdds/idl"
	"github.com/zdds-go/zdds/internal/rosnames"
	"github.com/zdds-go/zdds/internal/vendors"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/ros2"
	examples "github.com/zdds-go/zdds/runtime/ros2/msgs/example_interfaces"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/geometry_msgs"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

func (l lab) node(name string) *ros2.Node {
	n := must(ros2.NewNode(name, ros2.NodeConfig{Args: []string{}, DDS: dds.Config{Network: l.network.Host(), Logger: slog.New(slog.DiscardHandler)}}))
	l.Cleanup(func() { _ = n.Close() })
	return n
}

// robot serves /add, which never answers a negative a, and /count, which aborts at 13. It gives how each goal ended.
func (l lab) robot() (ends <-chan error) {
	n, ended := l.node("robot"), make(chan error, 10)
	must(ros2.NewServer(n, examples.AddTwoInts, "add", func(ctx context.Context, q *examples.SrvAddTwoIntsRequest) (*examples.SrvAddTwoIntsResponse, error) {
		if q.A < 0 {
			<-ctx.Done()
		}
		return &examples.SrvAddTwoIntsResponse{Sum: q.A + q.B}, nil
	}))
	config := ros2.ActionConfig[examples.ActionFibonacciGoal]{Accept: func(g *examples.ActionFibonacciGoal) bool { return g.Order >= 0 }}
	must(ros2.NewActionServer(n, examples.Fibonacci, "count", config,
		func(ctx context.Context, g *examples.ActionFibonacciGoal, feedback func(*examples.ActionFibonacciFeedback) error) (_ *examples.ActionFibonacciResult, err error) {
			for i := int32(0); i < g.Order && err == nil; i++ {
				time.Sleep(time.Second)
				err = errors.Join(context.Cause(ctx), feedback(&examples.ActionFibonacciFeedback{Sequence: []int32{i}}))
			}
			if g.Order == 13 {
				err = errors.New("unlucky")
			}
			ended <- err
			return &examples.ActionFibonacciResult{Sequence: []int32{-1}}, err
		}))
	return ended
}

func (c *call) prints(want string) {
	c.Helper()
	if got := c.ends(0); got != want || c.stderr.Len() > 0 {
		c.Errorf("got %q, want %q; on standard error:\n%s", got, want, &c.stderr)
	}
}

func TestCall(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		l.robot()
		l.start("call", "/add", "{a: 1, b: 2}").prints(`{"sum":3}` + "\n")
		l.start("call", "add").prints(`{"sum":0}` + "\n")
		l.feed("b: 5\n", "call", "/add", "-").prints(`{"sum":5}` + "\n")
		l.feed("{} {}", "call", "/add", "-").ends(exit.Failure, "holds 2 requests")
		l.start("call", "/add", "{c: 1}").ends(exit.Failure, "the request, line 1", `"c"`)
		l.start("call", "/add", "{a: -1}").ends(exit.Timeout, "has not replied, and may still act")
		l.start("call", "/sub").ends(exit.Timeout, `there is no service "/sub": those in domain 0 are ["/add"]`)
		l.start("call", "/a b").ends(exit.BadCall, "not a ROS name")
	})
}

func TestTypesThatOnlyANodeKnows(t *testing.T) {
	t.Setenv("AMENT_PREFIX_PATH", "")
	inLab(t, ddstest.Config{}, func(l lab) {
		n := l.node("robot")
		// The second has a common name, and another definition.
		for name, typ := range map[string]string{"/own": "own_srvs/srv/Echo", "/changed": "std_srvs/srv/Trigger"} {
			_, path := l.file(typ+".srv", "int8 x 4\n---\nint8 y")
			program := must(idl.Load([]string{path}, idl.Options{}))
			service := must(ros2.DynamicService(typ, func(name string) (xtypes.Type, error) {
				return program.Lookup(strings.ReplaceAll(name, "/", "::")).Type, nil
			}))
			must(ros2.NewServer(n, service, name, func(_ context.Context, q *dynamic.Value) (*dynamic.Value, error) {
				reply := must(ros2.DynamicType(service.Response)).New()
				return reply, reply.UnmarshalJSON([]byte(strings.Replace(q.String(), "x", "y", 1)))
			}))
			l.start("call", name, "{x: 7}").prints(`{"y":7}` + "\n")
			l.start("call", name, "--idl", path).prints(`{"y":4}` + "\n")
		}
		stale, _ := l.file("own_srvs/srv/Echo.srv", "int16 x\n---\nint8 y")
		l.start("call", "/own", "--idl", stale).ends(exit.Failure, `the server has another definition of "own_srvs/srv/Echo"`)
		l.start("call", "/changed", "--idl", stale).ends(exit.Failure, `do not declare "std_srvs/srv/Trigger"`)

		l.rosEndpoints(vendors.FastDDS, "/humble", "own_srvs::srv::dds_::Echo", true)
		l.start("call", "/humble").ends(exit.Failure, "no node describes it", "zdds call /humble --idl")
	})
}

func TestPubKeepsTheDefaultsOfACommonType(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		r := must(ros2.NewReader[geometry_msgs.Pose](l.node("robot"), "goal", ros2.QoS{}))
		l.start("pub", "/goal", "position: {x: 2}").prints("")
		var got geometry_msgs.Pose
		must(r.Take(l.Context(), &got))
		if got.Position.X != 2 || got.Orientation.W != 1 {
			l.Errorf("got %v", got)
		}
	})
}

type closedPipe struct{}

func (closedPipe) Write([]byte) (int, error) { return 0, syscall.EPIPE }

func TestAction(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		ends := l.robot()
		const result = `{"sequence":[-1]}` + "\n"
		l.start("action", "/count", "order: 2").prints(`{"sequence":[0]}` + "\n" + `{"sequence":[1]}` + "\n" + result)
		l.start("action", "/count", "order: 13").ends(exit.Failure, `{"sequence":[12]} {"sequence":[-1]}`, "aborted")
		l.start("action", "/count", "order: -1").ends(exit.Failure, "rejected")
		if first, second := <-ends, <-ends; first != nil || second == nil {
			l.Errorf("the goals ended with %v and %v", first, second)
		}

		long := l.start("action", "/count", "order: 1000")
		time.Sleep(time.Minute)
		long.interrupt()
		if out := long.ends(exit.Interrupted, "canceled"); !strings.HasSuffix(out, result) || !errors.Is(<-ends, ros2.ErrCanceled) {
			l.Errorf("after Ctrl-C:\n%s", out)
		}
		l.startWith(&session{stdout: closedPipe{}}, "action", "/count", "order: 1000").ends(0)
		if err := <-ends; !errors.Is(err, ros2.ErrCanceled) {
			l.Errorf("after a closed pipe the goal ended with %v", err)
		}
	})
}

func TestParam(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		n := l.node("robot")
		must(ros2.Declare(n, "speed", 0.5, ros2.Range(-2.0, 2.0, 0)))
		must(ros2.Declare(n, "name", "r1"))
		must(ros2.Declare(n, "gains", []float64{math.NaN()}))
		must(ros2.Declare(n, "key", []byte{1}))
		l.start("param", "list", "robot").prints("gains\nkey\nname\nspeed\nuse_sim_time\n")
		for _, c := range [][3]string{
			{"speed", "2", "2"}, {"speed", "-1.5", "-1.5"},
			{"name", "007", `"007"`}, {"name", "a: b", `"a: b"`}, {"name", `"x"`, `"x"`}, {"name", "", `""`}, {"name", "true", `"true"`},
			{"gains", "[1, 2.5]", "[1,2.5]"}, {"gains", `["NaN"]`, `["NaN"]`}, {"gains", "[]", "[]"},
			{"key", "[1, 2]", `"AQI="`}, {"key", `"AQID"`, `"AQID"`},
		} {
			l.start("param", "set", "/robot", c[0], c[1], "--timeout", "5").prints("")
			l.start("param", "get", "/robot", c[0]).prints(c[2] + "\n")
		}
		l.start("param", "set", "/robot", "speed", "3").ends(exit.Failure, "not from -2 to 2")
		l.start("param", "set", "/robot", "speed", "fast").ends(exit.Failure, "a string, not a double")
		l.start("param", "get", "/robot", "sped").ends(exit.Failure, `"sped"`, "not set")
		l.start("param", "list", "/rover").ends(exit.Timeout, `there is no node "/rover": those in domain 0 are ["/robot"]`)
	})
}

func TestLsGroupsWhatROSIsMadeOf(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		l.robot()
		must(ros2.NewClient(l.node("pilot"), examples.AddTwoInts, "add"))
		out := l.start("ls").ends(0, "NODE PARTICIPANT /pilot", "/robot", "CLIENTS /add example_interfaces/srv/AddTwoInts 1 1 ACTION",
			"/count example_interfaces/action/Fibonacci 1 0", "/parameter_events")
		for _, hidden := range []string{"rq/", "rr/", "_action", "get_parameters", rosnames.DiscoveryTopic} {
			if strings.Contains(out, hidden) {
				l.Errorf("it shows %s:\n%s", hidden, out)
			}
		}
		l.start("ls", "-l").ends(0, "server /robot client /pilot", "/robot/get_parameters")
		l.start("ls", "--json").ends(0, `"nodes":[{"name":"/pilot"`, `"name":"/add","type":"example_interfaces/srv/AddTwoInts","servers":[{"node":"/robot"`, `"rq/addRequest"`)
		l.start("doctor").ends(0, "0 problems")
		l.start("doctor", "/count").ends(0, "0 problems")
	})
}

// rosEndpoints makes a Humble node's server or client, which does nothing.
func (l lab) rosEndpoints(vendor dds.VendorID, service, typ string, server bool) (*dds.Participant, *dds.Writer[dds.Raw]) {
	p := l.join(dds.Config{Vendor: vendor})
	topics, types := []string{rosnames.RequestTopic(service), rosnames.ReplyTopic(service)}, []string{typ + "_Request_", typ + "_Response_"}
	if server {
		slices.Reverse(topics)
		slices.Reverse(types)
	}
	must(dds.NewRawReader(p, topics[1], dds.RawType{Name: types[1]}, qos.Reader{}))
	return p, must(dds.NewRawWriter(p, topics[0], dds.RawType{Name: types[0]}, qos.Writer{}))
}

const addType = "example_interfaces::srv::dds_::AddTwoInts"

func TestEchoOfRequestsLeavesOutCyclonesHeader(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		_, w := l.rosEndpoints(vendors.Cyclone, "/add", addType, false)
		echo := l.start("echo", "rq/addRequest", "-n", "1")
		l.check(w.WaitMatched(l.Context(), 1))
		payload := must(binary.Append([]byte{0, 1, 0, 0}, binary.LittleEndian, []int64{0xc11e47, 1, 40, 2}))
		l.check(w.Write(l.Context(), &dds.Raw{Payload: payload}))
		echo.ends(0, `{"a":40,"b":2}`, "only the requests of clients on Cyclone DDS are shown")
	})
}

func TestPubSendsNoRequestThatCycloneWouldMisread(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		l.rosEndpoints(vendors.Cyclone, "/add", addType, true)
		l.start("pub", "rq/addRequest", "{a: 1}").ends(exit.BadCall, "zdds call /add")
	})
}

func TestDoctorKnowsTheFaultsOfROS(t *testing.T) {
	inLab(t, ddstest.Config{}, func(l lab) {
		humble, _ := l.rosEndpoints(vendors.FastDDS, "/add", addType, true)
		must(ros2.NewClient(l.node("twin"), examples.AddTwoInts, "add"))
		must(ros2.NewClient(l.node("twin"), examples.AddTwoInts, "unserved"))
		info := dds.RawType{Name: "rmw_dds_common::msg::dds_::ParticipantEntitiesInfo_"}
		must(dds.NewRawReader(humble, rosnames.DiscoveryTopic, info, qos.Reader{}))
		l.start("doctor").ends(0, "Note: node /twin", "Note: service /unserved cause: /twin has a client of it")
		l.start("doctor", "/unserved").ends(exit.Problems, "it has 1 client but no server", "1 problem")

		jazzy, _ := l.rosEndpoints(vendors.Cyclone, "/add", addType, false)
		must(dds.NewRawReader(jazzy, rosnames.DiscoveryTopic, info, qos.Reader{UserData: []byte("typehash=RIHS01_91a0593bacdcc50ea9bdcf849a938b128412cc1ea821245c663bcd26f83c295e;")}))
		must(dds.NewRawReader(l.join(dds.Config{Name: "spy"}), "rq/addRequest", dds.RawType{Name: addType + "_Request_"}, qos.Reader{}))
		l.start("doctor").ends(exit.Problems, "the client is on Cyclone DDS and the server on Fast DDS", "is of Humble or earlier",
			"(spy, pid", "reads its requests and is no server", "3 problems")
	})
}
