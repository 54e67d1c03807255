package record

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"time"

	"github.com/foxglove/mcap/go/mcap"

	"github.com/zdds-go/zdds/internal/software"
	"github.com/zdds-go/zdds/internal/vendors"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/record/internal/mcapfile"
)

// A recordedWriter is a remote writer that is being recorded. The recorder's lock guards it.
type recordedWriter struct {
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

func (r *Recorder) writer(writer dds.GUID) *recordedWriter {
	rw := r.writers[writer]
	if rw == nil {
		rw = &recordedWriter{ready: make(chan struct{})}
		r.writers[writer] = rw
	}
	return rw
}

func (r *Recorder) forget(writer dds.GUID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if rw := r.writers[writer]; rw != nil && rw.goneAt != 0 {
		delete(r.writers, writer)
	}
}

// described returns a writer once it has a channel, and gives up the lock to wait for it.
// It returns nil for a writer of which discovery never tells.
func (r *Recorder) described(ctx context.Context, writer dds.GUID) *recordedWriter {
	rw := r.writer(writer)
	if rw.channel != nil {
		return rw
	}
	r.mu.Unlock()
	select {
	case <-rw.ready:
	case <-ctx.Done():
	case <-time.After(3 * fetchTime):
	}
	r.mu.Lock()
	if rw.channel == nil && rw.stored.GUID == writer {
		_ = r.startChannel(rw) // the file repeats its error for the sample
	}
	if rw.channel == nil {
		return nil
	}
	return rw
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
	vendor := software.Of(owner)
	r.mu.Lock()
	defer r.mu.Unlock()
	rw := r.writer(w.GUID)
	switch {
	case rw.stored.GUID != w.GUID:
		rw.stored = storedWriter{Topic: w.Topic, TypeName: w.TypeName, Keyed: w.Keyed, GUID: w.GUID, BareKeys: vendor.Quirks().BareKeys, QoS: w.QoS}
		rw.schema = schemaOf(w, nil)
		rw.stored.Hashed, isNew = vendor.Vendor == vendors.ZDDS || vendor.Vendor == vendors.FastDDS, true
	case present && rw.goneAt == 0 && reflect.DeepEqual(rw.stored.QoS, w.QoS):
		return false, nil
	}
	if rw.goneAt == 0 && (!isNew || !present) {
		rw.goneAt = max(rw.logTime, uint64(time.Now().UnixNano()))
		err = r.recordGone(rw)
	}
	if !present || err != nil {
		return isNew, err
	}
	rw.stored.QoS, rw.goneAt = w.QoS, 0
	if rw.channel != nil {
		rw.stored.Epoch++
		err = r.startChannel(rw)
	}
	return isNew, err
}

// recordGone leaves out ROS's writers, so that their files have nothing but what rosbag2's do.
func (r *Recorder) recordGone(rw *recordedWriter) error {
	if rw.channel == nil || rw.channel.isROS {
		return nil
	}
	e := mcapfile.Entry{Event: eventGone}
	e.LogTime, e.PublishTime = rw.goneAt, rw.goneAt
	return r.out.add(rw.channel, &e)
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
	rw := r.writer(w.GUID)
	if rw.channel != nil {
		return nil
	}
	rw.schema = schema
	return r.startChannel(rw)
}

func (r *Recorder) startChannel(rw *recordedWriter) error {
	channel, isROS, err := rw.stored.encode()
	if err != nil {
		return err
	}
	if rw.channel == nil {
		close(rw.ready)
	}
	rw.channel = &outputChannel{topic: rw.stored.Topic, channel: channel, schema: rw.schema, isROS: isROS}
	if rw.goneAt != 0 {
		return r.recordGone(rw)
	}
	return r.out.declare(rw.channel)
}
