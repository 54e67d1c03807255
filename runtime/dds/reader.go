package dds

import (
	"context"
	"iter"

	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// A Reader receives values of type T from one topic, and keeps them until they are taken.
// Each sample goes to one taker, whether that is a call or the handler.
type Reader[T any] struct {
	*reader
	message func(*T) cdr.Message // nil if T is Raw or of a built-in topic
}

// NewReader makes a reader. Generated code wraps it, as in NewShapeReader.
func NewReader[T any, M Message[T]](p *Participant, topic string, q qos.Reader) (*Reader[T], error) {
	return NewFilteredReader[T, M](p, topic, q, nil)
}

// NewFilteredReader makes a reader whose history admits only the values that keep accepts.
// keep is called like a handler, and must not hold on to its argument.
func NewFilteredReader[T any, M Message[T]](p *Participant, topic string, q qos.Reader, keep func(*T) bool) (*Reader[T], error) {
	return newReader(p, topic, q, typeOf(M(new(T))), func(v *T) cdr.Message { return M(v) }, keep)
}

func newReader[T any](p *Participant, topic string, q qos.Reader, t topicType, message func(*T) cdr.Message, keep func(*T) bool) (*Reader[T], error) {
	r := &Reader[T]{new(reader), message}
	var filter *engine.Filter
	if keep != nil {
		v := new(T)
		filter = &engine.Filter{Into: r.target(v), Keep: func() bool { return keep(v) }}
	}
	if err := r.open(p, topic, t, q, filter); err != nil {
		return nil, r.fail("making a reader of", err)
	}
	return r, nil
}

func (r *Reader[T]) target(v *T) engine.Target {
	if r.message != nil {
		return engine.Target{Message: r.message(v)}
	}
	if raw, ok := any(v).(*Raw); ok {
		return engine.Target{Payload: &raw.Payload, Hash: &raw.Instance}
	}
	return engine.Target{Fed: func(o *history.Origin) { *v = o.Fed.(func() T)() }}
}

// Take waits for the oldest sample and decodes it into v, reusing v's memory.
// If the info is not Valid, the sample says that an instance has ended, and v holds its key.
func (r *Reader[T]) Take(ctx context.Context, v *T) (info SampleInfo, err error) {
	err = r.take(ctx, nil, r.target(v), &info)
	return info, err
}

// TakeInstance is like Take, for the samples of one instance.
func (r *Reader[T]) TakeInstance(ctx context.Context, of Instance, v *T) (info SampleInfo, err error) {
	err = r.take(ctx, &of, r.target(v), &info)
	return info, err
}

// TryTake is like Take, but reports false instead of waiting.
func (r *Reader[T]) TryTake(v *T) (info SampleInfo, ok bool) {
	ok = r.tryTake(r.target(v), &info)
	return info, ok
}

// TakeBatch waits for one sample, takes as many more as are queued and fit, and returns
// their number. It reuses the memory of batch's values.
func (r *Reader[T]) TakeBatch(ctx context.Context, batch []Sample[T]) (n int, err error) {
	if len(batch) == 0 {
		return 0, nil
	}
	if err := r.take(ctx, nil, r.target(&batch[0].Value), &batch[0].Info); err != nil {
		return 0, err
	}
	for n = 1; n < len(batch) && r.tryTake(r.target(&batch[n].Value), &batch[n].Info); {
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
			if err := r.take(ctx, nil, r.target(&s.Value), &s.Info); err != nil {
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
// over receiving, and this reader's samples queue in order.
func (r *Reader[T]) OnSample(handle func(v *T, info SampleInfo)) {
	if handle == nil {
		r.core.SetHandler(nil)
		return
	}
	v := new(T)
	r.core.SetHandler(&engine.Handler{Into: r.target(v), Call: func(s *history.Sample) {
		var info SampleInfo
		info.set(s)
		handle(v, info)
	}})
}

// Read returns copies of the queued samples, and leaves them queued.
func (r *Reader[T]) Read() []Sample[T] { return r.read(nil) }

// ReadInstance is like Read, for the samples of one instance.
func (r *Reader[T]) ReadInstance(of Instance) []Sample[T] { return r.read(&of) }

func (r *Reader[T]) read(of *Instance) (samples []Sample[T]) {
	next := new(Sample[T])
	r.core.Read(of, func() engine.Target {
		*next = Sample[T]{}
		return r.target(&next.Value)
	}, func(s *history.Sample) {
		next.Info.set(s)
		samples = append(samples, *next)
	})
	return samples
}

// Lookup returns the instance with key's key members and its state, if the reader knows it.
func (r *Reader[T]) Lookup(key *T) (i Instance, state InstanceState, ok bool) {
	if r.message == nil {
		i = any(key).(interface{ instance() Instance }).instance()
	} else if hash, err := cdr.KeyHash(r.message(key)); err == nil {
		i = hash
	} else {
		return i, state, false // no sample can have a key that breaks its bounds
	}
	found, ok := r.core.Lookup(i)
	return i, InstanceState(found), ok
}
