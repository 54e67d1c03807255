// Package publish sends the samples that a user gives, with the QoS that a topic's readers request.
package publish

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/exit"
	"github.com/zdds-go/zdds/cmd/zdds/internal/samples"
	"github.com/zdds-go/zdds/cmd/zdds/internal/shown"
	"github.com/zdds-go/zdds/cmd/zdds/internal/survey"
	"github.com/zdds-go/zdds/cmd/zdds/internal/topictype"
	"github.com/zdds-go/zdds/cmd/zdds/internal/waiting"
	"github.com/zdds-go/zdds/internal/pace"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

const (
	// defaultRate is in samples a second.
	defaultRate = 10
	// slack covers a late wake-up, and no more: samples may be commands to motors.
	slack = 2 * time.Millisecond
)

// Options say what to send, and how.
type Options struct {
	// Sample is JSON or YAML. If it is empty or -, samples are read from Stdin.
	Sample string
	Stdin  io.Reader
	// Rate is in samples a second, and Count ends the run. Either repeats Sample, unless it is zero.
	Rate  float64
	Count uint64
	// Partitions is nil for that of the readers.
	Partitions []string
	BestEffort bool
	Strength   int32
	// Profile, unless nil, is the QoS to offer instead of the one that the readers request.
	Profile *qos.Writer
	Source  topictype.Source
	// Limit is how long to wait for the topic, and again for a reader.
	Limit waiting.Limit
	Note  shown.Note
}

func (o *Options) fromArgument() bool { return o.Sample != "" && o.Sample != "-" }

// endless reports whether the argument is repeated until Ctrl-C.
func (o *Options) endless() bool { return o.fromArgument() && o.Rate != 0 && o.Count == 0 }

// FindTopic returns a topic once all its readers are known. With a type from files it may be a new one.
func FindTopic(ctx context.Context, domain *survey.Survey, name string, o *Options) (t survey.Topic, err error) {
	if !o.Source.FromFiles() {
		_, err = domain.AwaitTopic(ctx, name, false, o.Limit)
	}
	if exit.Status(err) == exit.Timeout {
		return t, fmt.Errorf("%w; to start a new topic, give its type with --idl", err)
	}
	if err != nil {
		return t, err
	}
	if err := domain.Discovery.Wait(ctx, 0); err != nil {
		return t, err
	}
	t = survey.LookUp(domain.Topics(), name)
	if len(t.Readers) > 0 {
		t.Writers = nil // the type to write is the readers'
	} else if len(t.Writers) == 0 && !o.Source.FromFiles() {
		return t, fmt.Errorf("%q has gone", name)
	}
	return t, nil
}

// Run sends the samples on a topic from [FindTopic].
func Run(ctx context.Context, domain *survey.Survey, t survey.Topic, o *Options) error {
	typ, err := o.Source.Resolve(ctx, domain, t)
	if err != nil {
		return err
	}
	input := samples.Read(o.Stdin, typ.Type)
	if o.fromArgument() {
		input = samples.Hold(samples.Read(strings.NewReader(o.Sample), typ.Type), o.Rate != 0 || o.Count != 0)
	}
	err = o.publish(ctx, input, func() (*dds.Writer[dynamic.Value], error) { return o.openWriter(ctx, domain, t, typ) })
	if errors.Is(err, context.Canceled) && o.endless() {
		return nil // Ctrl-C is the only end
	}
	return err
}

// publish opens the writer only when there is a good sample for it.
func (o *Options) publish(ctx context.Context, input iter.Seq2[*samples.Sample, error], open func() (*dds.Writer[dynamic.Value], error)) error {
	var w *dds.Writer[dynamic.Value]
	var previous *samples.Info
	var sent uint64
	pacer, told := pace.Pacer{Slack: slack}, false
	for sample, err := range input {
		if err == nil && w == nil {
			w, err = open()
		}
		if err != nil {
			return err
		}
		gap := pace.Gap(o.Rate)
		if o.Rate == 0 && sample.Info != nil && previous != nil {
			gap = sample.Info.Since(previous)
		} else if o.Rate == 0 {
			gap = pace.Gap(defaultRate)
			if sent > 0 && !told {
				o.Note("sending at most %v samples a second; --rate changes that", defaultRate)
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
		if sent == o.Count {
			break
		}
	}
	if w == nil {
		return errors.New("the input holds no sample")
	}
	return nil
}
