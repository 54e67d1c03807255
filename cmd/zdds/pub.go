package main

import (
	"context"

	"github.com/zdds-go/zdds/cmd/zdds/internal/publish"
	"github.com/zdds-go/zdds/runtime/qosxml"
)

type pubCommand struct {
	Topic      string       `arg:"" help:"The topic."`
	Sample     string       `arg:"" optional:"" help:"The sample, as JSON or YAML. Without it, samples are read from standard input."`
	Rate       rate         `short:"r" placeholder:"HZ" help:"Send so many samples a second, or inf. The argument is then repeated."`
	Count      uint64       `short:"n" placeholder:"N" help:"Exit after so many samples. The argument is repeated that often."`
	Timeout    span         `default:"5s" placeholder:"TIME" help:"Give up if no reader matches in this time (${default}). 0 waits for ever."`
	Partition  []string     `short:"p" sep:"none" placeholder:"NAME" help:"Write in this partition. The default is that of the readers."`
	BestEffort bool         `help:"Do not repair losses. Reliable readers then do not match."`
	Strength   int32        `placeholder:"N" help:"The strength of ownership, for exclusive readers."`
	Source     typeFlags    `embed:"" group:"Type flags"`
	Profile    profileFlags `embed:"" group:"Profile flags"`
}

func (*pubCommand) Help() string {
	return `It waits for a reader and picks the QoS that readers request. Members that are left out get their defaults. A stamp may be now, and a header auto. Samples go at --rate, or else at the times that echo --info recorded, or else at 10 a second. Exiting disposes nothing.

    zdds pub Square '{"color": "RED", "x": 10}'
    zdds pub /cmd_vel '{linear: {x: 0.1}}' --rate 20
    zdds echo Square --info > log.jsonl; zdds pub Square < log.jsonl`
}

func (c *pubCommand) Validate() error { return c.Source.Validate() }

func (c *pubCommand) Run(ctx context.Context, s *session) error {
	profile, err := loadProfile(c.Profile, c.Topic, (*qosxml.Profiles).Writer)
	if err != nil {
		return err
	}
	if needsStore(profile, c.Topic) {
		s.note("the profile's history is meant to outlive its writer, but pub serves it only until it exits")
		store, err := publish.OpenTemporaryStore()
		if err != nil {
			return err
		}
		s.store.Store(store)
	}
	domain, err := s.survey()
	if err != nil {
		return err
	}
	options := &publish.Options{
		Sample: c.Sample, Stdin: s.stdin, Rate: float64(c.Rate), Count: c.Count,
		Partitions: c.Partition, BestEffort: c.BestEffort, Strength: c.Strength,
		Source: c.Source.source(s), Limit: s.limit(c.Timeout), Note: s.note,
	}
	t, err := publish.FindTopic(ctx, domain, c.Topic, options)
	if err != nil {
		return err
	}
	options.Profile, err = profile.of(s, t.Name)
	if err != nil {
		return err
	}
	return publish.Run(ctx, domain, t, options)
}
