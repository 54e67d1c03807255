// Package follow watches a topic, and decodes each sample with its writer's own type.
package follow

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/zdds-go/zdds/cmd/zdds/internal/topictype"
	"github.com/zdds-go/zdds/internal/rosnames"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/watch"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/dynamic"
)

// Values gives the samples of a topic as dynamic values.
type Values struct {
	Participant *dds.Participant
	Topic       string
	// First and Fixed are those of [topictype.Versions], and Adjust is that of [watch.Watcher].
	First  *topictype.Type
	Fixed  bool
	Adjust func(q *qos.Reader, w *dds.Publication) (wanted bool)
	// Warn hears why a writer's type is not used, and of a reader's first sample that cannot be decoded.
	Warn func(writer dds.GUID, cause error)
	// Notices asks for the notices of instances that end.
	Notices bool
	// Handler returns the function that gets one reader's values, each valid until it returns.
	Handler func() func(*dynamic.Value, *dds.SampleInfo) error
	// Measure, unless nil, takes the place of Handler. It gets the size of each value, which is not decoded.
	Measure func(size int, info *dds.SampleInfo)
	// Samples are dropped while Full says so, or a reader has queued more bytes than Backlog.
	Full    func() bool
	Backlog int

	watcher     watch.Watcher[dds.Encoded, *topictype.Type]
	versions    topictype.Versions
	readerTypes sync.Map // from the GUID of each reader to its type
	dropped     atomic.Uint64
}

// Run reads until ctx ends or something fails, and returns the cause.
func (v *Values) Run(ctx context.Context) error {
	versions, f := &v.versions, &v.watcher
	versions.Participant, versions.First, versions.Fixed, versions.Warn = v.Participant, v.First, v.Fixed, v.Warn
	f.Participant, f.Topic, f.Adjust = v.Participant, v.Topic, v.Adjust
	f.Open, f.Gone = v.open, versions.Forget
	f.Handler = func(r *dds.Reader[dds.Encoded]) func(*dds.Encoded, *dds.SampleInfo) error { return v.decoder(ctx, r) }
	f.TypeOf = func(ctx context.Context, w *dds.Publication) *topictype.Type { return versions.Of(ctx, w.GUID) }
	return f.Run(ctx)
}

func (v *Values) open(t *topictype.Type, q qos.Reader) (*dds.Reader[dds.Encoded], error) {
	r, err := dds.NewEncodedReader(v.Participant, v.Topic, t.Type, t.AdaptReader(q))
	if err == nil {
		v.readerTypes.Store(r.GUID(), t)
	}
	return r, err
}

// decoder returns the handler of one reader.
func (v *Values) decoder(ctx context.Context, r *dds.Reader[dds.Encoded]) func(*dds.Encoded, *dds.SampleInfo) error {
	if v.Measure != nil {
		return func(sample *dds.Encoded, info *dds.SampleInfo) error {
			v.Measure(sample.Size(), info)
			return nil
		}
	}
	const checkEvery = 16
	var value dynamic.Value
	var taken int
	var behind, warned bool
	handle := v.Handler()
	ofService := rosnames.IsService(v.Topic)
	return func(sample *dds.Encoded, info *dds.SampleInfo) error {
		if taken%checkEvery == 0 {
			behind = r.Stats().QueuedBytes > v.Backlog
		}
		taken++
		if !info.Valid && !v.Notices {
			return nil
		}
		if behind || v.Full() {
			v.dropped.Add(1)
			return nil
		}
		value.Bind(v.typeOf(ctx, r, info).Type)
		var into cdr.Message = &value
		if ofService && info.Valid && hasHeader(info.Writer) {
			into = afterHeader{&value}
		}
		if err := sample.Decode(into); err != nil {
			if !warned {
				v.Warn(info.Writer, err)
			}
			warned = true
			return nil
		}
		return handle(&value, info)
	}
}

// typeOf asks for no type on account of a notice, whose writer may have gone. Every version has the same key.
func (v *Values) typeOf(ctx context.Context, r *dds.Reader[dds.Encoded], info *dds.SampleInfo) *topictype.Type {
	if info.Valid {
		return v.versions.Of(ctx, info.Writer)
	}
	return v.typeOfReader(r.GUID())
}

func (v *Values) typeOfReader(reader dds.GUID) *topictype.Type {
	stored, _ := v.readerTypes.Load(reader)
	t, _ := stored.(*topictype.Type)
	return t
}

// Missed counts the samples that were lost on the way, and those dropped for want of room.
func (v *Values) Missed() (lost, dropped uint64) {
	lost, replaced := v.watcher.Missed()
	return lost, replaced + v.dropped.Load()
}

// OfOtherTypes is the [TypeTest] of v's readers.
func (v *Values) OfOtherTypes(w *dds.Publication, r *dds.Subscription) bool {
	if v.Fixed || !w.HasTypeInformation {
		return false
	}
	own := v.versions.Known(w.GUID)
	return own == nil || own != v.typeOfReader(r.GUID)
}
