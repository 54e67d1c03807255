package main

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
)

func TestALateBoardShowsTheGaugesThatAreRunning(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		network := ddstest.NewNetwork(ddstest.Config{})
		ended := make(chan error)
		runFor := func(d time.Duration, program func(context.Context, *dds.Participant) error) {
			p := join(t, network)
			go func() {
				ctx, cancel := context.WithTimeout(t.Context(), d)
				defer cancel()
				ended <- errors.Join(program(ctx, p), p.Close())
			}()
		}
		runFor(time.Minute, func(ctx context.Context, p *dds.Participant) error { return gauge(ctx, p, "water", "120") })
		runFor(11500*time.Millisecond, func(ctx context.Context, p *dds.Participant) error { return gauge(ctx, p, "fuel", "40") })
		time.Sleep(10 * time.Second)
		var out strings.Builder
		runFor(2500*time.Millisecond, func(ctx context.Context, p *dds.Participant) error { return board(ctx, p, &out) })

		if err := errors.Join(<-ended, <-ended, <-ended); err != nil {
			t.Error(err)
		}
		if want := "map[fuel:40 water:120]\nmap[water:120]\n"; out.String() != want {
			t.Errorf("printed %q, want %q", out.String(), want)
		}
	})
}

func join(t *testing.T, network *ddstest.Network) *dds.Participant {
	p, err := dds.NewParticipant(dds.Config{Network: network.Host()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = p.Close() })
	return p
}
