// Command rosclient times calls of /add_two_ints, as rcl_add.c does. Its argument is for how many milliseconds.
// With -server it also prints the median of the server's share.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"slices"
	"time"

	"github.com/zdds-go/zdds/runtime/ros2"
	examples "github.com/zdds-go/zdds/runtime/ros2/msgs/example_interfaces"
)

func main() {
	captured := flag.Bool("server", false, "also time the server's share, on the wire")
	flag.Parse()
	length, err := time.ParseDuration(flag.Arg(0) + "ms")
	check(err)
	node, err := ros2.NewNode("timer", ros2.NodeConfig{})
	check(err)
	client, err := ros2.NewClient(node, examples.AddTwoInts, "add_two_ints")
	check(err)
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute+length)
	defer cancel()
	check(client.WaitServer(ctx))
	time.Sleep(time.Second) // discovery goes on for a while
	var wire *capture
	if *captured {
		wire = newCapture()
	}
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
		if wire != nil {
			wire.note(int64(began))
		}
	}
	line := fmt.Sprintf("mark p50=%d", median(trips))
	if wire != nil {
		line += fmt.Sprintf(" server=%d", median(wire.shares))
	}
	fmt.Println(line)
	check(node.Close())
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)/2]
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
