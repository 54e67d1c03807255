package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/echo"
	"github.com/zdds-go/zdds/cmd/zdds/internal/shown"
	"github.com/zdds-go/zdds/runtime/qosxml"
)

type echoCommand struct {
	Topic      string       `arg:"" help:"The topic."`
	Count      uint64       `short:"n" placeholder:"N" help:"Exit after so many samples, or lines of --stats."`
	Timeout    span         `placeholder:"TIME" help:"Give up when no sample comes for this long."`
	Info       bool         `xor:"form" help:"Add times and source as _info, and show instances that end."`
	Stats      bool         `xor:"form,file" help:"Show frequency and bandwidth each second instead. This needs no type, unless there is a --where."`
	Where      string       `placeholder:"EXPRESSION" help:"Print only the samples that meet this condition, in SQL."`
	JSON       bool         `help:"Print --stats as JSON too."`
	Partition  []string     `short:"p" sep:"none" placeholder:"NAME" help:"Read only in this partition. The default is all."`
	BestEffort bool         `help:"Ask no writer to repair losses or to send its history."`
	File       string       `short:"f" xor:"file" placeholder:"FILE" help:"Print from this recording, and not from the network."`
	Source     typeFlags    `embed:"" group:"Type flags"`
	Profile    profileFlags `embed:"" group:"Profile flags"`
}

func (*echoCommand) Help() string {
	return `It prints one object a line, and picks the QoS, partitions and type that match each writer. When its output cannot keep up it drops samples, and says so, instead of slowing them.

    zdds echo Square --count 5
    zdds echo Square --where "x < 100 AND color = 'RED'"
    zdds echo /imu
    zdds echo /tracks --idl src/radar_msgs
    zdds echo /camera/image --stats`
}

func (c *echoCommand) Validate() error { return c.Source.Validate() }

func (c *echoCommand) Run(ctx context.Context, s *session) error {
	options := &echo.Options{
		Count: c.Count, Timeout: time.Duration(c.Timeout), Info: c.Info, Where: c.Where, Partitions: c.Partition, BestEffort: c.BestEffort,
		Source: c.Source.source(s), Note: s.note, Mismatches: &s.mismatches,
	}
	if c.File != "" {
		r, err := s.openRecording(c.File)
		if err != nil {
			return err
		}
		return echo.Recorded(ctx, r, c.Topic, options, s.stdout)
	}
	err := c.listen(ctx, s, options)
	if errors.Is(err, context.Canceled) && c.Count == 0 {
		return nil // Ctrl-C is the only end
	}
	return err
}

func (c *echoCommand) listen(ctx context.Context, s *session, options *echo.Options) error {
	profile, err := loadProfile(c.Profile, c.Topic, (*qosxml.Profiles).Reader)
	if err != nil {
		return err
	}
	domain, err := s.survey()
	if err != nil {
		return err
	}
	t, err := domain.AwaitTopic(ctx, c.Topic, true, s.limit(c.Timeout))
	if err != nil {
		return err
	}
	options.Profile, err = profile.of(s, t.Name)
	if err != nil {
		return err
	}
	if c.Stats {
		return echo.Stats(ctx, domain, t, options, func(line echo.Traffic) error { return printLine(s, c.JSON, trafficLine(line)) })
	}
	return echo.Samples(ctx, domain, t, options, s.stdout)
}

type trafficLine echo.Traffic

func (t trafficLine) String() string {
	switch {
	case t.Samples == 0:
		return "no samples"
	case t.Hertz == 0:
		return fmt.Sprintf("%s of %s", shown.Counted(t.Samples, "sample"), shown.Bytes(t.MeanSize))
	}
	return fmt.Sprintf("%9s  %12s/s  size %s  gap %s to %s  lost %d", shown.Hertz(t.Hertz), shown.Bytes(t.BytesPerSecond),
		shown.Bytes(t.MeanSize), shown.Micros(t.MinGap*1e6), shown.Micros(t.MaxGap*1e6), t.Lost)
}
