package main

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	"github.com/zdds-go/zdds/runtime/qos"
)

func TestViewerPrintsSquaresOrWhyThereAreNone(t *testing.T) {
	for want, offered := range map[string]qos.Writer{
		"RED is at 1 2\n": {},
		"Ownership":       {Ownership: qos.Exclusive},
	} {
		synctest.Test(t, func(t *testing.T) {
			network, quiet := ddstest.NewNetwork(ddstest.Config{}), slog.New(slog.DiscardHandler)
			system, err := dds.NewParticipant(dds.Config{Network: network.Host(), Logger: quiet})
			if err != nil {
				t.Fatal(err)
			}
			defer system.Close()
			w, err := NewShapeTypeWriter(system, "Square", offered)
			if err != nil {
				t.Fatal(err)
			}
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			var out strings.Builder
			ended := make(chan error)
			go func() { ended <- run(ctx, dds.Config{Network: network.Host(), Logger: quiet}, &out) }()
			time.Sleep(time.Second)
			if err := w.Write(ctx, &ShapeType{Color: "RED", X: 1, Y: 2}); err != nil {
				t.Error(err)
			}
			if err := <-ended; !errors.Is(err, context.DeadlineExceeded) || !strings.Contains(out.String(), want) {
				t.Errorf("printed %q and returned %v, want %q", out.String(), err, want)
			}
		})
	}
}
