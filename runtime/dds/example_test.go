package dds_test

import (
	"context"
	"fmt"
	"log"
	"log/slog"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	robot "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
)

// Package robot stands for what zddsgen makes of
//
//	struct Reading { @key uint32 sensor; uint32 seq; sequence<octet> data; };

// newParticipant joins a network in memory. A real program passes dds.Config{}.
func newParticipant() *dds.Participant {
	p, err := dds.NewParticipant(dds.Config{Network: ddstest.NewNetwork(ddstest.Config{}).Host(), Logger: slog.New(slog.DiscardHandler)})
	check(err)
	return p
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// A reader that joins late gets the current value of each instance, and hears when one ends.
func Example() {
	ctx, p := context.Background(), newParticipant()
	defer p.Close()

	w, err := robot.NewReadingWriter(p, "readings", qos.LatestStateWriter())
	check(err)
	check(w.Write(ctx, &robot.Reading{Sensor: 7, Seq: 1}))
	check(w.Write(ctx, &robot.Reading{Sensor: 7, Seq: 2}))

	r, err := robot.NewReadingReader(p, "readings", qos.LatestStateReader())
	check(err)
	for s, err := range r.Samples(ctx) {
		check(err)
		if !s.Info.Valid {
			fmt.Println("sensor", s.Value.Sensor, "is", s.Info.State)
			break
		}
		fmt.Println("sensor", s.Value.Sensor, "reading", s.Value.Seq)
		check(w.Dispose(ctx, &s.Value))
	}
	// Output:
	// sensor 7 reading 2
	// sensor 7 is disposed
}

func ExampleWriter_Events() {
	ctx, p := context.Background(), newParticipant()
	defer p.Close()
	w, err := robot.NewReadingWriter(p, "readings", qos.SensorDataWriter())
	check(err)
	_, err = robot.NewReadingReader(p, "readings", qos.Reader{})
	check(err)

	for e, err := range w.Events(ctx) {
		check(err)
		if e.Kind == dds.IncompatibleQoS {
			fmt.Println(e.Mismatches[0].Mend)
			break
		}
	}
	// Output: set the writer's Reliability to Reliable, or the reader's to BestEffort
}

func ExampleWriter_SetQoS() {
	p := newParticipant()
	defer p.Close()
	w, err := robot.NewReadingWriter(p, "readings", qos.Writer{})
	check(err)
	_, err = robot.NewReadingReader(p, "readings", qos.Reader{Partitions: []string{"lab/*"}})
	check(err)

	q := w.QoS()
	q.Partitions = []string{"lab/arm"}
	check(w.SetQoS(q))
	fmt.Println(len(w.Status().Readers), "reader")
	// Output: 1 reader
}

func ExampleNewFilteredReader() {
	ctx, p := context.Background(), newParticipant()
	defer p.Close()
	r, err := dds.NewFilteredReader(p, "readings", qos.Reader{}, func(v *robot.Reading) bool { return v.Sensor == 2 })
	check(err)
	w, err := robot.NewReadingWriter(p, "readings", qos.Writer{})
	check(err)
	check(w.Write(ctx, &robot.Reading{Sensor: 1}))
	check(w.Write(ctx, &robot.Reading{Sensor: 2}))

	var v robot.Reading
	_, err = r.Take(ctx, &v)
	check(err)
	fmt.Println("sensor", v.Sensor)
	// Output: sensor 2
}

func ExampleReader_Ready() {
	ctx, p := context.Background(), newParticipant()
	defer p.Close()
	r, err := robot.NewReadingReader(p, "readings", qos.Reader{})
	check(err)
	w, err := robot.NewReadingWriter(p, "readings", qos.Writer{})
	check(err)
	check(w.Write(ctx, &robot.Reading{Sensor: 3}))

	var v robot.Reading
	select {
	case <-r.Ready():
		if _, ok := r.TryTake(&v); ok {
			fmt.Println("sensor", v.Sensor)
		}
	case <-ctx.Done():
	}
	// Output: sensor 3
}

func ExampleNewPublicationReader() {
	ctx, p := context.Background(), newParticipant()
	defer p.Close()
	_, err := robot.NewReadingWriter(p, "readings", qos.LatestStateWriter())
	check(err)

	publications, err := dds.NewPublicationReader(p)
	check(err)
	var w dds.Publication
	_, err = publications.Take(ctx, &w)
	check(err)
	fmt.Println(w.Topic, w.TypeName, w.QoS.Durability)
	// Output: readings Reading TransientLocal
}
