package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/doctor"
	"github.com/zdds-go/zdds/cmd/zdds/internal/follow"
	"github.com/zdds-go/zdds/cmd/zdds/internal/samples"
	"github.com/zdds-go/zdds/internal/rosnames"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/qosxml"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/dynamic"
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

	// requested is the profile's QoS, if there is one.
	requested *qos.Reader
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
	if c.File != "" {
		return c.echoFile(ctx, s)
	}
	profile, err := loadProfile(c.Profile, c.Topic, (*qosxml.Profiles).Reader)
	if err != nil {
		return err
	}
	domain, t, err := s.findTopic(ctx, c.Topic, true, time.Duration(c.Timeout))
	if err == nil {
		c.requested, err = profile.of(s, t.name)
	}
	if err == nil {
		c.noteMismatches(s, t.writers)
		noteUnseenCalls(s, t.name)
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

// noteMismatches says which writers the flags keep echo from hearing.
func (c *echoCommand) noteMismatches(s *session, writers []dds.Publication) {
	var q qos.Reader
	anyWanted := false
	for _, w := range writers {
		wanted := c.adjust(&q, &w)
		anyWanted = anyWanted || wanted
		if mismatches := qos.Mismatches(w.QoS, q); wanted && c.requested != nil && len(mismatches) > 0 {
			s.note("warning: writer %v does not match the profile: %s", w.GUID, mismatches[0].Cause())
		}
	}
	if !anyWanted {
		s.note("no writer is in %q yet; one is in %s", q.Partitions, partitionList(writers[0].QoS.Partitions))
	}
}

// noteUnseenCalls says which of a ROS service's requests and replies never reach a watcher.
func noteUnseenCalls(s *session, topic string) {
	if rosnames.IsRequests(topic) {
		s.note("only the requests of clients on Cyclone DDS are shown: on Fast DDS a reader of requests takes the service offline, and zdds sends them to the server alone")
	} else if rosnames.IsService(topic) {
		s.note("the replies of zdds servers are not shown, since each goes to its client alone")
	}
}

// adjust applies the flags to the QoS that suits a writer.
func (c *echoCommand) adjust(q *qos.Reader, w *dds.Publication) (wanted bool) {
	if c.requested != nil {
		// A profile's history is sized for its program. Kept, it would drop samples that echo could print.
		history, limits := q.History, q.Limits
		*q = c.requested.Clone()
		q.History, q.Limits = history, limits
	}
	q.Role = qos.CountedWatcher // a writer that waits for a reader is often being tried out with echo
	if c.Where != "" {
		q.Filter = qos.Where(c.Where)
	}
	if c.BestEffort {
		q.Reliability, q.Durability = qos.BestEffort, qos.Volatile
	}
	if c.Partition != nil {
		q.Partitions = c.Partition
	}
	return c.Partition == nil && c.requested == nil || qos.SharePartition(w.QoS.Partitions, q.Partitions)
}

func (c *echoCommand) silence(s *session, domain *survey) error {
	text := fmt.Sprintf("no sample came for %v", time.Duration(c.Timeout))
	for _, problem := range domain.Diagnose().Problems {
		if problem.Topic != "" && !s.expects(problem.Other, problem.Endpoint) {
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
	e.values = &follow.Values{
		Participant: domain.Participant, Topic: t.name, First: typ, Fixed: c.Source.fromFiles(),
		Adjust: e.adjust, Warn: e.warn, Notices: c.Info, Backlog: spoolSize, Full: e.out.full,
		Handler: e.printer,
	}
	s.expectMismatches(e.values.OfOtherTypes)
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() { stop(e.values.Run(ctx)) }()
	return e.print(ctx, domain)
}

// An echo takes samples on one goroutine for each reader, and prints them on another.
type echo struct {
	*echoCommand
	values     *follow.Values
	session    *session
	out        *spool
	toldOfHash bool
}

// adjust also warns, once, of a ROS writer whose message is not the one in the files.
func (e *echo) adjust(q *qos.Reader, w *dds.Publication) (wanted bool) {
	typ := e.values.First
	if !e.toldOfHash && (e.values.Fixed || !w.HasTypeInformation) && doctor.HashesDiffer(typ.AdaptReader(*q).UserData, w.QoS.UserData) {
		e.session.note("warning: writer %v has another definition of %s, so values may be wrong", w.GUID, shownType(typ.Name))
		e.toldOfHash = true
	}
	return e.echoCommand.adjust(q, w)
}

func (e *echo) warn(writer dds.GUID, cause error) {
	switch other, ok := errors.AsType[*xtypes.Mismatch](cause); {
	case ok:
		e.session.note("warning: writer %v has another version of the type at %s; to see all that it sends, leave out --idl and --type", writer, cmp.Or(other.Member, "its root"))
	case errors.Is(cause, cdr.ErrMalformed) || errors.Is(cause, cdr.ErrValue):
		e.session.note("warning: dropping the samples of writer %v that do not fit the type: %v", writer, cause)
	default:
		e.session.note("warning: writer %v does not give its type, so members may be missing: %s", writer, whyNoType(cause))
	}
}

// printer returns a function that spools one reader's samples.
func (e *echo) printer() func(*dynamic.Value, *dds.SampleInfo) error {
	var line []byte
	return func(v *dynamic.Value, info *dds.SampleInfo) (err error) {
		line, err = v.AppendJSON(line[:0])
		if err != nil {
			return err
		}
		line = escapeJSON(line)
		if e.Info {
			line = samples.AppendInfo(line, info)
		}
		line = append(line, '\n')
		e.out.add(line, info.Valid)
		return nil
	}
}

// print writes what is spooled until the count is reached.
func (e *echo) print(ctx context.Context, domain *survey) error {
	var told uint64
	tell := func() {
		if lost, dropped := e.values.Missed(); dropped+lost > told {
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
			return e.silence(e.session, domain)
		case <-ctx.Done():
			_, err := e.out.flush(e.session.stdout)
			return errors.Join(context.Cause(ctx), err)
		}
	}
}
