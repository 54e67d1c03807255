package ros2_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/ros2"
	examples "github.com/zdds-go/zdds/runtime/ros2/msgs/example_interfaces"
)

func TestNamesAreExpandedAndRemapped(t *testing.T) {
	for _, c := range []struct{ args, name, want string }{
		{"", "scan", "/arm/driver /arm/scan"},
		{"", "/scan", "/arm/driver /scan"},
		{"", "~", "/arm/driver /arm/driver"},
		{"", "~/state", "/arm/driver /arm/driver/state"},
		{"", "{node}/state", "/arm/driver /arm/driver/state"},
		{"-r __ns:=/", "{ns}/state", "/driver /state"},
		{"-r __node:=left -r left:__ns:=/a/b", "~/x", "/a/b/left /a/b/left/x"},
		{"-r other:__node:=left -r other:scan:=no", "scan", "/arm/driver /arm/scan"},
		{"-r scan:=/front -r scan:=/back -r /front:=/twice", "/arm/scan", "/arm/driver /front"},
		{"--remap driver:rostopic://~/in:=raw", "~/in", "/arm/driver /arm/raw"},
		{"-r rosservice://scan:=no", "scan", "/arm/driver /arm/scan"},
		{"-r a:=b -- -r scan:=no --ros-args -r scan:=~/yes", "scan", "/arm/driver /arm/driver/yes"},
	} {
		inLab(t, func(l lab) {
			n := testkit.Must(l.tryNode("driver", ros2.NodeConfig{Namespace: "arm", Args: strings.Fields("-v --ros-args " + c.args)}))
			w := testkit.Must(ros2.NewWriter[text](n, c.name, ros2.QoS{}))
			if got := n.FullName() + " " + strings.TrimPrefix(w.Topic(), "rt"); got != c.want {
				l.Errorf("%s with %q: got %s, want %s", c.name, c.args, got, c.want)
			}
		})
	}
}

func TestBadArgumentsAreNamed(t *testing.T) {
	for args, want := range map[string]string{
		"--verbose":                  `no flag "--verbose"`,
		"-r":                         "-r needs a value",
		"-r scan":                    `-r "scan": want [node:]from:=to`,
		"-r __ns:=arm":               `"arm" is not a namespace`,
		"-r __node:=a/b":             `"a/b" is not a node's name`,
		"-r a:=9b":                   `"/9b" is not a topic's name`,
		"-p speed":                   "want [node:]name:=value",
		"-p use_sim_time:=3":         "from -p use_sim_time:=3: the value is an integer, not a bool",
		"--log-level loud":           "want debug, info",
		"--params-file missing.yaml": "missing.yaml",
	} {
		inLab(t, func(l lab) {
			if _, err := l.tryNode("n", ros2.NodeConfig{Args: strings.Fields("--ros-args " + args)}); !strings.Contains(fmt.Sprint(err), want) {
				l.Errorf("%s: got %v, want %s", args, err, want)
			}
		})
	}
}

func TestNonROSArgs(t *testing.T) {
	same(t, ros2.NonROSArgs(strings.Fields("-v --ros-args -r a:=b -- file -- x --ros-args -p a:=1")), []string{"-v", "file", "--", "x"})
}

func summary(all []ros2.Interface, leftOut string) (lines []string) {
	for _, i := range all {
		for role, endpoints := range [][]ros2.Endpoint{i.Providers, i.Users} {
			for _, e := range endpoints {
				if !strings.Contains(e.Type, leftOut) {
					lines = append(lines, fmt.Sprint(i.Name, " ", e.Type, []string{" from ", " to "}[role], e.Node))
				}
			}
		}
	}
	return lines
}

