// Listener prints the messages of the ROS 2 topic /chatter, until it is interrupted.
// The talker beside it publishes some, as does `ros2 run demo_nodes_cpp talker`.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"

	"github.com/zdds-go/zdds/examples/ros2/msgs"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ros2"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := listen(ctx); err != nil && ctx.Err() == nil {
		log.Fatal(err)
	}
}

func listen(ctx context.Context) error {
	p, err := ros2.NewParticipant(dds.Config{})
	if err != nil {
		return err
	}
	defer p.Close()

	r, err := ros2.NewReader[msgs.StdMsgsString](p, "/chatter", ros2.QoS{})
	if err != nil {
		return err
	}
	for sample, err := range r.Samples(ctx) {
		if err != nil {
			return err
		}
		fmt.Printf("heard: %q\n", sample.Value.Data) // a ROS topic has no key, and so gives no notices
	}
	return nil
}
