// A user's program, which TestModuleOutsideTheCheckout builds in a module of its own.
package main

import (
	"context"
	"fmt"
	"log"
	"time"

	"example.com/outside/shapes"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()

	p, err := dds.NewParticipant(dds.Config{})
	check(err)
	defer p.Close()
	w, err := shapes.NewShapeWriter(p, "Square", qos.Writer{})
	check(err)

	other, err := dds.NewParticipant(dds.Config{})
	check(err)
	defer other.Close()
	r, err := shapes.NewShapeReader(other, "Square", qos.Reader{})
	check(err)

	check(w.WaitMatched(ctx, 1))
	for _, color := range []string{"RED", "GREEN", "BLUE"} {
		check(w.Write(ctx, &shapes.Shape{Color: color, X: 1}))
	}
	check(w.WaitAcked(ctx))

	for s, err := range r.Samples(ctx) {
		check(err)
		fmt.Println("Samples", s.Value.Color, s.Info.Valid)
		break
	}
	var v shapes.Shape
	info, err := r.Take(ctx, &v)
	check(err)
	fmt.Println("Take", v.Color, info.Valid)
	handled := make(chan string, 1)
	r.OnSample(func(v *shapes.Shape, info dds.SampleInfo) {
		if info.Valid {
			handled <- v.Color
		}
	})
	fmt.Println("OnSample", <-handled)

	payload, err := cdr.Marshal(&shapes.Shape{Color: "RED", X: 1, Y: 2}, cdr.XCDR2)
	check(err)
	check(cdr.Unmarshal(payload, &v))
	hash, err := cdr.KeyHash(&v)
	check(err)
	fmt.Printf("%x %v %x\n", payload, v, hash)
}
