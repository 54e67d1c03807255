package main

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/samples"
	"github.com/zdds-go/zdds/internal/pace"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/qosxml"
	"github.com/zdds-go/zdds/xtypes/dynamic"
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

	// offered is the profile's QoS, if there is one.
	offered *qos.Writer
}

func (*pubCommand) Help() string {
	return `It waits for a reader and picks the QoS that readers request. Members that are left out get their defaults. A stamp may be now, and a header auto. Samples go at --rate, or else at the times that echo --info recorded, or else at 10 a second. Exiting disposes nothing.

    zdds pub Square '{"color": "RED", "x": 10}'
    zdds pub /cmd_vel '{linear: {x: 0.1}}' --rate 20
    zdds echo Square --info > log.jsonl; zdds pub Square < log.jsonl`
}

const (
	defaultRate rate = 10
	// pubSlack covers a late wake-up, and no more: samples may be commands to motors.
	pubSlack = 2 * time.Millisecond
)

func (c *pubCommand) Validate() error { return c.Source.Validate() }

func (c *pubCommand) fromArgument() bool { return c.Sample != "" && c.Sample != "-" }

// endless reports whether the argument is repeated until Ctrl-C.
func (c *pubCommand) endless() bool { return c.fromArgument() && c.Rate != 0 && c.Count == 0 }

func (c *pubCommand) Run(ctx context.Context, s *session) error {
	profile, err := loadProfile(c.Profile, c.Topic, (*qosxml.Profiles).Writer)
	if err != nil {
		return err
	}
	if needsStore(profile, c.Topic) {
		s.note("the profile's history is meant to outlive its writer, but pub serves it only until it exits")
		if err := s.openTemporaryStore(); err != nil {
			return err
		}
	}
	domain, t, err := c.findTopic(ctx, s)
	if err != nil {
		return err
	}
	c.offered, err = profile.of(s, t.name)
	if err != nil {
		return err
	}
	typ, err := c.Source.resolve(ctx, s, domain, t)
	if err != nil {
		return err
	}
	input := samples.Read(s.stdin, typ.Type)
	if c.fromArgument() {
		input = samples.Hold(samples.Read(strings.NewReader(c.Sample), typ.Type), c.Rate != 0 || c.Count != 0)
	}
	err = c.publish(ctx, s, input, func() (*dds.Writer[dynamic.Value], error) { return c.openWriter(ctx, s, domain, t, typ) })
	if errors.Is(err, context.Canceled) && c.endless() {
		return nil // Ctrl-C is the only end
	}
	return err
}

// findTopic returns the topic once all its readers are known. With a type from files it may be a new one.
func (c *pubCommand) findTopic(ctx context.Context, s *session) (domain *survey, _ *topic, err error) {
	if c.Source.fromFiles() {
		domain, err = s.survey()
	} else {
		domain, _, err = s.findTopic(ctx, c.Topic, false, time.Duration(c.Timeout))
	}
	if errors.As(err, new(timeout)) {
		err = fmt.Errorf("%w; to start a new topic, give its type with --idl", err)
	}
	if err == nil {
		err = domain.discovery.Wait(ctx, 0)
	}
	if err != nil {
		return nil, nil, err
	}
	t := lookUp(domain.topics(), c.Topic)
	if len(t.readers) > 0 {
		t.writers = nil // the type to write is the readers'
	} else if len(t.writers) == 0 && !c.Source.fromFiles() {
		return nil, nil, fmt.Errorf("%q has gone", c.Topic)
	}
	return domain, t, nil
}

// publish opens the writer only when there is a good sample for it.
func (c *pubCommand) publish(ctx context.Context, s *session, input iter.Seq2[*samples.Sample, error], open func() (*dds.Writer[dynamic.Value], error)) error {
	var w *dds.Writer[dynamic.Value]
	var previous *samples.Info
	var sent uint64
	pacer, told := pace.Pacer{Slack: pubSlack}, false
	for sample, err := range input {
		if err == nil && w == nil {
			w, err = open()
		}
		if err != nil {
			return err
		}
		gap := c.Rate.gap()
		if c.Rate == 0 && sample.Info != nil && previous != nil {
			gap = sample.Info.Since(previous)
		} else if c.Rate == 0 {
			gap = defaultRate.gap()
			if sent > 0 && !told {
				s.note("sending at most %v samples a second; --rate changes that", defaultRate)
				told = true
			}
		}
		if err := pacer.Wait(ctx, gap); err != nil {
			return err
		}
		if err := sample.Stamp(time.Now()); err != nil {
			return err
		}
		if err := w.Write(ctx, sample.Value); err != nil {
			return fmt.Errorf("sample %d: %w", sent+1, err)
		}
		previous, sent = sample.Info, sent+1
		if sent == c.Count {
			break
		}
	}
	if w == nil {
		return errors.New("the input holds no sample")
	}
	return nil
}
