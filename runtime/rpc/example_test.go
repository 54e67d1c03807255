package rpc_test

import (
	"context"
	"fmt"
	"log"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	"github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/rpc"
)

// Query and Answer stand for any two structs from zddsgen.
type (
	Query  = testkit.Tick
	Answer = testkit.Named
)

// On a real network, leave out Network.
func Example() {
	p, err := dds.NewParticipant(dds.Config{Network: ddstest.NewNetwork(ddstest.Config{}).Host()})
	if err != nil {
		log.Fatal(err)
	}
	defer p.Close()
	if err := serveAndCall(context.Background(), p); err != nil {
		log.Print(err)
	}
	// Output: robot 7
}

func serveAndCall(ctx context.Context, p *dds.Participant) error {
	server, err := rpc.Serve(p, "Names", rpc.Config{}, func(_ context.Context, q *Query) (*Answer, error) {
		return &Answer{Name: fmt.Sprint("robot ", q.Seq)}, nil
	})
	if err != nil {
		return err
	}
	defer server.Close()

	client, err := rpc.NewClient[Query, Answer](p, "Names", rpc.Config{})
	if err != nil {
		return err
	}
	defer client.Close()
	answer, err := client.Call(ctx, &Query{Seq: 7})
	if err != nil {
		return err
	}
	fmt.Println(answer.Name)
	return nil
}
