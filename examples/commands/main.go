// Commands is a rover that obeys commands and reports its status, and an operator who sends it one.
// See docs/commands.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
)

//go:generate go tool zddsgen rover.idl

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: commands rover|patrol|park")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	p, err := dds.NewParticipant(dds.Config{})
	if err != nil {
		log.Fatal(err)
	}
	switch os.Args[1] {
	case "rover":
		err = rover(ctx, p)
	case "patrol":
		err = order(ctx, p, ModePatrolling, os.Stdout)
	case "park":
		err = order(ctx, p, ModeParked, os.Stdout)
	default:
		err = fmt.Errorf("unknown command %q", os.Args[1])
	}
	if err := errors.Join(err, p.Close()); err != nil && ctx.Err() == nil {
		log.Fatal(err)
	}
}

// rover obeys each command, and publishes its status after every change.
func rover(ctx context.Context, p *dds.Participant) error {
	commands, err := NewCommandReader(p, "RoverCommand", qos.Reader{Reliability: qos.Reliable})
	if err != nil {
		return err
	}
	statuses, err := NewStatusWriter(p, "RoverStatus", qos.LatestStateWriter())
	if err != nil {
		return err
	}
	status := Status{Mode: ModeParked}
	for {
		if err := statuses.Write(ctx, &status); err != nil {
			return err
		}
		var command Command
		if _, err := commands.Take(ctx, &command); err != nil {
			return err
		}
		status = Status{Mode: command.Mode, LastCommand: command.Id}
	}
}

// order sends one command, and waits until the rover's status shows that it has obeyed.
func order(ctx context.Context, p *dds.Participant, mode Mode, out io.Writer) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	statuses, err := NewStatusReader(p, "RoverStatus", qos.LatestStateReader())
	if err != nil {
		return err
	}
	commands, err := NewCommandWriter(p, "RoverCommand", qos.Writer{})
	if err != nil {
		return err
	}
	// A command that is written before the rover is found goes to nobody.
	if err := commands.WaitMatched(ctx, 1); err != nil {
		return err
	}
	command := Command{Id: rand.Uint64(), Mode: mode}
	if err := commands.Write(ctx, &command); err != nil {
		return err
	}
	for {
		var status Status
		if _, err := statuses.Take(ctx, &status); err != nil {
			return fmt.Errorf("the rover may or may not have obeyed: %w", err)
		}
		if status.LastCommand == command.Id {
			fmt.Fprintln(out, "the rover is", status.Mode)
			return nil
		}
	}
}
