// Package watch reads every writer of a topic, whatever its partitions, reliability, durability,
// ownership and type, and holds none of them back. It is for recorders, bridges and tools.
//
// No one reader matches all writers, so a [Watcher] opens one for each kind as it turns up.
// Each has the role [qos.Watcher]: it drops and counts what it has no room for, and zdds writers
// do not wait for it.
package watch

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
)

// drainTime is how long the last samples of a writer that has gone may take to be handled.
const drainTime = time.Minute

// A Watcher takes a topic's samples as values of T, each once. K tells the writers' types apart,
// and is struct{} if one reader's type serves for all. The fields must not change once Run is called.
type Watcher[T any, K comparable] struct {
	Participant *dds.Participant
	// Topic may be empty for all topics. Adjust then chooses among them, and K must tell them apart.
	Topic string
	// Open makes a reader of the topic for writers of one type.
	Open func(K, qos.Reader) (*dds.Reader[T], error)
	// Handler returns the function that gets one reader's samples and notices, one call at a time.
	// The arguments are valid until it returns, and an error ends Run.
	Handler func(*dds.Reader[T]) func(*T, *dds.SampleInfo) error

	// Loans spares a copy of each sample, as [dds.Reader.OnLoan] does. The handler must then only read it.
	Loans bool
	// Inline calls the handler on the goroutine that receives, with loans, as [dds.Reader.OnLoan] does.
	// That is the quickest way for a handler that seldom waits. Otherwise each reader has a goroutine.
	Inline bool
	// TypeOf, if it is set, returns a writer's type. It may wait, and is called for several writers at once.
	TypeOf func(context.Context, *dds.Publication) K
	// Adjust, if it is set, has the last word on the QoS for a writer, and can pass the writer over.
	Adjust func(q *qos.Reader, w *dds.Publication) (wanted bool)
	// Gone, if it is set, hears of a writer whose last samples have had time to be handled.
	Gone func(dds.GUID)

	readers readers[T, K]
}

// Raw returns a Watcher that leaves samples serialized, and so needs no type.
// handle may be called from several goroutines at once.
func Raw(p *dds.Participant, topic string, handle func(*dds.Raw, *dds.SampleInfo) error) *Watcher[dds.Raw, dds.RawType] {
	return &Watcher[dds.Raw, dds.RawType]{
		Participant: p, Topic: topic,
		Open: func(t dds.RawType, q qos.Reader) (*dds.Reader[dds.Raw], error) {
			return dds.NewRawReader(p, topic, t, q)
		},
		Handler: func(*dds.Reader[dds.Raw]) func(*dds.Raw, *dds.SampleInfo) error { return handle },
		TypeOf: func(_ context.Context, w *dds.Publication) dds.RawType {
			return dds.RawType{Name: w.TypeName, Keyed: w.Keyed}
		},
	}
}

// Run watches until ctx ends or something fails, and returns the cause. By then its readers
// are closed and no handler is running. It is called once.
func (w *Watcher[T, K]) Run(ctx context.Context) error {
	publications, err := dds.NewPublicationReader(w.Participant)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	var running sync.WaitGroup
	for sample, err := range publications.Samples(ctx) {
		writer := &sample.Value
		switch {
		case err != nil:
			stop(err)
		case writer.Topic != w.Topic && w.Topic != "":
		case !sample.Info.Valid:
			departure := w.readers.depart(writer.GUID)
			running.Go(func() { w.forget(ctx, writer.GUID, departure) })
		default:
			if q, wanted := w.readerFor(writer); wanted {
				policies := fmt.Sprintf("%#v", q)
				w.readers.expect(writer.GUID, policies)
				running.Go(func() {
					if err := w.serve(ctx, writer, policies, q); err != nil {
						stop(err)
					}
				})
			}
		}
	}
	stop(dds.ErrClosed)
	running.Wait()
	_ = publications.Close() // a reader has nothing to lose by closing
	w.readers.closeAll()
	return context.Cause(ctx)
}

