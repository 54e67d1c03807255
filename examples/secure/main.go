// Secure sends a greeting that only a permitted listener can read.
//
//	zdds keys init keys
//	zdds keys add keys talker --publish Greetings
//	zdds keys add keys listener --subscribe Greetings
//	go run ./examples/secure listen keys/enclaves/listener &
//	go run ./examples/secure talk keys/enclaves/talker
//
// With the folders swapped, both are denied.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"github.com/zdds-go/zdds/examples/hello"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/security"
)

func main() {
	if len(os.Args) != 3 || os.Args[1] != "talk" && os.Args[1] != "listen" {
		log.Fatal("usage: secure talk|listen FOLDER")
	}
	if err := run(dds.Config{}, os.Args[1], os.Args[2], os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(config dds.Config, role, folder string, out io.Writer) error {
	plugin, err := security.Load(folder)
	if err != nil {
		return err
	}
	config.Security = plugin
	p, err := dds.NewParticipant(config)
	if err != nil {
		return err
	}
	defer p.Close()

	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	if role == "talk" {
		return talk(ctx, p)
	}
	return listen(ctx, p, out)
}

func talk(ctx context.Context, p *dds.Participant) error {
	w, err := hello.NewGreetingWriter(p, "Greetings", qos.Writer{})
	if err != nil {
		return err
	}
	if err := w.WaitMatched(ctx, 1); err != nil {
		return err
	}
	if err := w.Write(ctx, &hello.Greeting{Sender: "talker", Text: "for your eyes only"}); err != nil {
		return err
	}
	return w.WaitAcked(ctx)
}

func listen(ctx context.Context, p *dds.Participant, out io.Writer) error {
	r, err := hello.NewGreetingReader(p, "Greetings", qos.Reader{})
	if err != nil {
		return err
	}
	for s, err := range r.Samples(ctx) {
		if err != nil {
			return err
		}
		if s.Info.Valid { // otherwise it only tells that a sender has left or come back
			_, err = fmt.Fprintf(out, "%s says: %s\n", s.Value.Sender, s.Value.Text)
			return err
		}
	}
	return nil
}
