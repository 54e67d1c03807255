package dds

import (
	"context"
	"fmt"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// Message is a pointer to a type that zddsgen generated.
type Message[T any] interface {
	*T
	cdr.Message
}

// A Writer publishes values of type T on one topic.
type Writer[T any] struct {
	*writer
	message func(*T) cdr.Message // nil if T is Raw
}

// NewWriter makes a writer. Generated code wraps it, as in NewShapeWriter.
func NewWriter[T any, M Message[T]](p *Participant, topic string, q qos.Writer) (*Writer[T], error) {
	return newWriter(p, topic, q, typeOf(M(new(T))), func(v *T) cdr.Message { return M(v) })
}

func newWriter[T any](p *Participant, topic string, q qos.Writer, t topicType, message func(*T) cdr.Message) (*Writer[T], error) {
	w := new(writer)
	if err := w.open(p, topic, t, q); err != nil {
		return nil, w.fail("making a writer of", err)
	}
	return &Writer[T]{w, message}, nil
}

// Write publishes v, and keeps no reference to it. It blocks only while the history is full
// of samples that readers have not acknowledged.
func (w *Writer[T]) Write(ctx context.Context, v *T) error { return w.send(ctx, v, 0, 0) }

// WriteAt is like Write, with a source timestamp other than the present.
func (w *Writer[T]) WriteAt(ctx context.Context, v *T, at time.Time) error {
	if !at.After(time.Unix(0, 0)) || at.After(wire.MaxTimestamp.Time()) {
		return w.fail("writing", fmt.Errorf("timestamp %v is outside 1970 to 2106", at))
	}
	return w.send(ctx, v, 0, wire.Timestamp(at.UnixNano()))
}

// Dispose tells readers that the instance with key's key members no longer exists.
func (w *Writer[T]) Dispose(ctx context.Context, key *T) error {
	return w.send(ctx, key, wire.Disposed, 0)
}

// Unregister tells readers that this writer is done with an instance, and frees what it holds
// for it. The instance is disposed too, unless the QoS says NoAutoDispose.
func (w *Writer[T]) Unregister(ctx context.Context, key *T) error {
	return w.send(ctx, key, wire.Unregistered, 0)
}

func (w *Writer[T]) send(ctx context.Context, v *T, status wire.Status, at wire.Timestamp) (err error) {
	o := engine.Outgoing{Status: status, Timestamp: at}
	if w.message != nil {
		o.Message = w.message(v)
	} else {
		err = any(v).(*Raw).describe(&o)
	}
	if err == nil {
		err = w.core.Write(ctx, &o)
	}
	if err != nil {
		return w.fail("writing", err)
	}
	return nil
}
