package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/shown"
	"github.com/zdds-go/zdds/runtime/record"
)

type replayCommand struct {
	File   string            `arg:"" help:"An MCAP file, or a folder of them, such as one of rosbag2's."`
	Topics []string          `arg:"" optional:"" name:"topic" help:"Names or patterns. The default is all."`
	Speed  float64           `default:"1" placeholder:"N" help:"Go so many times as fast; inf is as fast as the readers allow."`
	Start  span              `placeholder:"TIME" help:"Begin this far into the recording. Durable topics begin with what they held then."`
	End    span              `placeholder:"TIME" help:"Stop this far into the recording."`
	Loop   bool              `help:"Start again at the end, until Ctrl-C."`
	Rename map[string]string `mapsep:"none" placeholder:"FROM=TO" help:"Give a topic another name."`
	Clock  bool              `help:"Publish the recording's time on ROS's /clock, 100 times a second."`
	Delay  span              `placeholder:"TIME" help:"Give readers this long to start, before the first sample."`
}

func (*replayCommand) Help() string {
	return `It needs no IDL. Each recorded writer is played by one with its type, QoS and partitions, at the recorded pace. Whatever listens takes the samples for real, so replay in a domain of its own where there are motors.

    zdds replay run.mcap --domain 42
    zdds replay rosbag2_folder /scan /tf /tf_static --clock --start 30s --speed 2`
}

func (c *replayCommand) Validate() error {
	if !(c.Speed > 0) {
		return errors.New("--speed must be more than 0")
	}
	if c.End != 0 && c.End < c.Start {
		return errors.New("--end is before --start")
	}
	return nil
}

// openRecording warns of what the recording lacks.
func (s *session) openRecording(path string) (*record.Recording, error) {
	r, err := record.Open(path)
	if err != nil {
		return nil, err
	}
	for _, f := range r.Files {
		if f.Unfinished {
			s.note("warning: %s was cut short, and is read up to the cut", f.Path)
		}
	}
	for _, line := range describeMissed(r.Missed) {
		s.note("warning: %s", line)
	}
	return r, nil
}

func (c *replayCommand) Run(ctx context.Context, s *session) error {
	const clockRate = 100
	r, err := s.openRecording(c.File)
	if err != nil {
		return err
	}
	length := r.End.Sub(r.Start).Round(time.Second)
	config := record.ReplayConfig{
		Selection: record.Selection{Topics: c.Topics, Start: time.Duration(c.Start), End: time.Duration(c.End)},
		Speed:     c.Speed, Rename: c.Rename, Delay: time.Duration(c.Delay),
		Warn: func(err error) { s.note("warning: %v", err) },
		Progress: func(position time.Duration, samples uint64) {
			s.showProgress("%v of %v  %s", position.Round(time.Second), length, shown.Counted(samples, "sample"))
		},
	}
	if c.Loop {
		config.Loops = record.Forever
	}
	if c.Clock {
		config.ClockRate = clockRate
	}
	p, err := s.join()
	if err != nil {
		return err
	}
	done, err := r.Replay(ctx, p, config)
	if err == nil || done.Samples > 0 {
		s.note("replayed %s", shown.Counted(done.Samples, "sample"))
	}
	switch {
	case c.Loop && errors.Is(err, context.Canceled):
		return nil // Ctrl-C is the only end
	case err == nil && done.Skipped > 0:
		return fmt.Errorf("%s could not be replayed", shown.Counted(done.Skipped, "sample"))
	}
	return err
}
