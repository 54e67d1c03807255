package dds_test

import (
	"context"
	"fmt"
	"log"
	"log/slog"

	"github.com/zdds-go/zdds/examples/hello"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	"github.com/zdds-go/zdds/runtime/qos"
)

// Package hello is what zddsgen makes of
//
//	struct Greeting { @key string sender; uint32 number; string text; };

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

	w, err := hello.NewGreetingWriter(p, "greetings", qos.LatestStateWriter())
	check(err)
	check(w.Write(ctx, &hello.Greeting{Sender: "arm", Number: 1}))
	check(w.Write(ctx, &hello.Greeting{Sender: "arm", Number: 2}))

	r, err := hello.NewGreetingReader(p, "greetings", qos.LatestStateReader())
	check(err)
	for s, err := range r.Samples(ctx) {
		check(err)
		if !s.Info.Valid {
			fmt.Println(s.Value.Sender, "is", s.Info.State)
			break
		}
		fmt.Println(s.Value.Sender, "greeting", s.Value.Number)
		check(w.Dispose(ctx, &s.Value))
	}
	// Output:
	// arm greeting 2
	// arm is disposed
}

func ExampleWriter_Events() {
	ctx, p := context.Background(), newParticipant()
	defer p.Close()
	w, err := hello.NewGreetingWriter(p, "greetings", qos.SensorDataWriter())
	check(err)
	_, err = hello.NewGreetingReader(p, "greetings", qos.Reader{Reliability: qos.Reliable})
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
	w, err := hello.NewGreetingWriter(p, "greetings", qos.Writer{})
	check(err)
	_, err = hello.NewGreetingReader(p, "greetings", qos.Reader{Partitions: []string{"lab/*"}})
	check(err)

	q := w.QoS()
	q.Partitions = []string{"lab/arm"}
	check(w.SetQoS(q))
	fmt.Println(len(w.Status().Readers), "reader")
	// Output: 1 reader
}

func Example_contentFilter() {
	ctx, p := context.Background(), newParticipant()
	defer p.Close()
	r, err := hello.NewGreetingReader(p, "greetings", qos.Reader{Filter: qos.Where("number > %0 AND sender = %1", 20, "base")})
	check(err)
	w, err := hello.NewGreetingWriter(p, "greetings", qos.Writer{})
	check(err)
	check(w.WaitMatched(ctx, 1))
	check(w.Write(ctx, &hello.Greeting{Sender: "base", Number: 21, Text: "hello"}))
	check(w.Write(ctx, &hello.Greeting{Sender: "base", Number: 2, Text: "unwanted"}))
	check(w.WaitAcked(ctx))

	q := r.QoS()
	q.Filter = qos.Where(q.Filter.Expression, 0, "arm")
	check(r.SetQoS(q))
	check(w.Write(ctx, &hello.Greeting{Sender: "arm", Number: 1, Text: "ready"}))
	check(w.WaitAcked(ctx))

	for _, s := range r.Current() {
		fmt.Println(s.Value.Sender, "last said", s.Value.Text)
	}
	// Unordered output:
	// base last said hello
	// arm last said ready
}

func ExampleNewFilteredReader() {
	ctx, p := context.Background(), newParticipant()
	defer p.Close()
	r, err := dds.NewFilteredReader(p, "greetings", qos.Reader{}, func(v *hello.Greeting) bool { return v.Sender == "base" })
	check(err)
	w, err := hello.NewGreetingWriter(p, "greetings", qos.Writer{})
	check(err)
	check(w.WaitMatched(ctx, 1))
	check(w.Write(ctx, &hello.Greeting{Sender: "arm"}))
	check(w.Write(ctx, &hello.Greeting{Sender: "base"}))

	var v hello.Greeting
	info, err := r.Take(ctx, &v)
	check(err)
	if info.Valid {
		fmt.Println("from", v.Sender)
	}
	// Output: from base
}

func ExampleReader_Ready() {
	ctx, p := context.Background(), newParticipant()
	defer p.Close()
	r, err := hello.NewGreetingReader(p, "greetings", qos.Reader{})
	check(err)
	w, err := hello.NewGreetingWriter(p, "greetings", qos.Writer{})
	check(err)
	check(w.WaitMatched(ctx, 1))
	check(w.Write(ctx, &hello.Greeting{Sender: "base"}))

	var v hello.Greeting
	select {
	case <-r.Ready():
		info, ok := r.TryTake(&v)
		if ok && info.Valid {
			fmt.Println("from", v.Sender)
		}
	case <-ctx.Done():
	}
	// Output: from base
}

func ExampleNewPublicationReader() {
	ctx, p := context.Background(), newParticipant()
	defer p.Close()
	_, err := hello.NewGreetingWriter(p, "greetings", qos.LatestStateWriter())
	check(err)

	publications, err := dds.NewPublicationReader(p)
	check(err)
	var w dds.Publication
	info, err := publications.Take(ctx, &w)
	check(err)
	if info.Valid { // otherwise the writer has gone
		fmt.Println(w.Topic, w.TypeName, w.QoS.Durability)
	}
	// Output: greetings hello::Greeting TransientLocal
}
