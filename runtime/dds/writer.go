package dds

import (
	"context"
	"iter"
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
	// Every generic function is compiled once for each topic type, so the work is left to writer.
	writer  *writer
	content func(*T) content
}

// NewWriter makes a writer. Generated code wraps it, as in NewShapeWriter.
func NewWriter[T any, M Message[T]](p *Participant, topic string, q qos.Writer) (*Writer[T], error) {
	return newWriter(p, topic, q, typeOf(M(new(T))), messageContent[T, M])
}

func newWriter[T any](p *Participant, topic string, q qos.Writer, t topicType, contentOf func(*T) content) (*Writer[T], error) {
	w := new(writer)
	if err := w.open(p, topic, t, q); err != nil {
		return nil, w.fail("making a writer of", err)
	}
	return &Writer[T]{w, contentOf}, nil
}

// Write publishes v, and keeps no reference to it. It blocks only while the history is full
// of samples that readers have not acknowledged, and with a [Store] until v is on disk. A nil v is an error. A panic in v's codec
// reaches the caller, and leaves the writer as it was.
func (w *Writer[T]) Write(ctx context.Context, v *T) error {
	return w.writer.send(ctx, w.content(v), &engine.Outgoing{})
}

// WriteWith is like Write, Dispose or Unregister, with options. It returns the identity that readers see.
func (w *Writer[T]) WriteWith(ctx context.Context, v *T, options WriteOptions) (SampleIdentity, error) {
	return w.writer.sendWith(ctx, w.content(v), &options)
}

// WriteAt is short for WriteWith with only a Time.
func (w *Writer[T]) WriteAt(ctx context.Context, v *T, at time.Time) error {
	return w.writer.sendAt(ctx, w.content(v), at)
}

// Dispose tells readers that the instance with key's key members no longer exists.
func (w *Writer[T]) Dispose(ctx context.Context, key *T) error {
	return w.writer.send(ctx, w.content(key), &engine.Outgoing{Attributes: wire.Attributes{Status: wire.Disposed}})
}

// Unregister tells readers that this writer is done with an instance, and frees what it holds
// for it. The instance is disposed too, unless the QoS says NoAutoDispose.
func (w *Writer[T]) Unregister(ctx context.Context, key *T) error {
	return w.writer.send(ctx, w.content(key), &engine.Outgoing{Attributes: wire.Attributes{Status: wire.Unregistered}})
}

// GUID returns the writer's GUID.
func (w *Writer[T]) GUID() GUID { return guidOf(w.writer.guid) }

// Topic returns the name of the writer's topic.
func (w *Writer[T]) Topic() string { return w.writer.topic }

// QoS returns the writer's QoS.
func (w *Writer[T]) QoS() qos.Writer { return w.writer.QoS() }

// SetQoS changes the policies that are marked live, and matches the writer anew.
// A change to any other is refused with qos.ErrImmutable.
func (w *Writer[T]) SetQoS(q qos.Writer) error { return w.writer.SetQoS(q) }

// WaitMatched waits until the writer has n readers, so that the next sample reaches them.
// If ctx ends first, the error says what stands in the way.
func (w *Writer[T]) WaitMatched(ctx context.Context, n int) error {
	return w.writer.WaitMatched(ctx, n)
}

// WaitAcked waits until every reliable reader has all that was written before the call.
// It does not wait for a reader that is lost, or silent for a whole lease. What such readers have
// missed is reported with [ErrUndelivered], once, by the next WaitAcked or Close.
func (w *Writer[T]) WaitAcked(ctx context.Context) error { return w.writer.WaitAcked(ctx) }

// Acked reports, without waiting, whether WaitAcked would return at once.
func (w *Writer[T]) Acked() bool { return w.writer.Acked() }

// AssertLiveliness shows that the writer is alive, as a write does.
func (w *Writer[T]) AssertLiveliness() error { return w.writer.AssertLiveliness() }

// Close waits for samples to be acknowledged, disposes the writer's instances unless the QoS says
// NoAutoDispose or they are in a [Store], waits for that too, and withdraws the writer. It waits up to Config.Linger in all,
// and reports with [ErrUndelivered] what readers lack then. A second call returns nil.
func (w *Writer[T]) Close() error { return w.writer.Close() }

// Status returns a snapshot of the writer's statuses. Events tells of each change.
func (w *Writer[T]) Status() WriterStatus { return w.writer.Status() }

// Events takes the writer's events, in order, for as long as the loop runs. They are kept
// from the writer's creation, up to the latest 1024, and each goes to one taker. The loop's
// body may do anything, Close included. When ctx ends or the writer closes, Events yields
// that error and stops.
func (w *Writer[T]) Events(ctx context.Context) iter.Seq2[Event, error] { return w.writer.Events(ctx) }

// Stats returns the writer's figures.
func (w *Writer[T]) Stats() Stats { return w.writer.Stats() }
