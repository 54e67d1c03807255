package ddstest_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/zdds-go/zdds/examples/hello"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	"github.com/zdds-go/zdds/runtime/qos"
)

// A sample that is written during a partition arrives once it heals.
func Example() {
	network := ddstest.NewNetwork(ddstest.Config{Link: ddstest.Link{Delay: time.Millisecond}})
	robot, base := network.Host(), network.Host()
	sender := must(dds.NewParticipant(dds.Config{Network: robot}))
	defer sender.Close()
	receiver := must(dds.NewParticipant(dds.Config{Network: base}))
	defer receiver.Close()

	ctx := context.Background()
	w := must(hello.NewGreetingWriter(sender, "Greetings", qos.Writer{}))
	r := must(hello.NewGreetingReader(receiver, "Greetings", qos.Reader{}))
	if err := w.WaitMatched(ctx, 1); err != nil {
		log.Fatal(err)
	}

	network.Partition(robot, base)
	if err := w.Write(ctx, &hello.Greeting{Text: "still there?"}); err != nil {
		log.Fatal(err)
	}
	network.Heal()

	var got hello.Greeting
	info := must(r.Take(ctx, &got))
	if info.Valid {
		fmt.Println(got.Text)
	}
	// Output: still there?
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}
