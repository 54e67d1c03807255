package record

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"time"

	"github.com/foxglove/mcap/go/mcap"

	"github.com/zdds-go/zdds/internal/vendors"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/record/internal/mcapfile"
)

// A source is a writer that is being recorded. The recorder's lock guards it.
type source struct {
	// ready is closed once it has a channel. Until then its samples wait in their reader.
	ready   chan struct{}
	channel *outputChannel
	// stored has a GUID from when the writer is discovered.
	stored storedWriter
	schema mcap.Schema
	// goneAt is a log time, or zero.
	goneAt uint64

	// These are of its last change.
	logTime  uint64
	sequence int64
}

func (r *Recorder) source(writer dds.GUID) *source {
	s := r.sources[writer]
	if s == nil {
		s = &source{ready: make(chan struct{})}
		r.sources[writer] = s
	}
	return s
}

func (r *Recorder) forget(writer dds.GUID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if s := r.sources[writer]; s != nil && s.goneAt != 0 {
		delete(r.sources, writer)
	}
}

// described returns a writer's source once that has a channel, and gives up the lock to wait for it.
// It returns nil for a writer of which discovery never tells.
func (r *Recorder) described(ctx context.Context, writer dds.GUID) *source {
	s := r.source(writer)
	if s.channel != nil {
		return s
	}
	r.mu.Unlock()
	select {
	case <-s.ready:
	case <-ctx.Done():
	case <-time.After(3 * fetchTime):
	}
	r.mu.Lock()
	if s.channel == nil && s.stored.GUID == writer {
		_ = r.startChannel(s) // the file repeats its error for the sample
	}
	if s.channel == nil {
		return nil
	}
	return s
}

// followWriters gives each writer a channel, and records when it goes.
func (r *Recorder) followWriters(ctx context.Context, publications *dds.Reader[dds.Publication]) error {
	ctx, stop := context.WithCancelCause(ctx)
	var fetching sync.WaitGroup
	for sample, err := range publications.Samples(ctx) {
		w, isNew := &sample.Value, false
		if err == nil && r.wants(w.Topic) {
			isNew, err = r.noteWriter(w, sample.Info.Valid)
		}
		if err != nil {
			stop(err)
		}
		if isNew {
			fetching.Go(func() {
				if err := r.describe(ctx, w); err != nil {
					stop(err)
				}
			})
		}
	}
	stop(dds.ErrClosed)
	fetching.Wait()
	return context.Cause(ctx)
}

func (r *Recorder) noteWriter(w *dds.Publication, present bool) (isNew bool, err error) {
	owner, _ := r.participant.LookupParticipant(w.GUID)
	vendor := vendors.Implementation{Vendor: vendors.ID(owner.Vendor), ProtocolMinor: owner.Protocol.Minor, Product: owner.Release}
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.source(w.GUID)
	switch {
	case s.stored.GUID != w.GUID:
		s.stored = storedWriter{Topic: w.Topic, TypeName: w.TypeName, Keyed: w.Keyed, GUID: w.GUID, BareKeys: vendor.Quirks().BareKeys, QoS: w.QoS}
		s.schema = schemaOf(w, nil)
		s.stored.Hashed, isNew = vendor.Vendor == vendors.ZDDS || vendor.Vendor == vendors.FastDDS, true
	case present && s.goneAt == 0 && reflect.DeepEqual(s.stored.QoS, w.QoS):
		return false, nil
	}
	if s.goneAt == 0 && (!isNew || !present) {
		s.goneAt = max(s.logTime, uint64(time.Now().UnixNano()))
		err = r.recordGone(s)
	}
	if !present || err != nil {
		return isNew, err
	}
	s.stored.QoS, s.goneAt = w.QoS, 0
	if s.channel != nil {
		s.stored.Epoch++
		err = r.startChannel(s)
	}
	return isNew, err
}

// recordGone leaves out ROS's writers, so that their files have nothing but what rosbag2's do.
func (r *Recorder) recordGone(s *source) error {
	if s.channel == nil || s.channel.isROS {
		return nil
	}
	e := mcapfile.Entry{Event: eventGone}
	e.LogTime, e.PublishTime = s.goneAt, s.goneAt
	return r.out.add(s.channel, &e)
}

// describe finds a new writer's type, and starts its channel.
func (r *Recorder) describe(ctx context.Context, w *dds.Publication) error {
	model, err := r.types.find(ctx, w)
	if err != nil && !errors.Is(err, context.Canceled) {
		r.warn(w.Topic, fmt.Errorf("%q is recorded as bytes, which replay but cannot be decoded: %w", shownName(w.Topic), err))
	}
	schema := schemaOf(w, model)
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.source(w.GUID)
	if s.channel != nil {
		return nil
	}
	s.schema = schema
	return r.startChannel(s)
}

func (r *Recorder) startChannel(s *source) error {
	channel, isROS, err := s.stored.encode()
	if err != nil {
		return err
	}
	if s.channel == nil {
		close(s.ready)
	}
	s.channel = &outputChannel{topic: s.stored.Topic, channel: channel, schema: s.schema, isROS: isROS}
	if s.goneAt != 0 {
		return r.recordGone(s)
	}
	return r.out.declare(s.channel)
}
