// Package echo prints a topic's samples as JSON, from the network or from a recording, or measures its traffic.
package echo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/exit"
	"github.com/zdds-go/zdds/cmd/zdds/internal/follow"
	"github.com/zdds-go/zdds/cmd/zdds/internal/samples"
	"github.com/zdds-go/zdds/cmd/zdds/internal/shown"
	"github.com/zdds-go/zdds/cmd/zdds/internal/survey"
	"github.com/zdds-go/zdds/cmd/zdds/internal/topictype"
	"github.com/zdds-go/zdds/internal/partition"
	"github.com/zdds-go/zdds/internal/rosnames"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

// Options say which samples are wanted, and in what form.
type Options struct {
	// Count, unless zero, ends the run after so many samples or reports.
	Count uint64
	// Timeout, unless zero, ends it when no sample comes for that long.
	Timeout time.Duration
	// Info adds times and source to each sample, and shows instances that end.
	Info bool
	// Where is a content filter, or empty.
	Where string
	// Partitions is nil for all.
	Partitions []string
	BestEffort bool
	// Profile, unless nil, is the QoS to request instead of the one that suits each writer.
	Profile *qos.Reader
	Source  topictype.Source
	Note    shown.Note
	// Mismatches is told of the readers that are opened, so that the log can pass over what is no news.
	Mismatches *follow.Mismatches
}

// follow finds a topic's type, and returns what reads its values once it has a handler.
func (o *Options) follow(ctx context.Context, domain *survey.Survey, t survey.Topic) (*follow.Values, error) {
	typ, err := o.Source.Resolve(ctx, domain, t)
	if err != nil {
		return nil, err
	}
	values := &follow.Values{Participant: domain.Participant, Topic: t.Name, First: typ, Fixed: o.Source.FromFiles(), Warn: o.warn}
	o.Mismatches.Expect(domain.Participant, values.OfOtherTypes)
	return values, nil
}

// appendLine appends the line that shows a sample.
func (o *Options) appendLine(line []byte, v *dynamic.Value, info *dds.SampleInfo) ([]byte, error) {
	line, err := v.AppendJSON(line)
	if err != nil {
		return line, err
	}
	line = shown.EscapeJSON(line)
	if o.Info {
		line = samples.AppendInfo(line, info)
	}
	return append(line, '\n'), nil
}

// noteUnheard says what of a topic will not be shown.
func (o *Options) noteUnheard(t survey.Topic) {
	o.noteMismatches(t.Writers)
	o.noteUnseenCalls(t.Name)
}

// noteMismatches says which writers the flags keep echo from hearing.
func (o *Options) noteMismatches(writers []dds.Publication) {
	var q qos.Reader
	anyWanted := false
	for _, w := range writers {
		wanted := o.adjust(&q, &w)
		anyWanted = anyWanted || wanted
		if mismatches := qos.Mismatches(w.QoS, q); wanted && o.Profile != nil && len(mismatches) > 0 {
			o.Note("warning: writer %v does not match the profile: %s", w.GUID, mismatches[0].Cause())
		}
	}
	if !anyWanted {
		o.Note("no writer is in %q yet; one is in %s", q.Partitions, partition.Describe(writers[0].QoS.Partitions))
	}
}

// noteUnseenCalls says which of a ROS service's requests and replies never reach a watcher.
func (o *Options) noteUnseenCalls(topic string) {
	if rosnames.IsRequests(topic) {
		o.Note("only the requests of clients on Cyclone DDS are shown: on Fast DDS a reader of requests takes the service offline, and zdds sends them to the server alone")
	} else if rosnames.IsService(topic) {
		o.Note("the replies of zdds servers are not shown, since each goes to its client alone")
	}
}

// adjust applies the flags to the QoS that suits a writer.
func (o *Options) adjust(q *qos.Reader, w *dds.Publication) (wanted bool) {
	if o.Profile != nil {
		// A profile's history is sized for its program. Kept, it would drop samples that echo could print.
		history, limits := q.History, q.Limits
		*q = o.Profile.Clone()
		q.History, q.Limits = history, limits
	}
	q.Role = qos.CountedWatcher // a writer that waits for a reader is often being tried out with echo
	if o.Where != "" {
		q.Filter = qos.Where(o.Where)
	}
	if o.BestEffort {
		q.Reliability, q.Durability = qos.BestEffort, qos.Volatile
	}
	if o.Partitions != nil {
		q.Partitions = o.Partitions
	}
	return o.Partitions == nil && o.Profile == nil || qos.SharePartition(w.QoS.Partitions, q.Partitions)
}

// silence is the error of a run that has timed out. It names a likely cause.
func (o *Options) silence(domain *survey.Survey) error {
	text := fmt.Sprintf("no sample came for %v", o.Timeout)
	for _, problem := range domain.Diagnose().Problems {
		if problem.Topic != "" && !o.Mismatches.Expected(problem.Other, problem.Endpoint) {
			return exit.Errorf(exit.Timeout, "%s: %s", text, shown.Escape(problem.String()))
		}
	}
	return exit.Errorf(exit.Timeout, "%s", text)
}

// warn says why values of a writer may be missing.
func (o *Options) warn(writer dds.GUID, cause error) {
	switch other, ok := errors.AsType[*xtypes.Mismatch](cause); {
	case ok:
		o.Note("warning: writer %v has another version of the type at %s; to see all that it sends, leave out --idl and --type", writer, cmp.Or(other.Member, "its root"))
	case errors.Is(cause, cdr.ErrMalformed) || errors.Is(cause, cdr.ErrValue):
		o.Note("warning: dropping the samples of writer %v that do not fit the type: %v", writer, cause)
	default:
		o.Note("warning: writer %v does not give its type, so members may be missing: %s", writer, topictype.WhyMissing(cause))
	}
}
