package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/follow"
	"github.com/zdds-go/zdds/cmd/zdds/internal/shown"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/record"
	"github.com/zdds-go/zdds/xtypes"
)

type recordCommand struct {
	Topics      []string  `arg:"" optional:"" name:"topic" help:"Names or patterns, such as '/camera/*'. The default is all."`
	Output      string    `short:"o" required:"" placeholder:"FILE" help:"Make this file, which must not exist."`
	Duration    span      `placeholder:"TIME" help:"Stop after this long. The default is to wait for Ctrl-C."`
	Exclude     []string  `short:"x" sep:"none" placeholder:"TOPIC" help:"Leave out the topics that match."`
	Compression string    `enum:"none,zstd,lz4" default:"none" help:"Compress the file: ${enum}."`
	MaxSize     fileSize  `placeholder:"SIZE" help:"Start a new file at this size. The output is then a folder."`
	MaxDuration span      `placeholder:"TIME" help:"Start a new file after this long. The output is then a folder."`
	Source      fileFlags `embed:"" group:"Type flags, for the types that writers do not offer"`
}

func (*recordCommand) Help() string {
	return `It writes an MCAP file, with each topic's type, QoS and times, that zdds replay and viewers such as Foxglove open. It takes in topics that appear later, leaves out those of services, and slows no writer. What it could not keep is stated in the file, and when it exits.

    zdds record -o run.mcap
    zdds record -o run /imu '/camera/*' --compression zstd --max-size 2GiB`
}

func (c *recordCommand) Validate() error { return c.Source.Validate() }

func (c *recordCommand) Run(ctx context.Context, s *session) error {
	p, err := s.join()
	if err != nil {
		return err
	}
	s.mismatches.Expect(p, follow.OfOtherRawTypes)
	s.windsDown.Store(true)
	recorder, err := record.Create(p, c.config(s))
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and a recording is never overwritten", c.Output)
	}
	if err != nil {
		return err
	}
	ctx, cancel := s.limit(c.Duration).Context(ctx)
	defer cancel()
	done, began := make(chan error, 1), time.Now()
	go func() { done <- recorder.Run(ctx) }()
	for tick := time.Tick(time.Second / 2); ; {
		select {
		case <-tick:
			s.showProgress("%v  %s", time.Since(began).Round(time.Second), describeProgress(recorder.Progress()))
		case err := <-done:
			c.report(s, recorder.Progress(), err == nil)
			return err
		}
	}
}

func (c *recordCommand) config(s *session) record.Config {
	config := record.Config{
		Path: c.Output, Topics: c.Topics, Exclude: c.Exclude, MaxSize: int64(c.MaxSize), MaxDuration: time.Duration(c.MaxDuration),
		Warn: func(err error) { s.note("warning: %v", err) },
	}
	if c.Compression != "none" {
		config.Compression = record.Compression(c.Compression)
	}
	if len(c.Source.IDL) > 0 {
		files := c.Source.files()
		config.TypeOf = func(w *dds.Publication) xtypes.Named { return files.ModelOf(w, config.Warn) }
	}
	return config
}

func describeProgress(p record.Progress) string {
	text := fmt.Sprintf("%s of %s, %s", shown.Counted(p.Samples, "sample"), shown.Counted(p.Topics, "topic"), shown.Bytes(float64(p.Bytes)))
	var missed uint64
	for _, m := range p.Missed {
		missed += m.Lost + m.Dropped
	}
	return fmt.Sprintf("%s; %d missed", text, missed)
}

func (c *recordCommand) report(s *session, p record.Progress, whole bool) {
	if whole {
		s.note("%s has %s", c.Output, describeProgress(p))
	} else {
		s.note("%s is cut short, and replays up to the cut", c.Output)
	}
	for _, line := range describeMissed(p.Missed) {
		s.note("warning: %s", line)
	}
	if p.Topics == 0 && whole {
		s.note("warning: no writer of a wanted topic was heard; zdds ls shows what there is")
	}
}

func describeMissed(missed map[string]record.Missed) (lines []string) {
	for _, topic := range slices.Sorted(maps.Keys(missed)) {
		m := missed[topic]
		lines = append(lines, fmt.Sprintf("%q lacks %s that the recorder dropped, being too slow, and %d lost on the way", shown.Topic(topic), shown.Counted(m.Dropped, "sample"), m.Lost))
	}
	return lines
}
