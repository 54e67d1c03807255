package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/samples"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

type echoCommand struct {
	Topic      string    `arg:"" help:"The topic."`
	Count      uint64    `short:"n" placeholder:"N" help:"Exit after so many samples, or lines of --stats."`
	Timeout    span      `placeholder:"TIME" help:"Give up when no sample comes for this long."`
	Info       bool      `xor:"form" help:"Add times and source as _info, and show instances that end."`
	Stats      bool      `xor:"form" help:"Show frequency and bandwidth each second instead. This needs no type."`
	JSON       bool      `help:"Print --stats as JSON too."`
	Partition  []string  `short:"p" sep:"none" placeholder:"NAME" help:"Read only in this partition. The default is all."`
	BestEffort bool      `help:"Ask no writer to repair losses or to send its history."`
	Source     typeFlags `embed:"" group:"Type flags"`
}

func (*echoCommand) Help() string {
	return `It prints one object a line, and picks the QoS and partitions that match each writer. When its output cannot keep up it drops samples, and says so, instead of slowing them.

    zdds echo Square --count 5
    zdds echo /imu --idl /opt/ros/jazzy/share
    zdds echo /camera/image --stats`
}

func (c *echoCommand) Validate() error { return c.Source.Validate() }

func (c *echoCommand) Run(ctx context.Context, s *session) error {
	s.following = true
	domain, t, err := s.findTopic(ctx, c.Topic, true, time.Duration(c.Timeout))
	if err == nil && !slices.ContainsFunc(t.writers, func(w dds.Publication) bool { return c.adjust(new(qos.Reader), &w) }) {
		s.note("no writer is in %q yet; one is in %s", c.Partition, partitionList(t.writers[0].QoS.Partitions))
	}
	if err == nil && c.Stats {
		err = c.measure(ctx, s, domain, t)
	} else if err == nil {
		err = c.echo(ctx, s, domain, t)
	}
	if errors.Is(err, context.Canceled) && c.Count == 0 {
		return nil // Ctrl-C is the only end
	}
	return err
}

// adjust applies the flags to the QoS that suits a writer.
func (c *echoCommand) adjust(q *qos.Reader, w *dds.Publication) (wanted bool) {
	if c.BestEffort {
		q.Reliability, q.Durability = qos.BestEffort, qos.Volatile
	}
	if c.Partition != nil {
		q.Partitions = c.Partition
	}
	return c.Partition == nil || qos.SharePartition(w.QoS.Partitions, q.Partitions)
}

func (c *echoCommand) silence(domain *survey) error {
	text := fmt.Sprintf("no sample came for %v", time.Duration(c.Timeout))
	for _, problem := range domain.Diagnose().Problems {
		if problem.Topic != "" && !ofOtherKinds(domain.Participant, problem.Other, problem.Endpoint) {
			return timeout{fmt.Errorf("%s: %s", text, escape(problem.String()))}
		}
	}
	return timeout{errors.New(text)}
}

func (c *echoCommand) echo(ctx context.Context, s *session, domain *survey, t *topic) error {
	typ, err := c.Source.resolve(ctx, s, domain, t)
	if err != nil {
		return err
	}
	e := &echo{echoCommand: c, session: s, out: newSpool(c.Count)}
	var otherDefinition sync.Once
	e.follower = follower[dynamic.Value]{
		topic: t.name,
		adjust: func(q *qos.Reader, w *dds.Publication) bool {
			if adapted, err := ros2.AdaptReader(*q, typ.New().CDRType()); err == nil && typ.ros {
				*q = adapted
			}
			if q.TypeName = typ.name; hashesDiffer(q.UserData, w.QoS.UserData) {
				otherDefinition.Do(func() {
					s.note("warning: writer %v has another definition of %s, so values may be wrong", w.GUID, shownType(typ.name))
				})
			}
			return c.adjust(q, w)
		},
		open: func(q qos.Reader) (*dds.Reader[dynamic.Value], error) {
			return dds.NewDynamicReader(domain.Participant, t.name, typ.Type, q)
		},
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		stop(e.run(ctx, domain.Participant, func(r *dds.Reader[dynamic.Value]) { stop(e.read(ctx, r)) }))
	}()
	return e.print(ctx, domain)
}

// An echo takes samples on one goroutine for each reader, and prints them on another.
type echo struct {
	*echoCommand
	follower[dynamic.Value]
	session *session
	out     *spool
}

func (e *echo) read(ctx context.Context, r *dds.Reader[dynamic.Value]) error {
	const checkEvery = 16
	var value dynamic.Value
	var line []byte
	for n, behind := 0, false; ; n++ {
		info, err := r.Take(ctx, &value)
		if err != nil {
			return err
		}
		if n%checkEvery == 0 {
			behind = r.Stats().QueuedBytes > spoolSize // a history that filled up would hold the writers back
		}
		if !info.Valid && !e.Info || !e.owns(r, info.Writer) {
			continue
		}
		if behind || e.out.full() {
			e.out.dropped.Add(1)
			continue
		}
		if line, err = value.AppendJSON(line[:0]); err != nil {
			return err
		}
		line = escapeJSON(line)
		if e.Info {
			line = samples.AppendInfo(line, &info)
		}
		line = append(line, '\n')
		e.out.add(line, info.Valid)
	}
}

// print writes what is spooled until the count is reached.
func (e *echo) print(ctx context.Context, domain *survey) error {
	var told uint64
	tell := func() {
		lost, replaced := e.missed()
		if dropped := e.out.dropped.Load() + replaced; dropped+lost > told {
			s := "so far, %s dropped because the output was too slow, and %d lost on the way"
			e.session.note(s, counted(dropped, "sample"), lost)
			told = dropped + lost
		}
	}
	defer tell()
	for tick := time.Tick(time.Second); ; {
		var silence <-chan time.Time
		if e.Timeout > 0 {
			silence = time.After(time.Duration(e.Timeout) - time.Since(e.out.flushed))
		}
		select {
		case <-e.out.ready:
			if complete, err := e.out.flush(e.session.stdout); complete || err != nil {
				return err
			}
		case <-tick:
			tell()
		case <-silence:
			return e.silence(domain)
		case <-ctx.Done():
			_, err := e.out.flush(e.session.stdout)
			return errors.Join(context.Cause(ctx), err)
		}
	}
}
