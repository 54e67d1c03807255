package store_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/zdds-go/zdds/examples/hello"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/store"
)

func Example() {
	dir, err := os.MkdirTemp("", "example")
	check(err)
	defer func() { check(os.RemoveAll(dir)) }()
	ctx, network, path := context.Background(), ddstest.NewNetwork(ddstest.Config{}), filepath.Join(dir, "state.db")

	for _, firstRun := range []bool{true, false} {
		config := dds.Config{Network: network.Host()}

		state, err := store.Open(path)
		check(err)
		config.Store = state
		p, err := dds.NewParticipant(config)
		check(err)
		w, err := hello.NewGreetingWriter(p, "greetings", qos.Writer{Durability: qos.Persistent})
		check(err)

		if firstRun {
			check(w.Write(ctx, &hello.Greeting{Sender: "base"}))
		} else {
			r, err := hello.NewGreetingReader(p, "greetings", qos.LatestStateReader())
			check(err)
			var greeting hello.Greeting
			_, err = r.Take(ctx, &greeting)
			check(err)
			fmt.Println(greeting.Sender, "is remembered")
		}
		check(errors.Join(p.Close(), state.Close()))
	}
	// Output: base is remembered
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
