package tf2_test

import (
	"errors"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	"github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/builtin_interfaces"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/geometry_msgs"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/rosgraph_msgs"
	"github.com/zdds-go/zdds/runtime/ros2/tf2"
)

func TestALateListenerThroughARestartOfTheSimulation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		network, ctx := ddstest.NewNetwork(ddstest.Config{}), testkit.Within(t, time.Minute)
		join := func(name string) *ros2.Node {
			n := testkit.Must(ros2.NewNode(name, ros2.NodeConfig{
				Args: []string{"--ros-args", "-p", "use_sim_time:=true"},
				DDS:  dds.Config{Network: network.Host(), Logger: slog.New(slog.DiscardHandler)},
			}))
			t.Cleanup(func() { check(t, n.Close()) })
			return n
		}
		robot := join("robot")
		static, moving := testkit.Must(tf2.NewStaticBroadcaster(robot)), testkit.Must(tf2.NewBroadcaster(robot))
		clock := testkit.Must(ros2.NewWriter[rosgraph_msgs.Clock](robot, "/clock", ros2.QoS{}))
		check(t,
			static.Send(ctx, *planar("base", "mast", 0, 9, 9, 0), *planar("mast", "laser", 0, 0, 1, 0)),
			static.Send(ctx, *planar("base", "mast", 0, 1, 0, 0)),
		)
		if static.Send(ctx, *planar("base", "camera\x00", 0, 0, 0, 0)) == nil {
			t.Error("a name with a NUL was sent")
		}
		check(t, static.Send(ctx, *planar("base", "camera", 0, 0, 0, 0))) // the refused one must not have been kept
		if moving.Send(ctx, geometry_msgs.TransformStamped{}) == nil {
			t.Error("an empty transform was sent")
		}

		listener := testkit.Must(tf2.NewListener(join("watcher"), tf2.ListenerConfig{}))
		for _, seconds := range []float64{500, 2} {
			time.Sleep(time.Second)
			check(t, clock.Write(ctx, &rosgraph_msgs.Clock{Clock: builtin_interfaces.FromTime(at(seconds))}))
			time.Sleep(time.Second)
			check(t, moving.Send(ctx, *planar("map", "base", seconds, seconds, 0, 0)))
			time.Sleep(time.Second)
			wantLookup(t, &listener.Buffer, time.Time{}, planar("map", "laser", seconds, seconds+1, 1, 0))
		}
		check(t, listener.Close(), moving.Send(ctx, *planar("map", "base", 3, 0, 0, 0)))
		if _, err := listener.Lookup(ctx, "map", "base", at(3)); !errors.Is(err, tf2.ErrExtrapolation) {
			t.Errorf("after Close: %v", err)
		}
	})
}
