//go:build interop

package interop

import (
	"context"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/zdds-go/zdds/interop/harness"
	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/geometry_msgs"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/rcl_interfaces"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/sensor_msgs"
	"github.com/zdds-go/zdds/runtime/ros2/tf2"
)

func startRobot(host *harness.Host, ros harness.ROS) *harness.Process {
	robot := host.StartROS(ros, "python3", "testdata/ros_robot.py")
	robot.Await("ready")
	return robot
}

// A bareTool runs zdds where no ROS is installed.
type bareTool struct {
	*testing.T
	host *harness.Host
}

func (b bareTool) start(args ...string) *harness.Process {
	return b.host.Start([]string{"AMENT_PREFIX_PATH="}, zddsTool(b.T), args...)
}

func (b bareTool) ends(p *harness.Process, status int, texts ...string) string {
	b.Helper()
	got, output := p.Wait(), ""
	for _, line := range p.Drain() {
		output += string(line) + "\n"
	}
	output += p.Stderr()
	if got != status {
		b.Fatalf("exit status %d, want %d:\n%s", got, status, output)
	}
	requireTexts(b.T, output, texts...)
	return output
}

func (b bareTool) run(text string, args ...string) string {
	b.Helper()
	return b.ends(b.start(args...), 0, text)
}

func TestRealROSAndTheTool(t *testing.T) {
	harness.EachROS(t, func(t *testing.T, ros harness.ROS) {
		host := harness.Loopback(t, harness.Link{})
		robot, zdds := startRobot(host, ros), bareTool{t, host}

		listing := zdds.run("/add example_interfaces/srv/AddTwoInts 1 0", "ls", "--wait", "2s")
		requireTexts(t, listing, "NODE PARTICIPANT /robot", "/count example_interfaces/action/Fibonacci 1 0")
		if strings.Contains(listing, "rq/") || strings.Contains(listing, "_action") {
			t.Errorf("it lists the parts of services:\n%s", listing)
		}
		zdds.run("0 problems", "doctor")
		zdds.run(`{"sum":3}`, "call", "/add", "{a: 1, b: 2}")

		zdds.run(`{"sequence":[0]} {"sequence":[0,1]} {"sequence":[0,1,99]}`, "action", "/count", "order: 2")
		long := zdds.start("action", "/count", "order: 1000")
		long.AwaitText("[0,1]")
		long.Signal(os.Interrupt)
		zdds.ends(long, 130, `{"sequence":[-1]}`, "canceled")
		robot.Await("canceled")

		zdds.run("joints speed", "param", "list", "/robot")
		zdds.run("", "param", "set", "/robot", "speed", "-2")
		zdds.run("-2", "param", "get", "/robot", "speed")
		zdds.run("", "param", "set", "/robot", "joints", "[hip, knee]")
		zdds.run(`["hip","knee"]`, "param", "get", "/robot", "joints")
		zdds.ends(zdds.start("param", "set", "/robot", "speed", "fast"), 1, "rejected")
		zdds.ends(zdds.start("param", "set", "/robot", "sped", "1"), 1, "undeclared")
		zdds.ends(zdds.start("param", "get", "/robot", "sped"), 1, "not set")

		zdds.run(`"range":1.5,"variance":0}`, "echo", "/range", "-n", "1")
		zdds.run("", "pub", "/range_in", "{range: 2.5, variance: 1}")
		robot.Await("range 2.5")
		echo := []string{"echo", "/entities", "-n", "1"}
		if strings.Contains(zdds.run("", "ls", "--long"), "/robot/get_type_description") {
			zdds.run(`"node_name":"hello"`, echo...)
			zdds.run("", "pub", "/entities_in", "node_name: hi")
			robot.Await("entities hi")
		} else {
			zdds.ends(zdds.start(echo...), 1, "--idl")
			zdds.ends(host.StartROS(ros, zddsTool(t), echo...), 0, `"node_name":"hello"`)
		}
		if complaints := robot.Stderr(); strings.Contains(complaints, "hash") {
			t.Errorf("the node complained:\n%s", complaints)
		}
	})
}

func TestRealROSIsUnharmedByWatching(t *testing.T) {
	harness.EachROS(t, func(t *testing.T, ros harness.ROS) {
		host := harness.Loopback(t, harness.Link{})
		robot, zdds := startRobot(host, ros), bareTool{t, host}
		requests, replies := zdds.start("echo", "rq/addRequest"), zdds.start("echo", "rr/addReply")
		zdds.run("Hz", "echo", "/range", "--stats", "-n", "2")
		// echo opens its reader on seeing a client, so it is there before the later ones.
		for range 3 {
			robot.Send("call")
			robot.Await("available True")
			robot.Await("sum 42")
			zdds.ends(host.StartROS(ros, "ros2", "service", "call", "/add", "example_interfaces/srv/AddTwoInts", "{a: 7, b: 1}"), 0, "sum=8")
		}
		replies.AwaitText(`{"sum":8}`)
		if ros.RMW == harness.RMWCyclone {
			requests.AwaitText(`{"a":40,"b":2}`)
		}
		zdds.run("0 problems", "doctor")
		if complaints := robot.Stderr(); complaints != "" {
			t.Errorf("the node complained:\n%s", complaints)
		}
	})
}

