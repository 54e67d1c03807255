package record

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/zdds-go/zdds/internal/fnmatch"
	"github.com/zdds-go/zdds/internal/rosnames"
	"github.com/zdds-go/zdds/internal/userdata"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/record/internal/mcapfile"
	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/runtime/watch"
	"github.com/zdds-go/zdds/xtypes"
)

// flushPeriod is the most of a recording that a crash can cost.
const flushPeriod = 500 * time.Millisecond

// Compression is MCAP's name for how chunks are compressed. The zero value is none, which is fastest.
type Compression string

// The compressions.
const (
	Zstd Compression = "zstd"
	LZ4  Compression = "lz4"
)

// Config says what a [Recorder] records, and where.
type Config struct {
	// Path is the file to make. With MaxSize or MaxDuration, it is a folder to make, of numbered files.
	Path string
	// Topics are DDS or ROS names, or patterns of them, with the wildcards *, ? and [...]. None means all.
	// The topics of services, and ROS's ros_discovery_info, match no pattern.
	Topics []string
	// Exclude leaves out some of those.
	Exclude     []string
	Compression Compression
	// MaxSize, in bytes, and MaxDuration start a new file when one of them is reached. Zero means never.
	MaxSize     int64
	MaxDuration time.Duration
	// TypeOf, if it is set, may give the type of a writer that does not offer its own, or else nil.
	// Without it, a ROS type is still looked for under AMENT_PREFIX_PATH and in package msgs.
	TypeOf func(*dds.Publication) xtypes.Named
	// Warn, if it is set, hears once of each topic that is recorded without its type, or passed over.
	// At the end it hears of each of Topics that matched nothing, and of a metadata.yaml that cannot be written.
	// It is called from several goroutines.
	Warn func(error)
}

// Missed counts the samples of a topic that a recording lacks.
type Missed struct {
	// Lost never arrived. Dropped did, but the recorder was too far behind to keep them.
	Lost, Dropped uint64
}

// Progress is what a [Recorder] has done so far.
type Progress struct {
	// Samples counts values, and Ends the disposes and unregistrations.
	Samples, Ends uint64
	Bytes         int64
	Topics, Files int
	// Missed is by DDS topic, and has only those that lack something.
	Missed map[string]Missed
}

// A Recorder writes one recording.
type Recorder struct {
	participant *dds.Participant
	config      Config
	watcher     watch.Watcher[dds.Change, readerKind]
	types       typeFinder
	warned      sync.Map // by topic

	mu      sync.Mutex
	out     output
	writers map[dds.GUID]*recordedWriter
	// until is when the recording was told to end, or zero.
	until time.Time
}

type readerKind struct {
	topic string
	dds.RawType
}

// Create makes the file. It never replaces one: the error then wraps [io/fs.ErrExist].
func Create(p *dds.Participant, config Config) (*Recorder, error) {
	for _, pattern := range config.Topics {
		if rosnames.IsRequests(pattern) && !strings.ContainsAny(pattern, fnmatch.Wildcards) {
			return nil, fmt.Errorf("%q holds a service's requests, and its clients would take a recorder for a server", pattern)
		}
	}
	r := &Recorder{participant: p, config: config, writers: map[dds.GUID]*recordedWriter{}}
	r.types = typeFinder{participant: p, given: config.TypeOf}
	r.out = output{config: &r.config, topics: map[string]bool{}}
	r.watcher = watch.Watcher[dds.Change, readerKind]{
		Participant: p, Adjust: r.adjust, Gone: r.forget, Loans: true,
		TypeOf: func(_ context.Context, w *dds.Publication) readerKind {
			return readerKind{w.Topic, dds.RawType{Name: w.TypeName, Keyed: w.Keyed}}
		},
		Open: func(k readerKind, q qos.Reader) (*dds.Reader[dds.Change], error) {
			return dds.NewChangeReader(p, k.topic, k.RawType, q)
		},
	}
	if err := r.out.create(); err != nil {
		return nil, err
	}
	return r, nil
}

// wants leaves out services. A client takes a reader of its requests for a server, and replies
// and ROS's graph would mislead a system that they were replayed to.
func (r *Recorder) wants(topic string) bool {
	c := &r.config
	switch {
	case topic == "", matches(c.Exclude, topic), rosnames.IsRequests(topic):
		return false
	case named(c.Topics, topic):
		return true
	case len(c.Topics) > 0 && !matches(c.Topics, topic), rosnames.IsService(topic), topic == rosnames.DiscoveryTopic:
		return false
	case shownName(topic) == topic && (strings.HasSuffix(topic, "_Request") || strings.HasSuffix(topic, "_Reply")):
		r.warn(topic, fmt.Errorf("%q is passed over, since it looks like a service's; name it to record it", topic))
		return false
	}
	return true
}

