// Command gateway sends a Nav2 robot to a place on its map, and follows it there. An interrupt stops the robot.
package main

//go:generate go tool zddsgen -split -use github.com/zdds-go/zdds/runtime/ros2/msgs/... nav2_msgs

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"time"

	"github.com/zdds-go/zdds/examples/ros2/gateway/nav2_msgs"
	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/geometry_msgs"
	"github.com/zdds-go/zdds/runtime/ros2/tf2"
)

func main() {
	var target geometry_msgs.Point
	flag.Float64Var(&target.X, "x", 0, "where to go on the map, in metres")
	flag.Float64Var(&target.Y, "y", 0, "where to go on the map, in metres")
	_ = flag.CommandLine.Parse(ros2.NonROSArgs(os.Args[1:])) // it exits at an error

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := navigate(ctx, ros2.NodeConfig{}, target, os.Stdout)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func navigate(ctx context.Context, config ros2.NodeConfig, target geometry_msgs.Point, out io.Writer) error {
	node, err := ros2.NewNode("gateway", config)
	if err != nil {
		return err
	}
	defer node.Close() // this sees a cancellation through
	transforms, err := tf2.NewListener(node, tf2.ListenerConfig{})
	if err != nil {
		return err
	}
	navigator, err := ros2.NewActionClient(node, nav2_msgs.NavigateToPose, "navigate_to_pose")
	if err != nil {
		return err
	}

	var request nav2_msgs.ActionNavigateToPoseGoal
	request.Pose.Header.FrameId = "map"
	request.Pose.Pose = geometry_msgs.Pose{Position: target, Orientation: geometry_msgs.Quaternion{W: 1}}
	goal, err := navigator.Send(ctx, &request) // the goal is canceled if ctx ends
	if err != nil {
		return err
	}
	for progress := range goal.Feedback(ctx) {
		robot, err := transforms.Lookup(ctx, "map", "base_link", time.Time{})
		if err != nil {
			return err
		}
		at := robot.Transform.Translation
		fmt.Fprintf(out, "at %.2f, %.2f with %.2f m to go\n", at.X, at.Y, progress.DistanceRemaining)
	}
	_, err = goal.Result(ctx)
	return err
}
