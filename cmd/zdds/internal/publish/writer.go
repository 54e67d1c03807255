package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/exit"
	"github.com/zdds-go/zdds/cmd/zdds/internal/shown"
	"github.com/zdds-go/zdds/cmd/zdds/internal/survey"
	"github.com/zdds-go/zdds/cmd/zdds/internal/topictype"
	"github.com/zdds-go/zdds/cmd/zdds/internal/waiting"
	"github.com/zdds-go/zdds/internal/rosnames"
	"github.com/zdds-go/zdds/internal/rostype"
	"github.com/zdds-go/zdds/internal/settle"
	"github.com/zdds-go/zdds/internal/vendors"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/runtime/watch"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

// openWriter returns a writer that the topic's readers have matched.
func (o *Options) openWriter(ctx context.Context, domain *survey.Survey, t survey.Topic, typ *topictype.Type) (*dds.Writer[dynamic.Value], error) {
	if consumed := t.WithoutWatchers(); len(consumed.Readers) > 0 {
		t = consumed
	}
	if err := refuseCalls(domain, t); err != nil {
		return nil, err
	}
	partitions, err := o.partitions(t)
	if err != nil {
		return nil, err
	}
	readers := slices.DeleteFunc(slices.Clone(t.Readers), func(r dds.Subscription) bool { return !qos.SharePartition(partitions, r.QoS.Partitions) })
	description := typ.New().CDRType()
	var q qos.Writer
	if o.Profile != nil {
		q = *o.Profile
	} else {
		satisfy(&q, readers, description.XCDR1)
	}
	q.Partitions, q.Strength, q.NoAutoDispose = partitions, cmp.Or(o.Strength, q.Strength), true
	if o.endless() {
		q.History = qos.KeepLast(1) // a reader that was out of reach must not get a backlog of commands
	}
	if adapted, err := ros2.AdaptWriter(q, description); err == nil && typ.ROS {
		q = adapted
	}
	q.TypeName = typ.Name
	if o.BestEffort {
		q.Reliability = qos.BestEffort
	}
	for _, r := range readers {
		if rostype.HashesDiffer(q.UserData, r.QoS.UserData) {
			return nil, fmt.Errorf("reader %v has another definition of %q, and would misread the samples", r.GUID, shown.Type(typ.Name))
		}
	}
	w, err := dds.NewDynamicWriter(domain.Participant, t.Name, typ.Type, q)
	if err != nil {
		return nil, err
	}
	if err := o.Limit.Await(ctx, func(ctx context.Context) error { return awaitReader(ctx, w) }); err != nil {
		return nil, err
	}
	all, cancel := context.WithTimeout(ctx, settle.ReplyTime)
	defer cancel()
	if err := settle.AwaitReaders(all, w); err != nil && ctx.Err() == nil {
		o.Note("warning: going on, though some readers may miss the first samples: %s", waiting.Reason(err))
	}
	// A best-effort reader never says that it knows the writer, so it is given time to.
	if slices.ContainsFunc(w.Status().Readers, func(r dds.MatchedReader) bool { return r.QoS.Reliability == qos.BestEffort }) {
		time.Sleep(settle.GraceTime)
	}
	return w, nil
}

// awaitReader waits for one that counts. Its error tells of those that do not, since the user can see them.
func awaitReader(ctx context.Context, w *dds.Writer[dynamic.Value]) error {
	err := w.WaitMatched(ctx, 1)
	if errors.Is(err, context.DeadlineExceeded) && slices.ContainsFunc(w.Status().Readers, settle.Uncounted) {
		return waiting.Missing{Err: err, Reason: waiting.Reason(err) + "; a recorder or another watcher is there, and does not count; to send all the same, run zdds echo on the topic too"}
	}
	return err
}

// partitions returns where to write. Partitions often keep robots apart, so it never picks several.
func (o *Options) partitions(t survey.Topic) ([]string, error) {
	if o.Partitions == nil && o.Profile != nil {
		return o.Profile.Partitions, nil
	}
	if o.Partitions != nil || len(t.Readers) == 0 {
		return o.Partitions, nil
	}
	var names []string
	for _, r := range t.Readers {
		names = append(names, watch.PartitionNames(r.QoS.Partitions)...)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	common := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return slices.ContainsFunc(t.Readers, func(r dds.Subscription) bool { return !qos.SharePartition([]string{name}, r.QoS.Partitions) })
	})
	if len(common) == 0 {
		return nil, exit.Errorf(exit.BadCall, "the readers are in different partitions; choose with --partition among %s", shown.Abridged(names))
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

// refuseCalls keeps pub from a service's topic on Cyclone DDS, whose readers would take the start of a sample for a header.
func refuseCalls(domain *survey.Survey, t survey.Topic) error {
	service, ok := rosnames.ServiceOf(t.Name)
	onCyclone := func(r dds.Subscription) bool {
		owner, _ := domain.LookupParticipant(r.GUID)
		return owner.Vendor == vendors.Cyclone
	}
	if ok && slices.ContainsFunc(t.Readers, onCyclone) {
		return exit.Errorf(exit.BadCall, "%q is part of a ROS service, whose nodes would misread a plain sample; use zdds call %s", t.Name, service)
	}
	return nil
}
