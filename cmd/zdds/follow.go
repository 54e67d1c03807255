package main

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
)

// A follower reads every writer of a topic, whenever it comes and whatever its QoS. No one
// reader suits all, so there is one for each kind of writer, and each writer belongs to one.
type follower[T any] struct {
	topic string
	// adjust has the last word on the QoS for a writer, and can pass the writer over.
	adjust func(q *qos.Reader, w *dds.Publication) (wanted bool)
	open   func(qos.Reader) (*dds.Reader[T], error)

	mu      sync.Mutex
	readers map[string]*dds.Reader[T] // by their QoS
	owners  map[dds.GUID]*dds.Reader[T]
}

// run opens readers until ctx ends, and passes each to read on a goroutine of its own.
func (f *follower[T]) run(ctx context.Context, p *dds.Participant, read func(*dds.Reader[T])) error {
	publications, err := dds.NewPublicationReader(p)
	if err != nil {
		return err
	}
	for sample, err := range publications.Samples(ctx) {
		if err != nil {
			return err
		}
		w := &sample.Value
		if w.Topic != f.topic {
			continue
		}
		if q := readerFor(w); !sample.Info.Valid {
			time.AfterFunc(time.Minute, func() { f.forget(p, w.GUID) }) // its last samples may still be queued
		} else if f.adjust(&q, w) {
			r, isNew, err := f.assign(w.GUID, q)
			if err != nil {
				return err
			} else if isNew {
				go read(r)
			}
		}
	}
	return nil
}

func (f *follower[T]) assign(writer dds.GUID, q qos.Reader) (r *dds.Reader[T], isNew bool, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.readers == nil {
		f.readers, f.owners = make(map[string]*dds.Reader[T]), make(map[dds.GUID]*dds.Reader[T])
	}
	kind := fmt.Sprintf("%#v", q)
	if isNew = f.readers[kind] == nil; isNew {
		if r, err = f.open(q); err != nil {
			return nil, false, err
		}
		f.readers[kind] = r
	}
	f.owners[writer] = f.readers[kind]
	return r, isNew, nil
}

// forget drops a writer that has gone, unless it has come back.
func (f *follower[T]) forget(p *dds.Participant, writer dds.GUID) {
	if !slices.ContainsFunc(p.Publications(), func(w dds.Publication) bool { return w.GUID == writer }) {
		f.mu.Lock()
		defer f.mu.Unlock()
		delete(f.owners, writer)
	}
}

// owns reports whether r is the reader whose samples from a writer count.
func (f *follower[T]) owns(r *dds.Reader[T], writer dds.GUID) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.owners[writer] == nil {
		f.owners[writer] = r
	}
	return f.owners[writer] == r
}

// missed counts the samples that were lost on the way, and those replaced before they were taken.
func (f *follower[T]) missed() (lost, replaced uint64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, r := range f.readers {
		lost += uint64(r.Status().SamplesLost)
		replaced += r.Stats().Drops["replaced_before_taken"]
	}
	return lost, replaced
}

// readerFor returns the QoS that gets the most from a writer. It keeps the last samples,
// and so acknowledges them whether or not they are taken.
func readerFor(w *dds.Publication) qos.Reader {
	const depth = 1 << 16
	return qos.Reader{
		Reliability: w.QoS.Reliability, Durability: min(w.QoS.Durability, qos.TransientLocal),
		Ownership: w.QoS.Ownership, LatencyBudget: w.QoS.LatencyBudget, Partitions: namesOf(w.QoS.Partitions),
		History: qos.KeepLast(depth), Limits: qos.Limits{Samples: qos.Unlimited, Bytes: 512 << 20},
	}
}

// ofOtherKinds reports whether policies keep a writer from a reader, as they do from all of
// a follower's readers but one. It also passes over a writer that has gone.
func ofOtherKinds(p *dds.Participant, writer, reader dds.GUID) bool {
	writers, readers := p.Publications(), p.Subscriptions()
	i := slices.IndexFunc(writers, func(w dds.Publication) bool { return w.GUID == writer })
	j := slices.IndexFunc(readers, func(r dds.Subscription) bool { return r.GUID == reader })
	if i < 0 || j < 0 {
		return writer != dds.GUID{} && reader != dds.GUID{}
	}
	offered, requested := writers[i].QoS, readers[j].QoS
	return !qos.SharePartition(offered.Partitions, requested.Partitions) || len(qos.Mismatches(offered, requested)) > 0
}

var (
	fillPattern = strings.NewReplacer("*", "", "?", "_")
	// charClass finds the first character that a class such as [1-4] allows.
	charClass = regexp.MustCompile(`\[([^]!^])[^]]*]`)
)

// namesOf returns a name that matches each of an endpoint's partitions, since a pattern never matches a pattern.
func namesOf(partitions []string) []string {
	names := make([]string, max(len(partitions), 1))
	for i, partition := range partitions {
		// Cyclone DDS takes brackets literally, so that name stays.
		if names[i] = fillPattern.Replace(partition); names[i] != partition && charClass.MatchString(partition) {
			names = append(names, charClass.ReplaceAllString(names[i], "$1"))
		}
	}
	return names
}
