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

	"github.com/zdds-go/zdds/examples/ros2/msgs"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ros2"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := talk(ctx); err != nil && ctx.Err() == nil {
		log.Fatal(err)
	}
}

func talk(ctx context.Context) error {
	p, err := ros2.NewParticipant(dds.Config{})
	if err != nil {
		return err
	}
	defer p.Close()

	w, err := ros2.NewWriter[msgs.StdMsgsString](p, "/chatter", ros2.QoS{})
	if err != nil {
		return err
	}
	for n, tick := 1, time.Tick(time.Second); ; n++ {
		message := msgs.StdMsgsString{Data: fmt.Sprint("Hello from Go: ", n)}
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
