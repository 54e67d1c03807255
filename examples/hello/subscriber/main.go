// Subscriber prints greetings until their sender leaves.
package main

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/zdds-go/zdds/examples/hello"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
)

func main() {
	if err := subscribe(); err != nil {
		log.Fatal(err)
	}
}

func subscribe() error {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()

	p, err := dds.NewParticipant(dds.Config{})
	if err != nil {
		return err
	}
	defer p.Close()

	r, err := hello.NewGreetingReader(p, "Greetings", qos.Reader{})
	if err != nil {
		return err
	}
	for s, err := range r.Samples(ctx) {
		if err != nil {
			return err
		}
		switch {
		case s.Info.Valid:
			fmt.Printf("greeting %d from %s: %s\n", s.Value.Number, s.Value.Sender, s.Value.Text)
		case s.Info.State == dds.Alive:
			fmt.Printf("%s is back\n", s.Value.Sender)
		case s.Info.State == dds.NoWriters:
			fmt.Printf("%s is out of reach\n", s.Value.Sender)
		case s.Info.State == dds.Disposed:
			fmt.Printf("%s has left\n", s.Value.Sender)
			return nil
		}
	}
	return nil
}
