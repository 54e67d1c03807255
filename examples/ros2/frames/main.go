// Command frames prints where on the map a point one metre ahead of the laser is.
package main

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/geometry_msgs"
	"github.com/zdds-go/zdds/runtime/ros2/tf2"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	node, err := ros2.NewNode("frames", ros2.NodeConfig{})
	if err != nil {
		return err
	}
	defer node.Close()
	transforms, err := tf2.NewListener(node, tf2.ListenerConfig{})
	if err != nil {
		return err
	}

	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	laser, err := transforms.Lookup(ctx, "map", "laser", time.Time{})
	if err != nil {
		return err
	}
	ahead := tf2.TransformPoint(laser.Transform, geometry_msgs.Point{X: 1})
	fmt.Printf("x=%.2f y=%.2f\n", ahead.X, ahead.Y)
	return nil
}
