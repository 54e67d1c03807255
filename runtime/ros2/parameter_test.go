package ros2_test

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/ros2"
	rcl "github.com/zdds-go/zdds/runtime/ros2/msgs/rcl_interfaces"
)

func TestAnotherNodeGetsAndSetsParameters(t *testing.T) {
	inLab(t, func(l lab) {
		n := l.node("driver")
		speed := testkit.Must(ros2.Declare(n, "speed", 0.5, ros2.Description("m/s"), ros2.Range(0, 2, 0.1)))
		retries := testkit.Must(ros2.Declare(n, "retries", 3, ros2.Range(1, 10, 2)))
		testkit.Must(ros2.Declare(n, "port", "a", ros2.ReadOnly()))
		testkit.Must(ros2.Declare(n, "gains", []float64{1}, ros2.Check(func(v []float64) error {
			if len(v) == 0 {
				return errors.New("one gain at least")
			}
			return nil
		})))
		events := testkit.Must(ros2.NewReader[rcl.ParameterEvent](l.participant(), "/parameter_events", ros2.ParameterEvents()))
		c := testkit.Must(ros2.NewParameterClient(l.participant(), "/driver"))
		defer c.Close()
		same(l, testkit.Must(c.List(l.ctx)), []string{"gains", "port", "retries", "speed", "use_sim_time"})
		same(l, testkit.Must(ros2.GetParameter[[]float64](l.ctx, c, "gains")), []float64{1})
		same(l, testkit.Must(c.Describe(l.ctx, "speed")), rcl.ParameterDescriptor{
			Name: "speed", Type: 3, Description: "m/s", FloatingPointRange: []rcl.FloatingPointRange{{ToValue: 2, Step: 0.1}},
		})
		_, getErr := c.Get(l.ctx, "none")
		_, describeErr := c.Describe(l.ctx, "none")
		if !errors.Is(getErr, ros2.ErrNotSet) || !errors.Is(describeErr, ros2.ErrNotSet) {
			l.Errorf("got %v and %v", getErr, describeErr)
		}

		for want, err := range map[string]error{
			"not from 0 to 2 in steps of 0.1": ros2.SetParameter(l.ctx, c, "speed", 0.55),
			"not from 0 to 2":                 ros2.SetParameter(l.ctx, c, "speed", math.NaN()),
			"not from 1 to 10":                ros2.SetParameter(l.ctx, c, "retries", 4),
			"an integer, not a double":        ros2.SetParameter(l.ctx, c, "speed", 1),
			"read-only":                       ros2.SetParameter(l.ctx, c, "port", "b"),
			"one gain at least":               ros2.SetParameter(l.ctx, c, "gains", []float64{}),
			"not declared":                    c.Set(l.ctx, rcl.Parameter{Name: "speed", Value: ros2.ParameterValue(1.0)}, rcl.Parameter{Name: "none"}),
		} {
			if !errors.Is(err, ros2.ErrRejected) || !strings.Contains(err.Error(), want) {
				l.Errorf("got %v, want %s", err, want)
			}
		}
		time.AfterFunc(time.Second, func() { _ = ros2.SetParameter(l.ctx, c, "speed", 0.7) })
		var seen []float64
		for v := range speed.Watch(testkit.Within(l, 2*time.Second)) {
			seen = append(seen, v)
		}
		same(l, seen, []float64{0.5, 0.7})
		testkit.Check(l, retries.Set(10))
		same(l, retries.Get(), 10)
		time.Sleep(time.Second)
		var changes []string
		for _, s := range events.Read() {
			for _, p := range s.Value.ChangedParameters {
				changes = append(changes, s.Value.Node+" "+p.Name)
			}
		}
		same(l, changes, []string{"/driver speed", "/driver retries"})
	})
}

func TestParametersAreListedByPrefixAndDepth(t *testing.T) {
	inLab(t, func(l lab) {
		n := l.node("n")
		for _, name := range []string{"a", "a.b", "a.b.c", "ab.c"} {
			testkit.Must(ros2.Declare(n, name, true))
		}
		c := testkit.Must(ros2.NewClient(n, rcl.ListParameters, "~/list_parameters"))
		for want, request := range map[string]rcl.SrvListParametersRequest{
			"{[a use_sim_time] []}":   {Depth: 1},
			"{[a a.b] [a]}":           {Prefixes: []string{"a"}, Depth: 1},
			"{[a a.b a.b.c] [a a.b]}": {Prefixes: []string{"a"}},
		} {
			same(l, fmt.Sprint(testkit.Must(c.Call(l.ctx, &request)).Result), want)
		}
	})
}

func parameterFile(t *testing.T, text string) string {
	name := filepath.Join(t.TempDir(), "parameters.yaml")
	testkit.Check(t, os.WriteFile(name, []byte(text), 0o600))
	return name
}

