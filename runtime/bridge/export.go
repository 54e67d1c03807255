package bridge

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/zdds-go/zdds/internal/userdata"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/ros2"
	"github.com/zdds-go/zdds/runtime/watch"
)

// The exporter keeps a source for each writer of an exported topic, and hands it the writer's changes.
type exporter struct {
	bridge  *Bridge
	watcher watch.Watcher[dds.Change, readerKind]
	missed  map[string]uint64

	mu      sync.Mutex
	sources map[dds.GUID]*source
}

type readerKind struct {
	topic string
	typ   dds.RawType
}

func newExporter(b *Bridge) *exporter {
	return &exporter{bridge: b, sources: make(map[dds.GUID]*source), missed: make(map[string]uint64)}
}

func (e *exporter) start() {
	b := e.bridge
	if len(b.config.Exports) == 0 {
		return
	}
	e.watcher.Participant, e.watcher.Adjust, e.watcher.Handler = b.participant, e.adjust, e.handler
	e.watcher.Inline = true
	e.watcher.TypeOf = func(_ context.Context, w *dds.Publication) readerKind {
		return readerKind{w.Topic, dds.RawType{Name: w.TypeName, Keyed: w.Keyed}}
	}
	e.watcher.Open = func(k readerKind, q qos.Reader) (*dds.Reader[dds.Change], error) {
		return dds.NewChangeReader(b.participant, k.topic, k.typ, q)
	}
	b.receiving.start(func(ctx context.Context) { b.check(e.watcher.Run(ctx)) })
	b.receiving.start(func(ctx context.Context) { b.check(e.follow(ctx)) })
}

func (e *exporter) exports(topic string) bool {
	c := &e.bridge.config
	return len(topic) <= maxNameBytes && (c.export(topic, false, false) != nil || c.export(topic, false, true) != nil)
}

func (e *exporter) adjust(q *qos.Reader, w *dds.Publication) (wanted bool) {
	if !e.exports(w.Topic) || e.bridge.isBridge(&w.EndpointInfo) {
		return false
	}
	// The bridge stands in for the readers of other sites, so a writer that waits for a reader goes on.
	q.Role, q.IgnoreLocal = qos.CountedWatcher, true
	if _, ros := ros2.ROSType(w.TypeName); ros {
		q.UserData = userdata.TypeHash(userdata.AnnouncedHash(w.QoS.UserData))
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	s := e.sources[w.GUID]
	if s == nil {
		return true
	}
	signal(s.changed) // the source must not end before follow has heard that the writer is back
	if s.returns > 0 && w.QoS.Durability != qos.Volatile {
		// Only a new reader is sent the history again, and other policies make one.
		q.GroupData = fmt.Append(nil, s.returns)
	}
	return true
}

// source returns that of a writer, which may be ahead of its discovery by follow. The lock is held.
func (e *exporter) source(writer dds.GUID) *source {
	if e.sources[writer] == nil {
		e.sources[writer] = newSource(e, 0)
	}
	return e.sources[writer]
}

// sourceFor returns the source that takes a change. It replaces an ended one if the writer is back, which follow may not know yet.
func (e *exporter) sourceFor(info *dds.SampleInfo) *source {
	e.mu.Lock()
	defer e.mu.Unlock()
	s := e.source(info.Writer)
	if !s.ended || info.ReceivedTime.Before(s.absentAt) {
		return s
	}
	s.absentAt = time.Now()
	if slices.ContainsFunc(e.bridge.participant.Publications(), func(w dds.Publication) bool { return w.GUID == info.Writer }) {
		s = newSource(e, s.returns)
		e.sources[info.Writer] = s
	}
	return s
}

func (e *exporter) present(writer dds.GUID) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	s := e.sources[writer]
	return s != nil && !s.ended
}

func (e *exporter) handler(*dds.Reader[dds.Change]) func(*dds.Change, *dds.SampleInfo) error {
	var s *source // of the last change
	var writer dds.GUID
	return func(c *dds.Change, info *dds.SampleInfo) error {
		if s == nil || info.Writer != writer || s.retired.Load() {
			next := e.sourceFor(info)
			if !next.awaitReady(e.bridge.receiving.ctx) {
				return nil
			}
			s, writer = next, info.Writer
		}
		s.add(c, info)
		return nil
	}
}

// follow starts, updates and ends the sources as their writers come, change and go.
func (e *exporter) follow(ctx context.Context) error {
	publications, err := dds.NewPublicationReader(e.bridge.participant)
	if err != nil {
		return err
	}
	for sample, err := range publications.Samples(ctx) {
		if err != nil {
			return err
		}
		e.bridge.services.update(&sample.Value, sample.Info.Valid)
		if w := &sample.Value; !w.Local && e.exports(w.Topic) {
			e.update(w, sample.Info.Valid)
		} else if len(w.Topic) > maxNameBytes && sample.Info.Valid {
			e.bridge.log.Warn("a topic's name is too long to export", "writer", w.GUID, "limit", maxNameBytes)
		}
	}
	return nil
}

func (e *exporter) update(w *dds.Publication, present bool) {
	owner, known := e.bridge.owner(w.GUID)
	// A writer whose participant went long ago may have been a bridge's.
	foreign := known && !e.bridge.isBridge(&w.EndpointInfo)
	e.mu.Lock()
	defer e.mu.Unlock()
	s := e.source(w.GUID)
	moved := s.writer != nil && !slices.Equal(s.writer.QoS.Partitions, w.QoS.Partitions)
	if present && (s.ended || moved) {
		// Samples that were written in one partition must not turn up in another.
		s.present = false
		s.retired.Store(true)
		signal(s.changed)
		s = newSource(e, s.returns)
		e.sources[w.GUID] = s
	}
	started := s.writer != nil
	s.writer, s.present = w, present
	if !present {
		s.leave()
	}
	signal(s.changed)
	if !started {
		e.bridge.sending.start(func(ctx context.Context) { s.run(ctx, owner, foreign) })
	}
}

// end reports whether a source's writer is still gone, and if so notes that it has ended.
func (e *exporter) end(s *source) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	if s.present || len(s.changed) != 0 {
		return false
	}
	s.ended = true
	s.retired.Store(true)
	s.returns++
	writer := s.writer.GUID
	time.AfterFunc(rememberTime, func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		if e.sources[writer] == s {
			delete(e.sources, writer)
		}
	})
	return true
}

// drain waits for the changes that the readers hold to reach their sources.
func (e *exporter) drain() {
	ctx, cancel := context.WithTimeout(e.bridge.receiving.ctx, lingerTime)
	defer cancel()
	_ = e.watcher.Drain(ctx) // a stream that never pauses cannot be drained
}

func (e *exporter) countMisses() {
	for topic, m := range e.watcher.MissedByTopic() {
		if total := m.Lost + m.Dropped; total > e.missed[topic] {
			e.bridge.exportCounters(topic).drop(Missed, total-e.missed[topic])
			e.missed[topic] = total
		}
	}
}
