// Command drive publishes a velocity on /example/cmd_vel by the node's clock, and logs to /rosout.
package main

import (
	"context"
	"log"
	"log/slog"
	"os"
	"os/signal"
	"time"

	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/builtin_interfaces"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/geometry_msgs"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	node, err := ros2.NewNode("drive", ros2.NodeConfig{Namespace: "/example"})
	if err != nil {
		return err
	}
	defer node.Close()

	rosout, err := ros2.NewLogHandler(node)
	if err != nil {
		return err
	}
	logger := slog.New(slog.NewMultiHandler(rosout, slog.NewTextHandler(os.Stderr, nil)))

	w, err := ros2.NewWriter[geometry_msgs.TwistStamped](node, "cmd_vel", ros2.QoS{})
	if err != nil {
		return err
	}
	var command geometry_msgs.TwistStamped
	command.Twist.Linear.X = 0.1
	logger.Info("driving", "speed", command.Twist.Linear.X)
	for now := range node.Clock().Ticks(ctx, 100*time.Millisecond) {
		command.Header.Stamp = builtin_interfaces.FromTime(now)
		if err := w.Write(ctx, &command); err != nil {
			return err
		}
	}
	return nil
}