func TestCommandLineAndFilesOverrideDefaults(t *testing.T) {
	text := `
/**:
  ros__parameters: &common
    speed: 1
    frame: base
/*/left:
  ros__parameters:
    pid: {gains: [1, 2.5], terms: []}
    key: [0, 255]
arm:
  left:
    ros__parameters:
      frame: tool
      <<: *common
  right:
    ros__parameters:
      frame: wrong
left:
  ros__parameters:
    frame: wrong
`
	for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
		inLab(t, func(l lab) {
			n := l.node("left", "-r", "__ns:=/arm", "-p", "speed:=9", "--params-file", parameterFile(l.T, saved), "-p", "url:=http://a:80", "-p", "other:url:=wrong")
			same(l, fmt.Sprint(
				testkit.Must(ros2.Declare(n, "speed", 0.5)).Get(), " ", testkit.Must(ros2.Declare(n, "frame", "")).Get(), " ",
				testkit.Must(ros2.Declare(n, "url", "", ros2.ReadOnly())).Get(), testkit.Must(ros2.Declare(n, "pid.gains", []float64{})).Get(),
				testkit.Must(ros2.Declare(n, "pid.terms", []string{"p"})).Get(), fmt.Sprintf(" %x", testkit.Must(ros2.Declare(n, "key", []byte{})).Get()),
			), "1 tool http://a:80[1 2.5] [] 00ff")
		})
	}
}

func TestBadParameterFileIsExplained(t *testing.T) {
	for text, want := range map[string]string{
		"n:\n  ros_parameters:\n    a: 1":          "line 3: a value must be under a node's name and ros__parameters",
		"ros__parameters:\n  a: 1":                 "must be under a node's name",
		"n:\n  ros__parameters:\n    a: [1, x]":    "line 3: a: an array must hold only",
		"n:\n  ros__parameters:\n    a:\n    b: 1": "a: there is no value",
		"n:\n  ros__parameters: &a\n    a: *a":     "levels",
		"n: [":                                     "yaml",
	} {
		inLab(t, func(l lab) {
			_, err := l.tryNode("n", ros2.NodeConfig{Args: []string{"--ros-args", "--params-file", parameterFile(l.T, text)}})
			if !strings.Contains(fmt.Sprint(err), want) {
				l.Errorf("%q: got %v, want %s", text, err, want)
			}
		})
	}
}

func TestValuesAreReadAsRclReadsThem(t *testing.T) {
	for text, want := range map[string]rcl.ParameterValue{
		"on": ros2.ParameterValue(true), "No": ros2.ParameterValue(false), `"on"`: ros2.ParameterValue("on"), "!!str 3": ros2.ParameterValue("3"),
		"010": ros2.ParameterValue(8), "-0x10": ros2.ParameterValue(-16), "1e3": ros2.ParameterValue(1000.0), "1_000": ros2.ParameterValue("1_000"),
		"-.inf": ros2.ParameterValue(math.Inf(-1)), "1.2.3": ros2.ParameterValue("1.2.3"), "[a, 'b']": ros2.ParameterValue([]string{"a", "b"}),
		"[yes, no]": ros2.ParameterValue([]bool{true, false}), "[1, 2]": ros2.ParameterValue([]int64{1, 2}),
	} {
		same(t, testkit.Must(ros2.ParseParameterValue(text)), want)
	}
}

func TestOverrideForOneNodeFindsItInItsNamespace(t *testing.T) {
	inLab(t, func(l lab) {
		n := l.node("driver", "-r", "__ns:=/arm", "-p", "driver:a:=1", "-p", "/arm/driver:b:=2", "-p", "/driver:c:=3", "-p", "river:c:=4")
		for name, want := range map[string]int{"a": 1, "b": 2, "c": 0} {
			same(l, testkit.Must(ros2.Declare(n, name, 0)).Get(), want)
		}
		for _, bad := range []string{":a:=1", "my-node:a:=1"} {
			if _, err := l.tryNode("n", ros2.NodeConfig{Args: []string{"--ros-args", "-p", bad}}); !strings.Contains(fmt.Sprint(err), "not a node's name") {
				l.Errorf("%s: %v", bad, err)
			}
		}
	})
}

func TestFileMergesAListOfMappings(t *testing.T) {
	inLab(t, func(l lab) {
		n := l.node("n", "--params-file", parameterFile(l.T, `
x: {ros__parameters: &x {a: 1, b: 1}}
y: {ros__parameters: &y {b: 2, c: 2}}
n: {ros__parameters: {a: 3, <<: [*x, *y]}}`))
		for name, want := range map[string]int{"a": 3, "b": 1, "c": 2} {
			same(l, testkit.Must(ros2.Declare(n, name, 0)).Get(), want)
		}
	})
}

func TestChangeThatFailsLeavesTheParameterAsItWas(t *testing.T) {
	inLab(t, func(l lab) {
		n := l.node("n")
		frame, joints := testkit.Must(ros2.Declare(n, "frame", "base")), testkit.Must(ros2.Declare(n, "joints", []string{"hip"}))
		for _, bad := range []string{"a\x00", "caf\xe9"} {
			_, nameErr := ros2.Declare(n, bad, 1)
			_, defaultErr := ros2.Declare(n, "other", bad)
			_, descriptionErr := ros2.Declare(n, "other", 1, ros2.Description(bad))
			for i, err := range []error{nameErr, defaultErr, descriptionErr, frame.Set(bad), joints.Set([]string{"knee", bad})} {
				if !strings.Contains(fmt.Sprint(err), "UTF-8") {
					l.Errorf("%q, case %d: %v", bad, i, err)
				}
			}
		}
		same(l, testkit.Must(testkit.Must(ros2.NewParameterClient(n, "/n")).List(l.ctx)), []string{"frame", "joints", "use_sim_time"})
		testkit.Check(l, n.Close())
		same(l, errors.Is(frame.Set("late"), dds.ErrClosed), true)
		same(l, fmt.Sprint(frame.Get(), joints.Get()), "base[hip]")
	})
}
