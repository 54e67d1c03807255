// Listener prints the messages of the ROS 2 topic /chatter, until it is interrupted.
// The talker beside it publishes some, as does `ros2 run demo_nodes_cpp talker`.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"

	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/std_msgs"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := listen(ctx); err != nil && ctx.Err() == nil {
		log.Fatal(err)
	}
}

func listen(ctx context.Context) error {
	node, err := ros2.NewNode("listener", ros2.NodeConfig{})
	if err != nil {
		return err
	}
	defer node.Close()

	r, err := ros2.NewReader[std_msgs.String](node, "/chatter", ros2.QoS{})
	if err != nil {
		return err
	}
	for sample, err := range r.Samples(ctx) {
		if err != nil {
			return err
		}
		fmt.Printf("heard: %q\n", sample.Value.Data)
	}
	return nil
}
