package ros2_test

import (
	"context"
	"fmt"
	"log"

	"github.com/zdds-go/zdds/examples/ros2/msgs"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	"github.com/zdds-go/zdds/runtime/ros2"
)

// A latched message reaches a subscription that comes later. On a real network, leave out Network.
func Example() {
	p, err := ros2.NewParticipant(dds.Config{Network: ddstest.NewNetwork(ddstest.Config{}).Host()})
	if err != nil {
		log.Fatal(err)
	}
	defer p.Close()

	w, err := ros2.NewWriter[msgs.StdMsgsString](p, "/robot_description", ros2.Latched())
	if err != nil {
		log.Fatal(err)
	}
	if err := w.Write(context.Background(), &msgs.StdMsgsString{Data: "<robot/>"}); err != nil {
		log.Fatal(err)
	}

	r, err := ros2.NewReader[msgs.StdMsgsString](p, "/robot_description", ros2.Latched())
	if err != nil {
		log.Fatal(err)
	}
	var message msgs.StdMsgsString
	if _, err := r.Take(context.Background(), &message); err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Topic(), message.Data)
	// Output: rt/robot_description <robot/>
}
