// Command rosclient times calls of /add_two_ints, as rcl_add.c does.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"slices"
	"time"

	"github.com/zdds-go/zdds/runtime/ros2"
	examples "github.com/zdds-go/zdds/runtime/ros2/msgs/example_interfaces"
)

func main() {
	length, err := time.ParseDuration(os.Args[1] + "ms")
	check(err)
	node, err := ros2.NewNode("timer", ros2.NodeConfig{})
	check(err)
	client, err := ros2.NewClient(node, examples.AddTwoInts, "add_two_ints")
	check(err)
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute+length)
	defer cancel()
	check(client.WaitServer(ctx))
	time.Sleep(time.Second) // discovery goes on for a while
	trips := make([]time.Duration, 0, 1<<20)
	for start := time.Now(); len(trips) < cap(trips); {
		began := time.Since(start)
		if began > length {
			break
		}
		response, err := client.Call(ctx, &examples.SrvAddTwoIntsRequest{A: int64(began), B: 1})
		check(err)
		if response.Sum != int64(began)+1 {
			check(fmt.Errorf("a wrong sum, %d", response.Sum))
		}
		trips = append(trips, time.Since(start)-began)
	}
	slices.Sort(trips)
	fmt.Printf("mark p50=%d\n", trips[len(trips)/2])
	check(node.Close())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
