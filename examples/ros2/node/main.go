// Command node is the ROS 2 node /zdds_example. It serves /add_two_ints and /fibonacci,
// has the parameter max_speed, and runs until it is interrupted.
package main

import (
	"context"
	"errors"
	"log"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/zdds-go/zdds/runtime/ros2"
	examples "github.com/zdds-go/zdds/runtime/ros2/msgs/example_interfaces"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) (err error) {
	node, err := ros2.NewNode("zdds_example", ros2.NodeConfig{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, node.Close()) }()

	speed, err := ros2.Declare(node, "max_speed", 0.5, ros2.Description("The top speed, in m/s"))
	if err != nil {
		return err
	}
	_, err = ros2.NewServer(node, examples.AddTwoInts, "add_two_ints", add)
	if err != nil {
		return err
	}
	config := ros2.ActionConfig[examples.ActionFibonacciGoal]{Accept: fitsInt32}
	_, err = ros2.NewActionServer(node, examples.Fibonacci, "fibonacci", config, fibonacci)
	if err != nil {
		return err
	}
	for value := range speed.Watch(ctx) {
		log.Println("max_speed is", value)
	}
	return nil
}

func add(_ context.Context, request *examples.SrvAddTwoIntsRequest) (*examples.SrvAddTwoIntsResponse, error) {
	return &examples.SrvAddTwoIntsResponse{Sum: request.A + request.B}, nil
}

func fitsInt32(goal *examples.ActionFibonacciGoal) bool { return goal.Order >= 0 && goal.Order <= 46 }

// fibonacci gives the numbers from F(0) to F(order), ten a second.
func fibonacci(ctx context.Context, goal *examples.ActionFibonacciGoal, feedback func(*examples.ActionFibonacciFeedback) error) (*examples.ActionFibonacciResult, error) {
	result := &examples.ActionFibonacciResult{Sequence: []int32{0, 1}[:min(goal.Order+1, 2)]}
	for n := 2; n <= int(goal.Order); n++ {
		select {
		case <-time.After(100 * time.Millisecond):
		case <-ctx.Done():
			return result, ctx.Err()
		}
		result.Sequence = append(result.Sequence, result.Sequence[n-1]+result.Sequence[n-2])
		if err := feedback(&examples.ActionFibonacciFeedback{Sequence: result.Sequence}); err != nil {
			return result, err
		}
	}
	return result, nil
}
