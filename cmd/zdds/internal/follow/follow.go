// Package follow reads every writer of a topic, whenever it comes and whatever its QoS and type.
package follow

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
)

// A Follower has a reader of T for each kind of writer, since no one reader suits all.
// A kind is a QoS and a type, which K tells apart. Several readers may hear one writer,
// and the samples of only one of them count.
type Follower[T any, K comparable] struct {
	Participant *dds.Participant
	Topic       string
	// Adjust has the last word on the QoS for a writer, and can pass the writer over.
	Adjust func(q *qos.Reader, w *dds.Publication) (wanted bool)
	// TypeOf returns a writer's type. It may wait, and is called for several writers at once.
	TypeOf func(context.Context, *dds.Publication) K
	Open   func(K, qos.Reader) (*dds.Reader[T], error)
	// Gone, if it is set, hears of a writer whose last samples have had time to be taken.
	Gone func(dds.GUID)
	// Read is called on a goroutine of its own for each reader. An error ends Run.
	Read func(context.Context, *dds.Reader[T]) error

	mu       sync.Mutex
	readers  map[kind[K]]*dds.Reader[T]
	policies map[*dds.Reader[T]]string
	writers  map[dds.GUID]*writer[T]
}

type kind[K comparable] struct {
	policies string
	typ      K
}

type writer[T any] struct {
	policies string         // those that suit it, once it is discovered
	owner    *dds.Reader[T] // the first reader with those policies to hear it
}

// Run opens readers until ctx ends or something fails, and returns the cause.
func (f *Follower[T, K]) Run(ctx context.Context) error {
	publications, err := dds.NewPublicationReader(f.Participant)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	for sample, err := range publications.Samples(ctx) {
		if err != nil {
			stop(err)
			break
		}
		w := &sample.Value
		q := readerFor(w)
		switch {
		case w.Topic != f.Topic:
		case !sample.Info.Valid:
			time.AfterFunc(time.Minute, func() { f.forget(w.GUID) }) // its last samples may still be queued
		case f.Adjust(&q, w):
			policies := fmt.Sprintf("%#v", q)
			f.expect(w.GUID, policies)
			go func() {
				if err := f.serve(ctx, w, policies, q); err != nil {
					stop(err)
				}
			}()
		}
	}
	return context.Cause(ctx)
}

// serve finds or opens the reader of a writer's kind, and reads it if it is new.
func (f *Follower[T, K]) serve(ctx context.Context, w *dds.Publication, policies string, q qos.Reader) error {
	k := kind[K]{policies, f.TypeOf(ctx, w)}
	if ctx.Err() != nil {
		return nil
	}
	opened, err := f.open(k, q)
	if opened == nil {
		return err
	}
	return f.Read(ctx, opened)
}

// writer is called with the lock held.
func (f *Follower[T, K]) writer(guid dds.GUID) *writer[T] {
	if f.writers == nil {
		f.readers, f.policies, f.writers = map[kind[K]]*dds.Reader[T]{}, map[*dds.Reader[T]]string{}, map[dds.GUID]*writer[T]{}
	}
	if f.writers[guid] == nil {
		f.writers[guid] = new(writer[T])
	}
	return f.writers[guid]
}

func (f *Follower[T, K]) expect(guid dds.GUID, policies string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	w := f.writer(guid)
	w.policies = policies
	if f.policies[w.owner] != policies {
		w.owner = nil
	}
}

// open returns a new reader, or nil if the kind has one.
func (f *Follower[T, K]) open(k kind[K], q qos.Reader) (*dds.Reader[T], error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.readers[k] != nil {
		return nil, nil
	}
	r, err := f.Open(k.typ, q)
	if err == nil {
		f.readers[k], f.policies[r] = r, k.policies
	}
	return r, err
}

// forget drops a writer that has gone, unless it has come back.
func (f *Follower[T, K]) forget(guid dds.GUID) {
	if slices.ContainsFunc(f.Participant.Publications(), func(w dds.Publication) bool { return w.GUID == guid }) {
		return
	}
	if f.Gone != nil {
		f.Gone(guid)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.writers, guid)
}

// Owns reports whether r is the reader whose samples from a writer count. That need not be the
// one of the writer's type: an older one may have matched first, and has the first samples.
func (f *Follower[T, K]) Owns(r *dds.Reader[T], guid dds.GUID) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	w := f.writer(guid)
	if w.owner == nil && (w.policies == "" || w.policies == f.policies[r]) {
		w.owner = r
	}
	return w.owner == r
}

// Missed counts the samples that were lost on the way, and those replaced before they were taken.
func (f *Follower[T, K]) Missed() (lost, replaced uint64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, r := range f.readers {
		lost += uint64(r.Status().SamplesLost)
		replaced += r.Stats().Drops["replaced_before_taken"]
	}
	return lost, replaced
}
