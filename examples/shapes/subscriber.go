package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
)

var readerListeners = map[dds.EventKind]string{
	dds.Matched:            "on_subscription_matched",
	dds.Unmatched:          "on_subscription_matched",
	dds.IncompatibleQoS:    "on_requested_incompatible_qos",
	dds.InconsistentTopic:  "on_inconsistent_topic",
	dds.DeadlineMissed:     "on_requested_deadline_missed",
	dds.LivelinessLost:     "on_liveliness_changed",
	dds.LivelinessRegained: "on_liveliness_changed",
	dds.SampleLost:         "on_sample_lost",
	dds.SampleRejected:     "on_sample_rejected",
}

var stateNames = map[dds.InstanceState]string{
	dds.Disposed:  "NOT_ALIVE_DISPOSED_INSTANCE_STATE",
	dds.NoWriters: "NOT_ALIVE_NO_WRITERS_INSTANCE_STATE",
}

func (a *app) runSubscriber(ctx context.Context, topics []string) error {
	a.reader.Filter = filterOf(a.color, a.filter)
	var readers []*dds.Reader[ShapeType]
	for _, topic := range topics {
		r, err := NewShapeTypeReader(a.participant, topic, a.reader)
		if _, ok := errors.AsType[*qos.FilterError](err); ok {
			return fmt.Errorf("failed to create content filtered topic: %w", err)
		}
		if err != nil {
			return err
		}
		a.out.Println("Create reader for topic:", topic)
		a.watch(topic, r.Events(ctx), readerListeners)
		readers = append(readers, r)
	}
	return a.every(ctx, a.readPeriod, func() error {
		for _, r := range readers {
			for _, s := range a.collect(r) {
				if s.Info.Valid {
					a.printShape(r.Topic(), &s.Value)
				} else if s.Info.State != dds.Alive { // the other vendors' programs have no line for a writer that is back
					a.out.Printf("%-10s %-10s %s", r.Topic(), s.Value.Color, stateNames[s.Info.State])
				}
			}
		}
		return nil
	})
}

// collect returns what a reader holds now. It polls, since the read period is what lets a
// history's depth or a lifespan show.
func (a *app) collect(r *dds.Reader[ShapeType]) (samples []dds.Sample[ShapeType]) {
	if a.readOnly {
		samples = r.Read()
	} else {
		for range r.Stats().Queued {
			var shape ShapeType
			if info, ok := r.TryTake(&shape); ok {
				samples = append(samples, dds.Sample[ShapeType]{Value: shape, Info: info})
			}
		}
	}
	if !a.inArrivalOrder {
		slices.SortStableFunc(samples, func(a, b dds.Sample[ShapeType]) int { return cmp.Compare(a.Value.Color, b.Value.Color) })
	}
	return samples
}
