package stress

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
)

// filters are those that a reader may have, by name.
var filters = map[string]func(*kit.Reading) bool{
	"by key":       func(v *kit.Reading) bool { return v.Sensor%2 == 0 },
	"by value":     func(v *kit.Reading) bool { return v.Seq%3 != 0 },
	"key in SQL":   func(v *kit.Reading) bool { return v.Sensor == 0 || v.Sensor == 3 },
	"value in SQL": func(v *kit.Reading) bool { return v.Seq%7 < 3 || v.Seq >= 7*100 },
}

// expressions are the filters that writers apply, by the same names.
var expressions = map[string]string{
	"key in SQL": "sensor = 0 OR sensor = 3",
	"value in SQL": func() string {
		expression := "seq >= 700"
		for from := 0; from < 700; from += 7 {
			expression += fmt.Sprintf(" OR seq BETWEEN %d AND %d", from, from+2)
		}
		return expression
	}(),
}

// reader is a Reader that takes all that it gets, with a record of that and of what it reported.
type reader struct {
	*dds.Reader[kit.Reading]
	world           *world
	node            *node
	qos             qos.Reader
	recentQoS       []qos.Reader            // as for a writer
	filter          func(*kit.Reading) bool // or nil
	closed, crashed bool

	mu     sync.Mutex
	taken  map[uint32][]uint32          // by the writer's serial
	ways   map[uint32][]way             // of those
	losses map[dds.GUID][]time.Time     // when it gave each writer up
	lost   map[dds.GUID]int64           // by writer
	states map[uint32]dds.InstanceState // by sensor, as its samples and notices tell
	// endedUnseen holds the sensors that their writer ended during an outage, and has not written since.
	endedUnseen map[uint32]bool
}

// way is when a sample was written and when it was taken.
type way struct{ from, until time.Time }

func (r *reader) String() string { return fmt.Sprint("reader ", r.GUID()) }

func (w *world) addReader() {
	n, filter := pick(w, w.nodes...), pick(w, "none", "none", "none", "by key", "by value", "key in SQL", "value in SQL")
	if n.paused {
		return
	}
	r := &reader{
		world: w, node: n, filter: filters[filter],
		ways: map[uint32][]way{}, losses: map[dds.GUID][]time.Time{},
		taken: map[uint32][]uint32{}, lost: map[dds.GUID]int64{}, states: map[uint32]dds.InstanceState{}, endedUnseen: map[uint32]bool{},
		qos: qos.Reader{
			Reliability: pick(w, qos.Reliable, qos.Reliable, qos.Reliable, qos.BestEffort),
			Durability:  pick(w, qos.Volatile, qos.Volatile, qos.TransientLocal),
			Limits:      qos.Limits{Samples: pick(w, 0, 0, 8)},
			UserData:    fmt.Append(nil, w.Uint32()), // tells it from an earlier reader with its GUID
		},
	}
	keep := r.filter
	if expression := expressions[filter]; expression != "" {
		r.qos.Filter, keep = qos.Where(expression), nil
	}
	r.recentQoS = []qos.Reader{r.qos}
	r.Reader = kit.Must(dds.NewFilteredReader(n.Participant, pick(w, "a", "a", "a", "b"), r.qos, keep))
	delay, handler := pick(w, 0, 0, 3*time.Millisecond), w.IntN(2) == 0
	w.note("add", r, "of", r.Topic(), r.qos.Reliability, r.qos.Durability, "limit", r.qos.Limits.Samples, "filter", filter, "delay", delay, "handler", handler)
	w.readers = append(w.readers, r)
	w.readersOf[r.GUID()]++
	for _, e := range w.writers {
		w.addPair(e, r)
	}
	r.start(delay, handler)
}

// start takes samples and events until the reader closes, with a delay after each sample.
func (r *reader) start(delay time.Duration, handler bool) {
	r.world.t.Cleanup(func() {
		r.node.process.Resume()
		_ = r.Close()
		time.Sleep(delay)
	})
	go r.takeEvents()
	take := func(v *kit.Reading, info dds.SampleInfo) {
		r.record(v, info)
		time.Sleep(delay)
	}
	if handler {
		r.OnSample(take)
		return
	}
	go func() {
		for s, err := range r.Samples(context.Background()) {
			if err == nil {
				take(&s.Value, s.Info)
			}
		}
	}()
}

