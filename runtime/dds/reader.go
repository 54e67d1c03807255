package dds

import (
	"context"
	"iter"
	"math"
	"slices"

	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
)

// A Reader receives values of type T from one topic, and keeps them until they are taken.
// Each sample goes to one taker, whether that is a call or the handler.
type Reader[T any] struct {
	// Every generic function is compiled once for each topic type, so the work is left to reader.
	reader *reader
	target func(*T) engine.Target
}

// NewReader makes a reader. Generated code wraps it, as in NewShapeReader.
func NewReader[T any, M Message[T]](p *Participant, topic string, q qos.Reader) (*Reader[T], error) {
	return newReader(p, topic, q, typeOf(M(new(T))), nil, messageTarget[T, M])
}

// NewFilteredReader makes a reader whose history admits only the values that keep accepts. It is for
// conditions that [qos.Where] cannot state: writers cannot apply it, so they still send all.
// keep is called like a handler, and must not hold on to its argument. Nil accepts all.
func NewFilteredReader[T any, M Message[T]](p *Participant, topic string, q qos.Reader, keep func(*T) bool) (*Reader[T], error) {
	if keep == nil {
		return NewReader[T, M](p, topic, q)
	}
	target, v := messageTarget[T, M], new(T)
	return newReader(p, topic, q, typeOf(M(new(T))), &engine.Filter{Into: target(v), Keep: func() bool { return keep(v) }}, target)
}

func newReader[T any](p *Participant, topic string, q qos.Reader, t topicType, filter *engine.Filter, target func(*T) engine.Target) (*Reader[T], error) {
	r := new(reader)
	if err := r.open(p, topic, t, q, filter); err != nil {
		return nil, r.fail("making a reader of", err)
	}
	return &Reader[T]{r, target}, nil
}

// Take waits for the oldest sample and decodes it into v, reusing v's memory.
// If the info is not Valid, the sample is a notice of its instance's state, and v holds only the key.
// A nil v is an error. A panic in v's codec reaches the caller, and costs only that sample.
func (r *Reader[T]) Take(ctx context.Context, v *T) (info SampleInfo, err error) {
	err = r.take(ctx, nil, v, &info)
	return info, err
}

// TakeInstance is like Take, for the samples of one instance.
func (r *Reader[T]) TakeInstance(ctx context.Context, of Instance, v *T) (info SampleInfo, err error) {
	err = r.take(ctx, &of, v, &info)
	return info, err
}

func (r *Reader[T]) take(ctx context.Context, of *Instance, v *T, info *SampleInfo) error {
	if v == nil {
		return r.reader.fail("taking from", errNilValue)
	}
	return r.reader.take(ctx, of, r.target(v), info)
}

// TryTake is like Take, but reports false instead of waiting or failing.
func (r *Reader[T]) TryTake(v *T) (info SampleInfo, ok bool) {
	ok = v != nil && r.reader.tryTake(r.target(v), &info)
	return info, ok
}

// TakeBatch waits for one sample, takes as many more as are queued and fit, and returns
// their number. It reuses the memory of batch's values.
func (r *Reader[T]) TakeBatch(ctx context.Context, batch []Sample[T]) (n int, err error) {
	if len(batch) == 0 {
		return 0, nil
	}
	if err := r.reader.take(ctx, nil, r.target(&batch[0].Value), &batch[0].Info); err != nil {
		return 0, err
	}
	for n = 1; n < len(batch) && r.reader.tryTake(r.target(&batch[n].Value), &batch[n].Info); {
		n++
	}
	return n, nil
}

// Samples takes samples for as long as the loop runs. Each value is new, and the caller's to
// keep. When ctx ends or the reader closes, it yields that error and stops.
func (r *Reader[T]) Samples(ctx context.Context) iter.Seq2[Sample[T], error] {
	return func(yield func(Sample[T], error) bool) {
		s := new(Sample[T])
		for {
			var zero T
			s.Value = zero
			if err := r.reader.take(ctx, nil, r.target(&s.Value), &s.Info); err != nil {
				yield(Sample[T]{}, err)
				return
			}
			if !yield(*s, nil) {
				return
			}
		}
	}
}

// OnSample has handle called with each sample, queued ones first, one call at a time. v is
// valid only during the call. Nil removes the handler.
//
// The call is made on the goroutine that received the sample, which is the quickest way to get
// it. A handler may nevertheless block, write, wait or close: another goroutine then takes
// over receiving, and this reader's samples queue in order. The first call that is slow can delay
// the participant's other topics by up to 30 ms. After it the handler has a goroutine of its own.
func (r *Reader[T]) OnSample(handle func(v *T, info SampleInfo)) { r.setHandler(handle, false) }

