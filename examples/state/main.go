// State is a gauge that publishes the level of one tank, and a board that shows the level of all.
// See docs/state.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
)

//go:generate go tool zddsgen tank.idl

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	p, err := dds.NewParticipant(dds.Config{})
	if err != nil {
		log.Fatal(err)
	}
	switch args := os.Args[1:]; {
	case len(args) == 3 && args[0] == "gauge":
		err = gauge(ctx, p, args[1], args[2])
	case len(args) == 1 && args[0] == "board":
		err = board(ctx, p, os.Stdout)
	default:
		err = errors.New("usage: state gauge TANK LITRES | state board")
	}
	if err := errors.Join(err, p.Close()); err != nil {
		log.Fatal(err)
	}
}

// gauge writes one value. It keeps running, because it is the writer that serves readers who come later.
func gauge(ctx context.Context, p *dds.Participant, name, level string) error {
	litres, err := strconv.ParseFloat(level, 64)
	if err != nil {
		return err
	}
	w, err := NewTankWriter(p, "Tanks", qos.LatestStateWriter())
	if err != nil {
		return err
	}
	if err := w.Write(ctx, &Tank{Name: name, Litres: litres}); err != nil {
		return err
	}
	<-ctx.Done()
	return nil
}

// board prints the latest level of every tank, once a second.
func board(ctx context.Context, p *dds.Participant, out io.Writer) error {
	r, err := NewTankReader(p, "Tanks", qos.LatestStateReader())
	if err != nil {
		return err
	}
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(time.Second):
		}
		levels := map[string]float64{}
		for _, s := range r.Current() {
			levels[s.Value.Name] = s.Value.Litres
		}
		fmt.Fprintln(out, levels)
	}
}