// runningReader returns a reader whose process is not paused, or nil.
func (w *world) runningReader() *reader {
	running := slices.DeleteFunc(slices.Clone(w.readers), func(r *reader) bool { return r.node.paused })
	if len(running) == 0 {
		return nil
	}
	return pick(w, running...)
}

func (r *reader) accepts(sensor, seq uint32) bool {
	return r.filter == nil || r.filter(&kit.Reading{Sensor: sensor, Seq: seq})
}

func (r *reader) takeEvents() {
	for e, err := range r.Events(context.Background()) {
		if err == nil {
			r.recordEvent(e)
		}
	}
}

func (r *reader) recordEvent(e dds.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch e.Kind {
	case dds.Unmatched:
		r.losses[e.Other] = append(r.losses[e.Other], e.Time)
	case dds.SampleLost:
		r.world.note(r, "reports", e.Count, "lost from", e.Other)
		r.world.total.lost.Add(e.Count)
		r.lost[e.Other] += e.Count
	}
}

// late counts the samples that were on their way when the reader gave their writer up, and came
// after all. The caller holds mu.
func (r *reader) late(e *writer) (count int64) {
	for _, way := range r.ways[e.serial] {
		if slices.ContainsFunc(r.losses[e.GUID()], func(at time.Time) bool { return !at.Before(way.from) && !at.After(way.until) }) {
			count++
		}
	}
	return count
}

func (r *reader) record(v *kit.Reading, info dds.SampleInfo) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if info.Valid {
		r.recordSample(v, way{info.SourceTime, time.Now()})
	} else {
		r.recordNotice(v.Sensor, info.State)
	}
}

func (r *reader) recordSample(v *kit.Reading, way way) {
	t, serial := r.world.t, binary.BigEndian.Uint32(v.Data)
	if !bytes.Equal(v.Data, content(serial, v.Seq, len(v.Data)-4)) || !r.accepts(v.Sensor, v.Seq) {
		t.Errorf("%v got sample %d of writer %d damaged, or against its filter", r, v.Seq, serial)
	}
	taken := r.taken[serial]
	if len(taken) != 0 && v.Seq <= taken[len(taken)-1] {
		t.Errorf("%v got sample %d of writer %d after %d", r, v.Seq, serial, taken[len(taken)-1])
	}
	r.taken[serial] = append(taken, v.Seq)
	r.ways[serial] = append(r.ways[serial], way)
	r.states[v.Sensor] = dds.Alive
	r.world.total.taken.Add(1)
}

func (r *reader) recordNotice(sensor uint32, state dds.InstanceState) {
	r.world.note(r, "hears that sensor", sensor, "is", state)
	if _, accepted := r.states[sensor]; !accepted && r.filter != nil {
		r.world.t.Errorf("%v heard of sensor %d, which its filter never accepted", r, sensor)
	}
	if state == dds.Alive {
		r.world.total.revived.Add(1)
		if r.endedUnseen[sensor] {
			r.world.t.Errorf("%v saw sensor %d come back to life, which was disposed during the outage", r, sensor)
		}
	}
	r.states[sensor] = state
}

func (r *reader) setEndedUnseen(sensor uint32, ended bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.endedUnseen[sensor] = ended
}

// awaitEmpty waits until all that has arrived has been taken and recorded.
func (r *reader) awaitEmpty() {
	const step = 10 * time.Millisecond
	time.Sleep(step)
	for r.Stats().Queued != 0 {
		time.Sleep(step)
	}
	time.Sleep(step)
	counted := r.Status().SamplesLost
	r.mu.Lock()
	defer r.mu.Unlock()
	var told int64
	for _, count := range r.lost {
		told += count
	}
	if !r.crashed && told != counted {
		r.world.t.Errorf("the status of %v has %d samples lost, and its events %d", r, counted, told)
	}
}

func (w *world) closeReader() {
	if r := w.runningReader(); r != nil {
		w.endReader(r, false)
	}
}

func (w *world) endReader(r *reader, crash bool) {
	w.note("close", r)
	r.closed, r.crashed = true, crash
	if crash {
		r.awaitEmpty() // what it has acknowledged is not the writer's to report
	}
	kit.Check(w.t, r.Close())
	w.readers = slices.DeleteFunc(w.readers, func(other *reader) bool { return other == r })
}
