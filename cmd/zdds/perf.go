package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/exit"
	"github.com/zdds-go/zdds/cmd/zdds/internal/perf"
	"github.com/zdds-go/zdds/cmd/zdds/internal/shown"
	"github.com/zdds-go/zdds/internal/pace"
	"github.com/zdds-go/zdds/runtime/dds"
)

type perfCommand struct {
	Ping pingCommand    `cmd:"" help:"Time round trips to a pong."`
	Pong pongCommand    `cmd:"" help:"Answer pings."`
	Pub  perfPubCommand `cmd:"" help:"Send a stream to a sub, or to ddsperf sub."`
	Sub  perfSubCommand `cmd:"" help:"Count the stream of a pub, or of ddsperf pub."`

	Duration   span `short:"t" placeholder:"TIME" help:"Stop so long after the other end is found. The default is at Ctrl-C."`
	Timeout    span `placeholder:"TIME" help:"Give up if the other end is not found in this time."`
	BestEffort bool `help:"Do not repair losses. Both ends need it, and ddsperf -u."`
	UDP        bool `help:"Use UDP even within a host, instead of shared memory."`
	JSON       bool `help:"Print each line as a JSON object."`
}

func (*perfCommand) Help() string {
	return `Run one end on each host. Each prints a line a second, and a total. Times are of whole round trips, of which ddsperf prints half.

    zdds perf pong    and    zdds perf ping --size 1KiB
    zdds perf sub     and    zdds perf pub -t 10s`
}

// load is what the sending end of a measurement chooses.
type load struct {
	Size size `short:"s" default:"64" placeholder:"BYTES" help:"The size of a sample, from 12 bytes (${default})."`
	Rate rate `short:"r" placeholder:"HZ" help:"Send so many samples a second. The default is as many as can be."`
}

type (
	pingCommand    struct{ load }
	pongCommand    struct{}
	perfPubCommand struct{ load }
	perfSubCommand struct{}
)

func (*pingCommand) Help() string {
	return "Run zdds perf pong at the other end. Times are of whole round trips, of which ddsperf prints half."
}

func (c *pingCommand) Run(ctx context.Context, s *session, p *perfCommand) error {
	return p.measure(ctx, s, perf.Ping, c.load)
}

func (*pongCommand) Run(ctx context.Context, s *session, p *perfCommand) error {
	return p.measure(ctx, s, perf.Pong, load{Size: perf.MinSize})
}

func (c *perfPubCommand) Run(ctx context.Context, s *session, p *perfCommand) error {
	return p.measure(ctx, s, perf.Publish, c.load)
}

func (*perfSubCommand) Run(ctx context.Context, s *session, p *perfCommand) error {
	return p.measure(ctx, s, perf.Subscribe, load{Size: perf.MinSize})
}

func (c *perfCommand) measure(ctx context.Context, s *session, role func(context.Context, *dds.Participant, perf.Options) error, l load) error {
	if l.Size < perf.MinSize {
		return exit.Errorf(exit.BadCall, "--size is %d; the smallest sample has %d bytes", l.Size, perf.MinSize)
	}
	config, err := s.config()
	if err != nil {
		return err
	}
	if c.UDP {
		config.SharedMemory = dds.Off
	}
	p, err := s.joinWith(config)
	if err != nil {
		return err
	}
	err = role(ctx, p, perf.Options{
		BestEffort: c.BestEffort, Size: int(l.Size), Gap: pace.Gap(float64(l.Rate)), Duration: time.Duration(c.Duration),
		Limit:  s.limit(c.Timeout),
		Report: func(r perf.Report) error { return printLine(s, c.JSON, perfLine(r)) },
	})
	// The other end may stop first, and leave the last samples unacknowledged.
	if closeErr := p.Close(); err == nil && !errors.Is(closeErr, dds.ErrUndelivered) {
		return closeErr
	}
	return err
}

type perfLine perf.Report

func (l perfLine) String() string {
	when := fmt.Sprintf("%.0f s", l.Elapsed)
	if l.Total {
		when = "total"
	}
	text := fmt.Sprintf("%5s  %9d samples  %9s", when, l.Samples, shown.Hertz(l.SamplesPerSecond))
	if t := l.RoundTrip; t != nil {
		return fmt.Sprintf("%s  lost %d  round trip: min %s  p50 %s  p90 %s  p99 %s  p99.9 %s  max %s", text, l.Lost,
			shown.Micros(t.Min), shown.Micros(t.P50), shown.Micros(t.P90), shown.Micros(t.P99), shown.Micros(t.P999), shown.Micros(t.Max))
	}
	return fmt.Sprintf("%s  %9s/s  lost %d", text, shown.Bytes(l.BytesPerSecond), l.Lost)
}