func TestRealROSOnTwoRMWsIsDiagnosed(t *testing.T) {
	harness.EachROS(t, func(t *testing.T, ros harness.ROS) {
		host := harness.Loopback(t, harness.Link{})
		startRobot(host, ros)
		ros.RMW = map[string]string{harness.RMWCyclone: harness.RMWFastDDS, harness.RMWFastDDS: harness.RMWCyclone}[ros.RMW]
		host.StartROS(ros, "python3", "-c", `import rclpy, time, example_interfaces.srv as s
rclpy.init(); n = rclpy.create_node('caller'); c = n.create_client(s.AddTwoInts, 'add'); print('ready', flush=True); time.sleep(60)`).Await("ready")
		zdds := bareTool{t, host}
		zdds.ends(zdds.start("doctor"), 4, "service /add: client /caller cannot call server /robot", "1 problem")
	})
}

// besideRobot runs a test in a node that a cable of the usual MTU joins to a real one.
func besideRobot(t *testing.T, test func(ctx context.Context, t *testing.T, node *ros2.Node, robot *harness.Process)) {
	harness.EachROS(t, func(t *testing.T, ros harness.ROS) {
		harness.Inside(t, harness.Link{}, func(here *harness.Host) {
			there := harness.NewHost(t)
			harness.Connect(here, "10.0.0.1/24", there, "10.0.0.2/24", harness.Link{MTU: 1500, Split: true})
			robot := startRobot(there, ros)
			node, err := ros2.NewNode("gateway", ros2.NodeConfig{Namespace: "/go", Args: []string{"--ros-args", "-p", "use_sim_time:=true"}})
			failOn(t, err)
			defer node.Close()
			ctx, cancel := context.WithTimeout(t.Context(), 2*harness.Patience)
			defer cancel()
			test(ctx, t, node, robot)
		})
	})
}

func failOn(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestRealROSLogsTimeAndTransforms(t *testing.T) {
	besideRobot(t, func(ctx context.Context, t *testing.T, node *ros2.Node, robot *harness.Process) {
		failOn(t, node.Clock().SleepUntil(ctx, time.Unix(1234, 0)))
		if now := node.Clock().Now(); now.Unix() != 1234 {
			t.Errorf("the clock shows %v", now)
		}

		handler, err := ros2.NewLogHandler(node)
		failOn(t, err)
		slog.New(handler).Warn("low", "volts", 11)
		robot.AwaitText("log go.gateway 30 low volts=11")
		logs, err := ros2.NewReader[rcl_interfaces.Log](node, "/rosout", ros2.Rosout())
		failOn(t, err)
		robot.Send("warn bumped")
		for record := new(rcl_interfaces.Log); record.Name != "robot" || record.Msg != "bumped" || record.Level != rcl_interfaces.LogWarn; {
			_, err := logs.Take(ctx, record)
			failOn(t, err)
		}

		listener, err := tf2.NewListener(node, tf2.ListenerConfig{})
		failOn(t, err)
		laser, err := listener.Lookup(ctx, "map", "laser", time.Time{})
		failOn(t, err)
		if laser.Transform.Translation.X != 11 {
			t.Errorf("the laser is at %v", laser)
		}
		for child, open := range map[string]func(*ros2.Node) (*tf2.Broadcaster, error){"mast": tf2.NewStaticBroadcaster, "arm": tf2.NewBroadcaster} {
			broadcaster, err := open(node)
			failOn(t, err)
			sent := geometry_msgs.NewTransformStamped()
			sent.Header.FrameId, sent.ChildFrameId, sent.Transform.Translation.X = "base", child, 0.25
			for heard := false; !heard; {
				failOn(t, ctx.Err())
				failOn(t, broadcaster.Send(ctx, sent))
				_, heard = robot.Within(time.Second, "transform base "+child+" 0.25 1.0")
			}
		}
	})
}

func TestRealROSImages(t *testing.T) {
	const count, size = 24, 1920 * 1080 * 3
	besideRobot(t, func(ctx context.Context, t *testing.T, node *ros2.Node, robot *harness.Process) {
		r, err := ros2.NewReader[sensor_msgs.Image](node, "/image", ros2.QoS{})
		failOn(t, err)
		w, err := ros2.NewWriter[sensor_msgs.Image](node, "/image_in", ros2.QoS{})
		failOn(t, err)
		failOn(t, w.WaitMatched(ctx, 1))
		failOn(t, r.WaitMatched(ctx, 1))

		image, start := sensor_msgs.Image{Height: 1080, Width: 1920, Data: make([]byte, size)}, time.Now()
		for range count {
			failOn(t, w.Write(ctx, &image))
			time.Sleep(time.Second / 3)
		}
		for range count {
			robot.Await("image 6220")
		}
		t.Logf("%d images at 3 Hz reached ROS in %v", count, time.Since(start))

		start = time.Now()
		robot.Send("images %d", count)
		for range count {
			_, err := r.Take(ctx, &image)
			failOn(t, err)
			if len(image.Data) != size || image.Data[size-1] != 255 || image.Data[size/2+7] != 7 {
				t.Fatalf("an image of %d bytes is not as it was sent", len(image.Data))
			}
		}
		t.Logf("%d images at 3 Hz came from ROS in %v", count, time.Since(start))
	})
}
