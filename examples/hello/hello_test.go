package hello_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/examples/hello"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	"github.com/zdds-go/zdds/runtime/qos"
)

func TestGreetingOutlastsAnOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		network := ddstest.NewNetwork(ddstest.Config{Seed: 1, Link: ddstest.Link{Loss: 0.1, Delay: 5 * time.Millisecond}})
		robot, base := network.Host(), network.Host()
		w, err := hello.NewGreetingWriter(join(t, robot), "Greetings", qos.Writer{})
		check(t, err)
		r, err := hello.NewGreetingReader(join(t, base), "Greetings", qos.Reader{})
		check(t, err)
		check(t, w.WaitMatched(t.Context(), 1))

		network.Partition(robot, base)
		check(t, w.Write(t.Context(), &hello.Greeting{Text: "still there?"}))
		time.Sleep(3 * time.Second) // in virtual time
		network.Heal()

		var got hello.Greeting
		info, err := r.Take(t.Context(), &got)
		check(t, err)
		if !info.Valid || got.Text != "still there?" {
			t.Errorf("got %+v", got)
		}
	})
}

func join(t *testing.T, host *ddstest.Host) *dds.Participant {
	p, err := dds.NewParticipant(dds.Config{Network: host})
	check(t, err)
	t.Cleanup(func() { _ = p.Close() })
	return p
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