// WaitHandler waits until no call of the handler or the filter is running. After Close, or after
// OnSample(nil), that is when the last one has returned. The handler itself must not call it.
func (r *Reader[T]) WaitHandler(ctx context.Context) error {
	return r.reader.fail("waiting for the handler of", r.reader.core.WaitHandler(ctx))
}

// Read returns copies of the queued samples, and leaves them queued.
func (r *Reader[T]) Read() []Sample[T] { return r.read(nil) }

// ReadInstance is like Read, for the samples of one instance.
func (r *Reader[T]) ReadInstance(of Instance) []Sample[T] { return r.read(&of) }

// ReadBatch is like Read, for as many of the oldest samples as fit, and returns their number.
// It reuses the memory of batch's values.
func (r *Reader[T]) ReadBatch(batch []Sample[T]) (n int) {
	r.reader.core.Read(nil, len(batch), func(int) engine.Target { return r.target(&batch[n].Value) }, func(s *history.Sample) {
		batch[n].Info.set(s)
		n++
	})
	return n
}

func (r *Reader[T]) read(of *Instance) []Sample[T] {
	return r.collect(func(next func(left int) engine.Target, decoded func(*history.Sample)) {
		r.reader.core.Read((*wire.KeyHash)(of), math.MaxInt, next, decoded)
	})
}

// Current returns a copy of the latest value of each instance that is alive, ordered by Instance.
// Info.Read is false in those that are new since the last call.
//
// It takes the queued samples, unless a handler is set, and the reader keeps the latest of each
// instance for later calls. It also keeps those that others take. Before the first call, that is
// limited to values of up to 4 KiB and 4 MiB in all, unless the reader is durable and keeps the last one.
// With qos.KeepLast(1), a reader holds no writer back however seldom this is called.
func (r *Reader[T]) Current() []Sample[T] { return r.collect(r.reader.core.Current) }

// collect returns the samples that each decodes.
func (r *Reader[T]) collect(each func(next func(left int) engine.Target, decoded func(*history.Sample))) (samples []Sample[T]) {
	next := new(Sample[T])
	each(func(left int) engine.Target {
		samples, *next = slices.Grow(samples, left), Sample[T]{}
		return r.target(&next.Value)
	}, func(s *history.Sample) {
		next.Info.set(s)
		samples = append(samples, *next)
	})
	return samples
}

// Lookup returns the instance with key's key members and its state, if the reader knows it.
func (r *Reader[T]) Lookup(key *T) (i Instance, state InstanceState, ok bool) {
	if key == nil {
		return i, state, false
	}
	return r.reader.lookup(key, r.target(key).Message)
}

// GUID returns the reader's GUID.
func (r *Reader[T]) GUID() GUID { return guidOf(r.reader.guid) }

// Topic returns the name of the reader's topic.
func (r *Reader[T]) Topic() string { return r.reader.topic }

// QoS returns the reader's QoS.
func (r *Reader[T]) QoS() qos.Reader { return r.reader.QoS() }

// SetQoS changes the policies that are marked live, and matches the reader anew.
// A change to any other is refused with qos.ErrImmutable.
func (r *Reader[T]) SetQoS(q qos.Reader) error { return r.reader.SetQoS(q) }

// Ready returns a channel, for select, that can be received from while samples are queued.
// Follow a receive with TryTake. The channel is closed with the reader.
func (r *Reader[T]) Ready() <-chan struct{} { return r.reader.Ready() }

// WaitMatched waits until the reader has n writers. If ctx ends first, the error says what
// stands in the way.
func (r *Reader[T]) WaitMatched(ctx context.Context, n int) error {
	return r.reader.WaitMatched(ctx, n)
}

// Close discards the queued samples, ends every wait and withdraws the reader. It does not
// wait for a handler that is running; WaitHandler does. A second call returns nil.
func (r *Reader[T]) Close() error { return r.reader.Close() }

// Status returns a snapshot of the reader's statuses. Events tells of each change.
func (r *Reader[T]) Status() ReaderStatus { return r.reader.Status() }

// ReportLost counts a sample that was taken as lost after all, as a bridge may when it cannot pass one on.
func (r *Reader[T]) ReportLost(info SampleInfo) { r.reader.ReportLost(info) }

// ReportRejected counts a sample that was taken as [RejectedByApplication].
func (r *Reader[T]) ReportRejected(info SampleInfo) { r.reader.ReportRejected(info) }

// Events takes the reader's events, in order, for as long as the loop runs. They are kept
// from the reader's creation, up to the latest 1024, and each goes to one taker. The loop's
// body may do anything, Close included. When ctx ends or the reader closes, Events yields
// that error and stops.
func (r *Reader[T]) Events(ctx context.Context) iter.Seq2[Event, error] { return r.reader.Events(ctx) }

// Stats returns the reader's figures.
func (r *Reader[T]) Stats() Stats { return r.reader.Stats() }
