package main

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
)

func TestAnOrderFailsUntilThereIsARoverToObeyIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		network := ddstest.NewNetwork(ddstest.Config{})
		var out strings.Builder
		if err := order(t.Context(), join(t, network), ModePatrolling, &out); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("with no rover: %v", err)
		}

		ctx, stop := context.WithCancel(t.Context())
		p, ended := join(t, network), make(chan error)
		go func() { ended <- rover(ctx, p) }()
		for _, mode := range []Mode{ModePatrolling, ModeParked} {
			if err := order(ctx, join(t, network), mode, &out); err != nil {
				t.Error(err)
			}
		}
		stop()
		if err := <-ended; !errors.Is(err, context.Canceled) {
			t.Errorf("the rover ended with %v", err)
		}
		if want := "the rover is PATROLLING\nthe rover is PARKED\n"; out.String() != want {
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
