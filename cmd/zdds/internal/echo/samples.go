package echo

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/follow"
	"github.com/zdds-go/zdds/cmd/zdds/internal/shown"
	"github.com/zdds-go/zdds/cmd/zdds/internal/survey"
	"github.com/zdds-go/zdds/internal/rostype"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

// Samples prints a line for each sample of a topic that has a writer. It drops those that out is too slow for.
func Samples(ctx context.Context, domain *survey.Survey, t survey.Topic, o *Options, out io.Writer) error {
	o.noteUnheard(t)
	values, err := o.follow(ctx, domain, t)
	if err != nil {
		return err
	}
	e := &echo{Options: o, values: values, spool: newSpool(o.Count)}
	values.Adjust, values.Handler, values.Notices = e.adjust, e.printer, o.Info
	values.Backlog, values.Full = spoolSize, e.spool.full
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() { stop(e.values.Run(ctx)) }()
	return e.print(ctx, domain, out)
}

// An echo takes samples on one goroutine for each reader, and prints them on another.
type echo struct {
	*Options
	values     *follow.Values
	spool      *spool
	toldOfHash bool
}

// adjust also warns, once, of a ROS writer whose message is not the one in the files.
func (e *echo) adjust(q *qos.Reader, w *dds.Publication) (wanted bool) {
	typ := e.values.First
	if !e.toldOfHash && (e.values.Fixed || !w.HasTypeInformation) && rostype.HashesDiffer(typ.AdaptReader(*q).UserData, w.QoS.UserData) {
		e.Note("warning: writer %v has another definition of %s, so values may be wrong", w.GUID, shown.Type(typ.Name))
		e.toldOfHash = true
	}
	return e.Options.adjust(q, w)
}

// printer returns a function that spools one reader's samples.
func (e *echo) printer() func(*dynamic.Value, *dds.SampleInfo) error {
	var line []byte
	return func(v *dynamic.Value, info *dds.SampleInfo) (err error) {
		line, err = e.appendLine(line[:0], v, info)
		if err != nil {
			return err
		}
		e.spool.add(line, info.Valid)
		return nil
	}
}

// print writes what is spooled until the count is reached.
func (e *echo) print(ctx context.Context, domain *survey.Survey, out io.Writer) error {
	var told uint64
	tell := func() {
		if lost, dropped := e.values.Missed(); dropped+lost > told {
			e.Note("so far, %s dropped because the output was too slow, and %d lost on the way", shown.Counted(dropped, "sample"), lost)
			told = dropped + lost
		}
	}
	defer tell()
	for tick := time.Tick(time.Second); ; {
		var silence <-chan time.Time
		if e.Timeout > 0 {
			silence = time.After(e.Timeout - time.Since(e.spool.flushed))
		}
		select {
		case <-e.spool.ready:
			complete, err := e.spool.flush(out)
			if complete || err != nil {
				return err
			}
		case <-tick:
			tell()
		case <-silence:
			return e.silence(domain)
		case <-ctx.Done():
			_, err := e.spool.flush(out)
			return errors.Join(context.Cause(ctx), err)
		}
	}
}