func TestGraphListsWhatNodesHave(t *testing.T) {
	inLab(t, func(l lab) {
		graph := testkit.Must(ros2.NewGraph(l.participant()))
		time.AfterFunc(time.Second, func() {
			a, b := l.node("a", "-r", "__ns:=/x"), l.node("b")
			testkit.Must(ros2.NewWriter[text](a, "/chatter", ros2.QoS{}))
			testkit.Must(ros2.NewReader[text](b, "chatter", ros2.QoS{}))
			testkit.Must(ros2.NewServer(a, examples.AddTwoInts, "add", add))
			testkit.Must(ros2.NewClient(b.Participant(), examples.AddTwoInts, "x/add"))
			testkit.Must(ros2.NewActionServer(a, examples.Fibonacci, "~/count", ros2.ActionConfig[order]{}, count))
			testkit.Must(ros2.NewActionClient(b, examples.Fibonacci, "/x/a/count"))
		})
		testkit.Must(graph.WaitNode(l.ctx, "/x/a"))
		testkit.Must(graph.WaitTopic(l.ctx, "chatter"))
		testkit.Must(graph.WaitService(l.ctx, "/x/add"))
		testkit.Must(graph.WaitAction(l.ctx, "/x/a/count"))
		time.Sleep(time.Second)
		s := graph.Snapshot()
		same(l, summary(s.Topics, "rcl_"), []string{"/chatter std_msgs/msg/String from /x/a", "/chatter std_msgs/msg/String to /b"})
		same(l, summary(s.Services, "_interfaces/srv/Get")[:1], []string{"/b/describe_parameters rcl_interfaces/srv/DescribeParameters from /b"})
		same(l, summary(s.Services[len(s.Services)-1:], "rcl_"), []string{"/x/add example_interfaces/srv/AddTwoInts from /x/a", "/x/add example_interfaces/srv/AddTwoInts to "})
		same(l, summary(s.Actions, "rcl_"), []string{"/x/a/count example_interfaces/action/Fibonacci from /x/a", "/x/a/count example_interfaces/action/Fibonacci to /b"})
		same(l, len(s.Services), 2*7+1)

		if _, err := graph.WaitNode(testkit.Within(l, time.Second), "c"); !strings.Contains(fmt.Sprint(err), "waiting for the node /c") {
			l.Errorf("got %v", err)
		}
		time.AfterFunc(time.Second, func() { _ = graph.Close() })
		if _, err := graph.WaitNode(l.ctx, "c"); !errors.Is(err, dds.ErrClosed) {
			l.Errorf("got %v", err)
		}
	})
}

func TestNodesComeAndGo(t *testing.T) {
	inLab(t, func(l lab) {
		graph, shared, host := l.node("watcher").Graph(), l.participant(), l.network.Host()
		await := func(want string) {
			l.Helper()
			testkit.Must(graph.Wait(l.ctx, func(s ros2.Snapshot) bool {
				var names string
				for _, n := range s.Nodes {
					names += n.Name
				}
				return names == want+"/watcher"
			}))
		}
		a, b := testkit.Must(l.tryNode("a", ros2.NodeConfig{Participant: shared})), testkit.Must(l.tryNode("b", ros2.NodeConfig{Participant: shared}))
		testkit.Must(l.tryNode("c", ros2.NodeConfig{DDS: dds.Config{Network: host}}))
		await("/a/b/c")
		testkit.Check(l, a.Close())
		await("/b/c")
		testkit.Check(l, b.Close())
		await("/c")
		host.Pause()
		await("")
		host.Resume()
		await("/c")
		for _, w := range shared.Publications() {
			if w.Local {
				l.Errorf("%s is left open", w.Topic)
			}
		}
		if _, err := ros2.NewWriter[text](a, "late", ros2.QoS{}); !errors.Is(err, dds.ErrClosed) {
			l.Errorf("got %v", err)
		}
	})
}

// Humble's reader announces no type hash. It comes when samples in the shorter form have been written.
func TestEachReaderGetsItsOwnSizeOfGid(t *testing.T) {
	inLab(t, func(l lab) {
		n := l.node("n")
		guid := n.Participant().GUID().Bytes()
		for _, c := range []struct{ userData, padding string }{{"typehash=RIHS01_91a0;", ""}, {"", "\x00\x00\x00\x00\x00\x00\x00\x00"}, {"typehash=RIHS01_91a0;", ""}} {
			policies := qos.Reader{Reliability: qos.Reliable, Durability: qos.TransientLocal, UserData: []byte(c.userData)}
			r := testkit.Must(dds.NewRawReader(l.participant(), "ros_discovery_info", dds.RawType{Name: "rmw_dds_common::msg::dds_::ParticipantEntitiesInfo_"}, policies))
			want := string(guid[:]) + c.padding + "\x01\x00\x00\x00\x02\x00\x00\x00/\x00\x00\x00\x02\x00\x00\x00n\x00"
			defer func() {
				time.Sleep(time.Second)
				samples := r.Read()
				for _, s := range samples {
					if !strings.HasPrefix(string(s.Value.Payload[4:]), want) {
						l.Errorf("a reader with %q got %q", c.userData, s.Value.Payload)
					}
				}
				if len(samples) < 2 {
					l.Errorf("a reader with %q got %d samples", c.userData, len(samples))
				}
			}()
			time.Sleep(time.Second)
			testkit.Must(ros2.NewWriter[text](n, "chatter", ros2.QoS{}))
		}
	})
}
