package record

import (
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/record/internal/mcapfile"
)

// A Sample is a recorded change.
type Sample struct {
	Channel *Channel
	Kind    dds.ChangeKind
	// Payload is as it was sent. That of a dispose or an unregistration holds a key, or is empty.
	Payload []byte
	// Instance is the key's hash, if the writer sent it.
	Instance dds.Instance
	// Sequence is the low 32 bits of the writer's number for the change.
	Sequence                 uint32
	SourceTime, ReceivedTime time.Time

	event uint8
}

// A Selection is a part of a recording. The zero value is all of it.
type Selection struct {
	// Topics are DDS or ROS names, or patterns of them. None means all.
	Topics []string
	// Start and End count from the recording's Start. A zero End means its end.
	Start, End time.Duration
}

// Select returns the channels of some topics. A name or a pattern that matches none is an error.
func (r *Recording) Select(topics ...string) ([]*Channel, error) {
	for _, topic := range topics {
		if !slices.ContainsFunc(r.Channels, func(c *Channel) bool { return matches([]string{topic}, c.Topic) }) {
			return nil, fmt.Errorf("the recording has no topic %q", topic)
		}
	}
	unwanted := func(c *Channel) bool { return len(topics) > 0 && !matches(topics, c.Topic) }
	return slices.DeleteFunc(slices.Clone(r.Channels), unwanted), nil
}

// Samples yields changes in the order in which they were received, each valid until the next.
// If it meets damage, it yields that error and stops.
func (r *Recording) Samples(s Selection) iter.Seq2[*Sample, error] {
	return func(yield func(*Sample, error) bool) {
		channels, err := r.Select(s.Topics...)
		if err != nil {
			yield(nil, err)
			return
		}
		for sample, err := range r.entries(channels, s, func(*Channel) bool { return false }) {
			if (err != nil || sample.event != eventGone) && !yield(sample, err) {
				return
			}
		}
	}
}

// entries is Samples with the departures of writers too. It also yields what comes before the selection's
// start, of the channels that early reports.
func (r *Recording) entries(channels []*Channel, s Selection, early func(*Channel) bool) iter.Seq2[*Sample, error] {
	from := make(map[*Channel]time.Time, len(channels))
	for _, c := range channels {
		from[c] = time.Time{}
		if s.Start > 0 && !early(c) {
			from[c] = r.Start.Add(s.Start)
		}
	}
	parts := make([]mcapfile.Part, len(r.Files))
	for i := range r.Files {
		parts[i] = r.Files[i].part(from)
	}
	return func(yield func(*Sample, error) bool) {
		var sample Sample
		for e, err := range mcapfile.Merge(parts) {
			if err != nil {
				yield(nil, err)
				return
			}
			file := &r.Files[e.Part]
			sample = Sample{
				Channel: file.channels[e.ChannelID], Kind: dds.ChangeKind(e.Event) & dds.KindDisposeAndUnregister, event: e.Event,
				Payload: e.Data, Instance: e.Hash, Sequence: e.Sequence, SourceTime: timeOf(e.PublishTime), ReceivedTime: timeOf(e.LogTime),
			}
			if sample.Channel == nil {
				yield(nil, fmt.Errorf("%s: %w: a message has the unknown channel %d", file.Path, ErrDamaged, e.ChannelID))
				return
			}
			if s.End > 0 && sample.ReceivedTime.Sub(r.Start) > s.End {
				return
			}
			if start, wanted := from[sample.Channel]; wanted && !sample.ReceivedTime.Before(start) && !yield(&sample, nil) {
				return
			}
		}
	}
}

// part leaves out the chunks that have nothing of the wanted channels, from the time that each is wanted.
func (f *File) part(from map[*Channel]time.Time) mcapfile.Part {
	part := mcapfile.Part{Path: f.Path, Continues: f.continues}
	for i, c := range f.chunks {
		needed := func(id uint16) bool {
			start, wanted := from[f.channels[id]]
			// Events may follow a chunk's last message, but not the next chunk's.
			over := i+1 < len(f.chunks) && f.chunks[i+1].End != 0 && timeOf(max(c.End, f.chunks[i+1].End)).Before(start)
			return wanted && !over
		}
		if len(c.Channels) == 0 || slices.ContainsFunc(c.Channels, needed) {
			part.Chunks = append(part.Chunks, c)
		}
	}
	return part
}
