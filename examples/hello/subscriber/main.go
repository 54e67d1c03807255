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
		if !s.Info.Valid {
			fmt.Printf("%s has left\n", s.Value.Sender)
			break
		}
		fmt.Printf("greeting %d from %s: %s\n", s.Value.Number, s.Value.Sender, s.Value.Text)
	}
	return nil
}
