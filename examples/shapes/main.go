// Shapes publishes or subscribes to moving shapes. Its command line and its output are those
// that the OMG's DDS interoperability tests drive, so it can face any vendor's Shapes program.
//
//	shapes -P -t Square -c RED
//	shapes -S -t Square
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"iter"
	"log"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/store"
)

//go:generate go tool zddsgen shape.idl

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	status := run(ctx, os.Args[1:], nil, os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}

// app is one run of the program.
type app struct {
	*options
	participant *dds.Participant
	out         *log.Logger // keeps whole the lines of several goroutines
	watchers    sync.WaitGroup
}

// run returns the exit status. A nil network is the system's.
func run(ctx context.Context, args []string, network dds.Network, stdout, stderr io.Writer) int {
	o, err := parseOptions(args, stderr)
	if errors.Is(err, flag.ErrHelp) {
		return 0
	} else if err != nil {
		return 2
	}
	level := slog.LevelError
	if o.debug {
		level = slog.LevelDebug
	}
	a := &app{options: o, out: log.New(stdout, "", 0)}
	err = a.run(ctx, dds.Config{
		Domain: cmp.Or(o.domain, dds.DomainZero), Network: network,
		Lease:  announcementsPerLease * o.announcePeriod,
		Logger: slog.New(slog.NewTextHandler(stderr, &slog.HandlerOptions{Level: level})),
	})
	switch {
	case err == nil:
		return 0
	case errors.Is(err, qos.ErrUnsupported):
		a.out.Println(err) // it says "not supported", which is part of the output's contract
	default:
		fmt.Fprintln(stderr, err)
	}
	return 1
}

// announcementsPerLease is how often a participant announces itself.
const announcementsPerLease = 6

func (a *app) run(ctx context.Context, config dds.Config) (err error) {
	if a.publish && a.writer.Durability >= qos.Transient {
		state, remove, openErr := temporaryStore()
		if openErr != nil {
			return openErr
		}
		defer func() { err = errors.Join(err, remove()) }()
		config.Store = state
	}
	a.participant, err = dds.NewParticipant(config)
	if err != nil {
		return err
	}
	topics := numbered(a.topic, a.topics)
	for _, topic := range topics {
		a.out.Println("Create topic:", topic)
	}
	if a.publish {
		err = a.runPublisher(ctx, topics)
	} else {
		err = a.runSubscriber(ctx, topics)
	}
	if errors.Is(err, context.Canceled) {
		err = nil
	}
	err = errors.Join(err, a.participant.Close())
	a.watchers.Wait()
	return err
}

// temporaryStore makes a store that lasts for one run, since the tests expect each run to start afresh.
func temporaryStore() (_ *store.Store, remove func() error, _ error) {
	dir, err := os.MkdirTemp("", "shapes")
	if err != nil {
		return nil, nil, err
	}
	state, err := store.Open(filepath.Join(dir, "shapes.db"))
	if err != nil {
		return nil, nil, errors.Join(err, os.RemoveAll(dir))
	}
	return state, func() error { return errors.Join(state.Close(), os.RemoveAll(dir)) }, nil
}

// every calls step at once and then every period, for the iterations asked for or until ctx ends.
func (a *app) every(ctx context.Context, period time.Duration, step func() error) error {
	for n := 0; a.iterations == 0 || n < a.iterations; n++ {
		if err := step(); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(period):
		}
	}
	return nil
}

func (a *app) printShape(topic string, s *ShapeType) {
	ballast := ""
	if n := len(s.AdditionalPayloadSize); n > 0 {
		ballast = fmt.Sprintf(" {%d}", s.AdditionalPayloadSize[n-1])
	}
	a.out.Printf("%-10s %-10s %03d %03d [%d]%s", topic, s.Color, s.X, s.Y, s.Shapesize, ballast)
}

// watch prints an endpoint's events, under the names that DDS gives their listeners, until it closes.
func (a *app) watch(topic string, events iter.Seq2[dds.Event, error], listeners map[dds.EventKind]string) {
	a.watchers.Go(func() {
		for e, err := range events {
			if err != nil {
				return
			}
			detail := []string{e.Kind.String()}
			for _, m := range e.Mismatches {
				detail = append(detail, fmt.Sprintf("%d (%v)", m.Policy, m.Policy))
			}
			a.out.Printf("%s() topic: '%s'  type: 'ShapeType' : %s", listeners[e.Kind], topic, strings.Join(detail, " "))
		}
	})
}
