package dds_test

import (
	"context"
	"fmt"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

// A program reads a topic whose type it learns from the writer.
func ExampleParticipant_FetchType() {
	check := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	ctx, network := context.Background(), ddstest.NewNetwork(ddstest.Config{})
	robot, err := dds.NewParticipant(dds.Config{Network: network.Host()})
	check(err)
	defer robot.Close()
	w, err := kit.NewTickWriter(robot, "telemetry", qos.Writer{})
	check(err)
	go func() {
		check(w.WaitMatched(ctx, 1))
		check(w.Write(ctx, &kit.Tick{Seq: 7}))
	}()
	p, err := dds.NewParticipant(dds.Config{Network: network.Host()})
	check(err)
	defer p.Close()

	remote, err := p.FetchType(ctx, "telemetry")
	check(err)
	fmt.Print(xtypes.FormatIDL(remote.Model))

	typ, err := dynamic.NewType(remote.Model)
	check(err)
	r, err := dds.NewDynamicReader(p, "telemetry", typ, qos.Reader{TypeName: remote.Name})
	check(err)

	var v dynamic.Value
	for valid := false; !valid; { // a topic with a key also gives notices
		info, err := r.Take(ctx, &v)
		check(err)
		valid = info.Valid
	}
	seq, err := v.Field("seq")
	check(err)
	fmt.Println(v, seq.Uint())
	// Output:
	// @final
	// struct Tick {
	//   uint32 seq;
	// };
	// {"seq":7} 7
}
