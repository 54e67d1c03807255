package main

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/examples/ros2/gateway/nav2_msgs"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/builtin_interfaces"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/geometry_msgs"
	"github.com/zdds-go/zdds/runtime/ros2/tf2"
)

type (
	goal     = nav2_msgs.ActionNavigateToPoseGoal
	result   = nav2_msgs.ActionNavigateToPoseResult
	feedback = nav2_msgs.ActionNavigateToPoseFeedback
)

func TestGatewayFollowsTheRobot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		network := ddstest.NewNetwork(ddstest.Config{})
		robot, err := ros2.NewNode("robot", ros2.NodeConfig{DDS: dds.Config{Network: network.Host()}})
		if err != nil {
			t.Fatal(err)
		}
		defer robot.Close()
		frames, err := tf2.NewBroadcaster(robot)
		if err != nil {
			t.Fatal(err)
		}
		drive := func(ctx context.Context, g *goal, report func(*feedback) error) (*result, error) {
			for x := 1.0; x <= g.Pose.Pose.Position.X; x++ {
				at := geometry_msgs.NewTransformStamped()
				at.Header.FrameId, at.Header.Stamp, at.ChildFrameId = "map", builtin_interfaces.FromTime(time.Now()), "base_link"
				at.Transform.Translation.X = x
				time.Sleep(time.Second)
				if err := frames.Send(ctx, at); err != nil {
					return nil, err
				}
				time.Sleep(time.Second)
				if err := report(&feedback{DistanceRemaining: float32(g.Pose.Pose.Position.X - x)}); err != nil {
					return nil, err
				}
			}
			return nil, nil
		}
		if _, err := ros2.NewActionServer(robot, nav2_msgs.NavigateToPose, "navigate_to_pose", ros2.ActionConfig[goal]{}, drive); err != nil {
			t.Fatal(err)
		}

		var out strings.Builder
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		err = navigate(ctx, ros2.NodeConfig{DDS: dds.Config{Network: network.Host()}}, geometry_msgs.Point{X: 2}, &out)
		if want := "at 1.00, 0.00 with 1.00 m to go\nat 2.00, 0.00 with 0.00 m to go\n"; err != nil || out.String() != want {
			t.Errorf("got %q, %v; want %q", out.String(), err, want)
		}
	})
}
