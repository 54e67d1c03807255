package bridge_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"

	"github.com/nats-io/nats.go"

	"github.com/zdds-go/zdds/runtime/bridge"
)

func ExampleStart() {
	b, err := bridge.Start(bridge.Config{
		URL:     "tls://nats.example.com",
		NATS:    []nats.Option{nats.UserCredentials("robot1.creds")},
		Site:    "robot1",
		Exports: []bridge.Export{{Pattern: "/odom"}, {Pattern: "/camera/*", MaxRate: 2}},
		Imports: []bridge.Import{{Pattern: "/cmd_vel", From: []string{"cloud"}, Naming: bridge.OwnPrefix}},
	})
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	select {
	case <-ctx.Done():
	case <-b.Done():
	}
	if err := b.Close(); err != nil {
		log.Print(err)
	}
}

// A program with no DDS reads what robots export as JSON.
func Example_json() {
	conn, err := nats.Connect("tls://nats.example.com")
	if err != nil {
		log.Fatal(err)
	}
	defer conn.Close()
	odometry, err := conn.SubscribeSync("zdds.*.json.*.rt.odom.*")
	if err != nil {
		log.Print(err)
		return
	}
	for m, err := range odometry.Msgs() {
		if err != nil {
			log.Print(err)
			return
		}
		fmt.Println(m.Subject, m.Header.Get("Zdds-Time"), string(m.Data))
	}
}
