// Talker publishes on the ROS 2 topic /chatter once a second, until it is interrupted.
// The listener beside it prints the messages, as does `ros2 topic echo /chatter`.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"
	"time"

	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/runtime/ros2/msgs/std_msgs"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := talk(ctx); err != nil && ctx.Err() == nil {
		log.Fatal(err)
	}
}

func talk(ctx context.Context) error {
	node, err := ros2.NewNode("talker", ros2.NodeConfig{})
	if err != nil {
		return err
	}
	defer node.Close()

	w, err := ros2.NewWriter[std_msgs.String](node, "/chatter", ros2.QoS{})
	if err != nil {
		return err
	}
	for n, tick := 1, time.Tick(time.Second); ; n++ {
		message := std_msgs.String{Data: fmt.Sprint("Hello from Go: ", n)}
		if err := w.Write(ctx, &message); err != nil {
			return err
		}
		fmt.Println("said:", message.Data)
		select {
		case <-tick:
		case <-ctx.Done():
			return nil
		}
	}
}
