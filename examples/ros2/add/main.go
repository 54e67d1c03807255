// Command add calls the service /add_two_ints.
package main

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/zdds-go/zdds/runtime/ros2"
	examples "github.com/zdds-go/zdds/runtime/ros2/msgs/example_interfaces"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	node, err := ros2.NewNode("add", ros2.NodeConfig{})
	if err != nil {
		return err
	}
	defer node.Close()
	client, err := ros2.NewClient(node, examples.AddTwoInts, "add_two_ints")
	if err != nil {
		return err
	}

	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	response, err := client.Call(ctx, &examples.SrvAddTwoIntsRequest{A: 2, B: 3})
	if err != nil {
		return err
	}
	fmt.Println(response.Sum)
	return nil
}