func (r *Recorder) warn(topic string, warning error) {
	if _, again := r.warned.LoadOrStore(topic, true); !again && r.config.Warn != nil {
		r.config.Warn(warning)
	}
}

func (r *Recorder) adjust(q *qos.Reader, w *dds.Publication) (wanted bool) {
	if _, isROS := ros2.ROSType(w.TypeName); isROS {
		q.UserData = userdata.TypeHash(userdata.AnnouncedHash(w.QoS.UserData))
	}
	return r.wants(w.Topic)
}

// Run records until ctx ends, then writes what has arrived by then, closes the file and returns nil.
// After an error, such as a full disk, the file holds what was written before. Run is called once.
func (r *Recorder) Run(ctx context.Context) error {
	publications, err := dds.NewPublicationReader(r.participant)
	if err != nil {
		return errors.Join(err, r.out.file.Close())
	}
	watching, stop := context.WithCancelCause(context.WithoutCancel(ctx))
	r.watcher.Handler = func(*dds.Reader[dds.Change]) func(*dds.Change, *dds.SampleInfo) error {
		return func(c *dds.Change, info *dds.SampleInfo) error { return r.record(watching, c, info) }
	}
	var running sync.WaitGroup
	running.Go(func() { stop(r.watcher.Run(watching)) })
	running.Go(func() { stop(r.followWriters(watching, publications)) })
	for tick := time.Tick(flushPeriod); ctx.Err() == nil && watching.Err() == nil; {
		select {
		case <-tick:
			if err := r.flush(); err != nil {
				stop(err)
			}
		case <-ctx.Done():
		case <-watching.Done():
		}
	}
	r.mu.Lock()
	r.until = time.Now()
	r.mu.Unlock()
	stop(errors.Join(r.watcher.Drain(watching), context.Cause(watching)))
	running.Wait()
	r.types.close()
	_ = publications.Close() // a reader has nothing to lose by closing
	if err := r.finish(context.Cause(watching)); err != nil {
		return err
	}
	r.warnOfUnheard()
	if r.config.rotates() {
		if err := describeBag(r.config.Path); err != nil {
			r.warn("", fmt.Errorf("the recording is whole, but ros2 bag cannot open its folder: %w", err))
		}
	}
	return nil
}

// warnOfUnheard tells of a misspelled name, which the other topics' samples would hide.
func (r *Recorder) warnOfUnheard() {
	recorded := slices.Collect(maps.Keys(r.out.topics))
	for _, wanted := range r.config.Topics {
		if !slices.ContainsFunc(recorded, func(topic string) bool { return matches([]string{wanted}, topic) }) {
			r.warn(wanted, fmt.Errorf("no topic that matches %q was recorded", wanted))
		}
	}
}

func (r *Recorder) finish(cause error) error {
	flushErr := r.flush()
	r.mu.Lock()
	defer r.mu.Unlock()
	closeErr := r.out.file.Close()
	for _, err := range []error{r.out.rotateErr, flushErr, closeErr, cause} {
		if err != nil && !errors.Is(err, context.Canceled) {
			return fmt.Errorf("the recording ends early: %w", err)
		}
	}
	return nil
}

func (r *Recorder) flush() error {
	missed := map[string]Missed{}
	for topic, m := range r.watcher.MissedByTopic() {
		missed[topic] = Missed(m)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if !maps.Equal(missed, r.out.missed) {
		if err := r.out.stateMissed(missed); err != nil {
			return err
		}
	}
	return r.out.file.Flush()
}

// record is called for each change, by one goroutine for each reader.
func (r *Recorder) record(ctx context.Context, c *dds.Change, info *dds.SampleInfo) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.until.IsZero() && info.ReceivedTime.After(r.until) {
		return nil
	}
	rw := r.described(ctx, info.Writer)
	if rw == nil {
		return nil
	}
	// If the clock is set back, the writer's changes must still sort in their order.
	rw.logTime = max(rw.logTime, uint64(info.ReceivedTime.UnixNano()))
	e := mcapfile.Entry{Event: uint8(c.Kind), Hash: c.Instance}
	e.Sequence, e.Data = uint32(info.Sequence), c.Payload
	e.LogTime, e.PublishTime = rw.logTime, uint64(info.SourceTime.UnixNano())
	if c.Kind != dds.KindWrite && info.Sequence == rw.sequence {
		e.Event |= eventWithValue
	}
	rw.sequence = info.Sequence
	return r.out.add(rw.channel, &e)
}

// Progress may be called at any time. What it says of missed samples is up to half a second old.
func (r *Recorder) Progress() Progress {
	r.mu.Lock()
	defer r.mu.Unlock()
	o := &r.out
	return Progress{o.samples, o.ends, o.closedBytes + o.file.Size(), len(o.topics), o.files, maps.Clone(o.missed)}
}