func (w *Watcher[T, K]) readerFor(writer *dds.Publication) (q qos.Reader, wanted bool) {
	q = ReaderFor(writer.QoS)
	wanted = w.Adjust == nil || w.Adjust(&q, writer)
	return q, wanted
}

// serve finds or opens the reader of a writer's kind, and reads it if it is new.
func (w *Watcher[T, K]) serve(ctx context.Context, writer *dds.Publication, policies string, q qos.Reader) error {
	k := kind[K]{policies: policies}
	if w.TypeOf != nil {
		k.typ = w.TypeOf(ctx, writer)
	}
	if ctx.Err() != nil {
		return nil
	}
	r, err := w.readers.open(writer.GUID, k, func() (*dds.Reader[T], error) { return w.Open(k.typ, q) })
	if r == nil {
		return err
	}
	handle, take := w.Handler(r.Reader), r.takeCopies
	switch {
	case w.Inline:
		take = r.takeInline
	case w.Loans:
		take = r.TakeLoans
	}
	var refused error
	err = take(ctx, func(v *T, info *dds.SampleInfo) error {
		if w.readers.owns(r, info.Writer) {
			refused = handle(v, info)
		}
		return refused
	})
	if refused == nil && errors.Is(err, dds.ErrClosed) {
		return nil // it was idle, or else Run finds the participant closed too
	}
	return err
}

func (r *reader[T]) takeCopies(ctx context.Context, handle func(*T, *dds.SampleInfo) error) (err error) {
	var value T
	var info dds.SampleInfo
	for err == nil {
		info, err = r.Take(ctx, &value)
		if err == nil {
			err = handle(&value, &info)
		}
	}
	return err
}

// takeInline returns once no call of handle is running or can start.
func (r *reader[T]) takeInline(ctx context.Context, handle func(*T, *dds.SampleInfo) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	var info dds.SampleInfo
	r.OnLoan(func(v *T, arrived dds.SampleInfo) {
		info = arrived
		if err := handle(v, &info); err != nil {
			r.OnLoan(nil)
			stop(err)
		}
	})
	select {
	case <-ctx.Done():
	case <-r.closed:
	}
	stop(dds.ErrClosed)
	r.OnLoan(nil)
	_ = r.WaitHandler(context.Background()) // it fails only if its context ends
	return context.Cause(ctx)
}

// forget drops a writer that has gone, unless it comes back.
func (w *Watcher[T, K]) forget(ctx context.Context, guid dds.GUID, departure int) {
	select {
	case <-ctx.Done():
		return
	case <-time.After(drainTime):
	}
	forgotten := w.readers.forget(guid, departure)
	if forgotten && w.Gone != nil {
		w.Gone(guid)
	}
}

// Drain waits until each reader's queue has been empty once, so that Run loses none of what has
// arrived by now when it ends. The handler must keep up meanwhile, if need be by passing over newer samples.
func (w *Watcher[T, K]) Drain(ctx context.Context) error {
	for _, r := range w.readers.all() {
		for r.Stats().Queued > 0 {
			select {
			case <-ctx.Done():
				return context.Cause(ctx)
			case <-time.After(time.Millisecond):
			}
		}
	}
	return nil
}

// Missed counts the samples that were lost on the way, and those dropped because a handler was too slow.
// A sample that two of the readers miss counts twice.
func (w *Watcher[T, K]) Missed() (lost, dropped uint64) {
	for _, m := range w.MissedByTopic() {
		lost, dropped = lost+m.Lost, dropped+m.Dropped
	}
	return lost, dropped
}

// Misses are the counts of [Watcher.Missed].
type Misses struct{ Lost, Dropped uint64 }

// MissedByTopic is Missed for each topic that has missed any.
func (w *Watcher[T, K]) MissedByTopic() map[string]Misses { return w.readers.missed() }
