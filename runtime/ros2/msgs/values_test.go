package msgs_test

import (
	"errors"
	"math"
	"testing"
	"time"

	"github.com/zdds-go/zdds/idl"
	"github.com/zdds-go/zdds/runtime/ros2/msgs"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/builtin_interfaces"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/example_interfaces"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/sensor_msgs"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/std_msgs"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/std_srvs"
	"github.com/zdds-go/zdds/runtime/ros2/rosidl"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

func TestTimes(t *testing.T) {
	for when, want := range map[time.Time]builtin_interfaces.Time{
		{}:                         {},
		time.Unix(1700000000, 250): {Sec: 1700000000, Nanosec: 250},
		time.Unix(0, -1):           {Sec: -1, Nanosec: 999999999},
		time.Unix(1<<31, 0):        {Sec: math.MaxInt32, Nanosec: 999999999},
		time.Unix(-1<<40, 5):       {Sec: math.MinInt32},
	} {
		if got := builtin_interfaces.FromTime(when); got != want {
			t.Errorf("%v gives %v, want %v", when, got, want)
		}
		if back := builtin_interfaces.FromTime(want.AsTime()); back != want {
			t.Errorf("%v comes back as %v", want, back)
		}
	}
	for d, want := range map[time.Duration]builtin_interfaces.Duration{
		1500 * time.Millisecond: {Sec: 1, Nanosec: 5e8},
		-250 * time.Millisecond: {Sec: -1, Nanosec: 75e7},
	} {
		if got := builtin_interfaces.FromDuration(d); got != want || got.AsDuration() != d {
			t.Errorf("%v gives %v, which is %v", d, got, got.AsDuration())
		}
	}
}

func TestRangeReadsHumbleAndJazzy(t *testing.T) {
	typ, err := dynamic.NewType(load(t, []string{"sensor_msgs"}, idl.Options{FS: msgs.Definitions}).Lookup("sensor_msgs::msg::Range").Type)
	if err != nil {
		t.Fatal(err)
	}
	sent := sensor_msgs.Range{Header: std_msgs.Header{FrameId: "sonar"}, MaxRange: 4, Range: 1.5, Variance: 0.25}
	jazzy, err := cdr.Marshal(&sent, cdr.XCDR1)
	if err != nil {
		t.Fatal(err)
	}
	for missing := range len(jazzy) + 1 {
		got, value := sensor_msgs.Range{Variance: 9}, typ.New()
		payload := jazzy[:len(jazzy)-missing]
		generatedErr, dynamicErr := cdr.Unmarshal(payload, &got), cdr.Unmarshal(payload, value)
		want := sent
		if missing == 4 { // as Humble sends it
			want.Variance = 0
		} else if missing > 0 {
			if !errors.Is(generatedErr, cdr.ErrMalformed) || !errors.Is(dynamicErr, cdr.ErrMalformed) {
				t.Errorf("without %d bytes: %v and %v", missing, generatedErr, dynamicErr)
			}
			continue
		}
		text, _ := want.MarshalJSON()
		if got != want || value.String() != string(text) {
			t.Errorf("without %d bytes: %v (%v) and %v (%v)", missing, got, generatedErr, value, dynamicErr)
		}
	}
}

// The hashes are those that Jazzy's own generator writes.
func TestHashesOfAServiceAndAnAction(t *testing.T) {
	for want, load := range map[string]func() (*xtypes.Struct, error){
		"RIHS01_eeff2cd6fa5ad9d27cdf4dec64818317839b62f212a91e6b5304b634b2062c5f": rosidl.ServiceType(std_srvs.Trigger).Model,
		"RIHS01_9508051da1ea4658de144b09bd0690ff3de52104683d847aed764d2915906f51": rosidl.ActionType(example_interfaces.Fibonacci).Model,
	} {
		model, err := load()
		if err != nil {
			t.Fatal(err)
		}
		if got := hash(t, model); got != want {
			t.Errorf("%s has the hash %s", model.Name, got)
		}
	}
}
