package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/doctor"
	"github.com/zdds-go/zdds/cmd/zdds/internal/topictype"
	"github.com/zdds-go/zdds/internal/settle"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/runtime/watch"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

// openWriter returns a writer that the topic's readers have matched.
func (c *pubCommand) openWriter(ctx context.Context, s *session, domain *survey, t *topic, typ *topictype.Type) (*dds.Writer[dynamic.Value], error) {
	if consumed := t.withoutWatchers(); len(consumed.readers) > 0 {
		t = consumed
	}
	if err := refuseCalls(domain, t); err != nil {
		return nil, err
	}
	partitions, err := c.partitions(t)
	if err != nil {
		return nil, err
	}
	readers := slices.DeleteFunc(slices.Clone(t.readers), func(r dds.Subscription) bool { return !qos.SharePartition(partitions, r.QoS.Partitions) })
	description := typ.New().CDRType()
	var q qos.Writer
	if c.offered != nil {
		q = *c.offered
	} else {
		satisfy(&q, readers, description.XCDR1)
	}
	q.Partitions, q.Strength, q.NoAutoDispose = partitions, cmp.Or(c.Strength, q.Strength), true
	if c.endless() {
		q.History = qos.KeepLast(1) // a reader that was out of reach must not get a backlog of commands
	}
	if adapted, err := ros2.AdaptWriter(q, description); err == nil && typ.ROS {
		q = adapted
	}
	q.TypeName = typ.Name
	if c.BestEffort {
		q.Reliability = qos.BestEffort
	}
	for _, r := range readers {
		if doctor.HashesDiffer(q.UserData, r.QoS.UserData) {
			return nil, fmt.Errorf("reader %v has another definition of %q, and would misread the samples", r.GUID, shownType(typ.Name))
		}
	}
	w, err := dds.NewDynamicWriter(domain.Participant, t.name, typ.Type, q)
	if err != nil {
		return nil, err
	}
	if err := s.await(ctx, time.Duration(c.Timeout), func(ctx context.Context) error { return awaitReader(ctx, w) }); err != nil {
		return nil, err
	}
	all, cancel := context.WithTimeout(ctx, settle.ReplyTime)
	defer cancel()
	if err := w.WaitMatched(all, len(slices.DeleteFunc(w.Status().Readers, uncounted))); err != nil && ctx.Err() == nil {
		s.note("warning: going on, though some readers may miss the first samples: %s", reason(err))
	}
	// A best-effort reader never says that it knows the writer, so it is given time to.
	if slices.ContainsFunc(w.Status().Readers, func(r dds.MatchedReader) bool { return r.QoS.Reliability == qos.BestEffort }) {
		time.Sleep(settle.QuietTime / 3)
	}
	return w, nil
}

func uncounted(r dds.MatchedReader) bool { return r.QoS.Role == qos.Watcher }

// awaitReader waits for one that counts. Its error tells of those that do not, since the user can see them.
func awaitReader(ctx context.Context, w *dds.Writer[dynamic.Value]) error {
	err := w.WaitMatched(ctx, 1)
	if errors.Is(err, context.DeadlineExceeded) && slices.ContainsFunc(w.Status().Readers, uncounted) {
		return noTopic{err, reason(err) + "; a recorder or another watcher is there, and does not count; to send all the same, run zdds echo on the topic too"}
	}
	return err
}

// partitions returns where to write. Partitions often keep robots apart, so it never picks several.
func (c *pubCommand) partitions(t *topic) ([]string, error) {
	if c.Partition == nil && c.offered != nil {
		return c.offered.Partitions, nil
	}
	if c.Partition != nil || len(t.readers) == 0 {
		return c.Partition, nil
	}
	var names []string
	for _, r := range t.readers {
		names = append(names, watch.PartitionNames(r.QoS.Partitions)...)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	common := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return slices.ContainsFunc(t.readers, func(r dds.Subscription) bool { return !qos.SharePartition([]string{name}, r.QoS.Partitions) })
	})
	if len(common) == 0 {
		return nil, badCall{fmt.Errorf("the readers are in different partitions; choose with --partition among %s", abridged(names))}
	}
	return common[:1], nil
}

// satisfy raises an offer to what every reader requests, as far as a writer can.
func satisfy(q *qos.Writer, readers []dds.Subscription, allowsXCDR1 bool) {
	shortest := func(a, b time.Duration) time.Duration { return min(cmp.Or(a, b), cmp.Or(b, a)) }
	accepted := qos.XCDR1 | qos.XCDR2
	for i, r := range readers {
		if i == 0 {
			q.Ownership = r.QoS.Ownership
		}
		q.Durability = max(q.Durability, min(r.QoS.Durability, qos.TransientLocal))
		q.Deadline, q.Lease = shortest(q.Deadline, r.QoS.Deadline), shortest(q.Lease, r.QoS.Lease)
		q.Liveliness = max(q.Liveliness, r.QoS.Liveliness)
		q.DestinationOrder = max(q.DestinationOrder, r.QoS.DestinationOrder)
		q.Presentation.Scope = max(q.Presentation.Scope, r.QoS.Presentation.Scope)
		accepted &= r.QoS.Representation
	}
	// Where the readers have no encoding in common, the writer suits each vendor's default.
	if accepted == qos.XCDR2 || accepted == qos.XCDR1 && allowsXCDR1 {
		q.Representation = accepted
	}
}
