package watch_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/watch"
)

func ExampleRaw() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	p, err := dds.NewParticipant(dds.Config{})
	if err != nil {
		log.Print(err)
		return
	}
	defer p.Close()

	watcher := watch.Raw(p, "greetings", func(sample *dds.Raw, info *dds.SampleInfo) error {
		fmt.Println(len(sample.Payload), "bytes from", info.Writer)
		return nil
	})
	err = watcher.Run(ctx)
	lost, dropped := watcher.Missed()
	fmt.Println(err, lost, dropped)
}
