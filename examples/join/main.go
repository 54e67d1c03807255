// Join reads a topic of a running system without slowing its writers. See docs/joining.md.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
)

//go:generate go tool zddsgen shape.idl

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := run(ctx, dds.Config{Name: "square-viewer"}, os.Stdout); err != nil && ctx.Err() == nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, config dds.Config, out io.Writer) error {
	p, err := dds.NewParticipant(config)
	if err != nil {
		return err
	}
	defer p.Close()

	// This reader is best effort, so no writer ever waits for it.
	r, err := NewShapeTypeReader(p, "Square", qos.SensorDataReader())
	if err != nil {
		return err
	}
	matching, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	if err := r.WaitMatched(matching, 1); err != nil {
		fmt.Fprint(out, p.Diagnose())
		return err
	}

	for s, err := range r.Samples(ctx) {
		if err != nil {
			return err
		}
		if s.Info.Valid {
			fmt.Fprintln(out, s.Value.Color, "is at", s.Value.X, s.Value.Y)
		}
	}
	return nil
}
