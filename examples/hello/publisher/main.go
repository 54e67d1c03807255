// Publisher waits for a subscriber, sends it three greetings and exits.
package main

import (
	"context"
	"log"
	"time"

	"github.com/zdds-go/zdds/examples/hello"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
)

func main() {
	if err := publish(); err != nil {
		log.Fatal(err)
	}
}

func publish() error {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()

	p, err := dds.NewParticipant(dds.Config{})
	if err != nil {
		return err
	}
	defer p.Close()

	w, err := hello.NewGreetingWriter(p, "Greetings", qos.Writer{})
	if err != nil {
		return err
	}
	if err := w.WaitMatched(ctx, 1); err != nil {
		return err
	}
	for i, text := range []string{"Hello", "from IDL", "to Go"} {
		if err := w.Write(ctx, &hello.Greeting{Sender: "publisher", Number: uint32(i + 1), Text: text}); err != nil {
			return err
		}
	}
	return w.WaitAcked(ctx)
}
