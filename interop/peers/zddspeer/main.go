//go:build interop

// Zddspeer is the test peer on zdds: see ../README.md.
package main

import (
	"context"
	"log"

	"github.com/zdds-go/zdds/interop/peers/cli"
	"github.com/zdds-go/zdds/interop/peers/probe"
	"github.com/zdds-go/zdds/runtime/dds"
)

var ctx = context.Background()

func main() {
	p := cli.Must(dds.NewParticipant(cli.Config()))
	switch name := cli.Option("type", "KeyedSeq"); name {
	case "KeyedSeq":
		serve[probe.KeyedSeq](p)
	case "KeylessSeq":
		serve[probe.KeylessSeq](p)
	default:
		log.Fatalf("unknown type %s", name)
	}
	if err := p.Close(); err != nil {
		log.Print(err) // the other peers leave unacknowledged samples behind too
	}
}

func serve[T any, P probe.Pointer[T]](p *dds.Participant) {
	var obey func(verb, rest string) error
	switch topic := cli.Option("topic", "Probe"); cli.Role() {
	case "pub":
		obey = publish[T, P](p, topic)
	case "sub":
		obey = subscribe[T, P](p, topic)
	default:
		log.Fatalf("unknown role %s", cli.Role())
	}
	cli.Report("ready")
	for verb, rest := range cli.Commands() {
		err := obey(verb, rest)
		if err != nil {
			log.Print(err)
		}
		cli.Report("done ok=%d", bit(err == nil))
	}
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// pattern is what a sample's baggage holds.
func pattern(seq uint32, size int) []byte {
	baggage := make([]byte, size)
	for i := range baggage {
		baggage[i] = byte((seq + uint32(i)) % 251)
	}
	return baggage
}
