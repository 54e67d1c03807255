package main

import (
	"bytes"
	"cmp"
	"context"
	"math/rand/v2"

	"github.com/zdds-go/zdds/runtime/dds"
)

var writerListeners = map[dds.EventKind]string{
	dds.Matched:           "on_publication_matched",
	dds.Unmatched:         "on_publication_matched",
	dds.IncompatibleQoS:   "on_offered_incompatible_qos",
	dds.InconsistentTopic: "on_inconsistent_topic",
	dds.DeadlineMissed:    "on_offered_deadline_missed",
	dds.LivelinessLost:    "on_liveliness_lost",
}

// axis is one coordinate of a shape that bounces between 0 and limit.
type axis struct{ at, speed, limit int32 }

func newAxis(limit int32) axis { return axis{rand.Int32N(limit), 3, limit} }

func (x *axis) advance() int32 {
	if next := x.at + x.speed; next < 0 || next > x.limit {
		x.speed = -x.speed
	}
	x.at += x.speed
	return x.at
}

func (a *app) runPublisher(ctx context.Context, topics []string) error {
	colors := numbered(cmp.Or(a.color, "BLUE"), a.instances)
	var writers []*dds.Writer[ShapeType]
	for _, topic := range topics {
		w, err := NewShapeTypeWriter(a.participant, topic, a.writer)
		if err != nil {
			return err
		}
		a.out.Printf("Create writer for topic: %s color: %s", topic, colors[0])
		a.watch(topic, w.Events(ctx), writerListeners)
		writers = append(writers, w)
	}

	shape := ShapeType{Shapesize: int32(a.size), AdditionalPayloadSize: bytes.Repeat([]byte{255}, a.ballast)}
	forEach := func(do func(*dds.Writer[ShapeType]) error) error {
		for _, w := range writers {
			for _, shape.Color = range colors {
				if err := do(w); err != nil {
					return err
				}
			}
		}
		return nil
	}
	x, y := newAxis(240), newAxis(270)
	err := a.every(ctx, a.writePeriod, func() error {
		shape.X, shape.Y = x.advance(), y.advance()
		if a.size == 0 {
			if int(shape.Shapesize) == a.sizeModulo {
				shape.Shapesize = 0
			}
			shape.Shapesize++
		}
		return forEach(func(w *dds.Writer[ShapeType]) error {
			err := w.Write(ctx, &shape)
			if err == nil && a.printWrites {
				a.printShape(w.Topic(), &shape)
			}
			return err
		})
	})
	if err != nil || a.ending == nil {
		return err
	}
	return forEach(func(w *dds.Writer[ShapeType]) error { return a.ending(w, context.WithoutCancel(ctx), &shape) })
}
