package stress

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/zdds-go/zdds/internal/deliverytest"
	"github.com/zdds-go/zdds/runtime/dds"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
)

const (
	// A writer has so many instances. It shares the first with all other writers.
	sensors      = 4
	writeTimeout = 300 * time.Millisecond
)

var pattern = kit.Pattern(7, 1<<16)

// content starts with the writer's serial, since a restarted participant may repeat a GUID.
func content(serial, seq uint32, size int) []byte {
	return append(binary.BigEndian.AppendUint32(nil, serial), pattern[seq%1000:][:size]...)
}

// change is a write, or else the end of an instance.
type change struct {
	sensor uint32
	write  bool
}

// writer is a Writer with a record of what it did and reported.
type writer struct {
	*dds.Writer[kit.Reading]
	world  *world
	node   *node
	qos    qos.Writer
	serial uint32
	// recentQoS is each that it has had since all last converged. A peer may go by any of them.
	recentQoS []qos.Writer

	changes         []change           // the first has the number 1
	undelivered     map[dds.GUID]int64 // by reader
	closed, crashed bool
}

func (e *writer) String() string { return fmt.Sprintf("writer %d (%v)", e.serial, e.GUID()) }

func (w *world) addWriter() {
	n := pick(w, w.nodes...)
	if n.paused {
		return
	}
	w.serials++
	e := &writer{world: w, node: n, serial: w.serials, undelivered: map[dds.GUID]int64{}, qos: qos.Writer{
		Reliability: pick(w, qos.Reliable, qos.Reliable, qos.Reliable, qos.Reliable, qos.BestEffort),
		Durability:  pick(w, qos.Volatile, qos.TransientLocal),
		History:     pick(w, 0, 0, 0, qos.KeepAll, qos.KeepLast(2)),
		Lease:       pick(w, 0, 0, 8*time.Second),
	}}
	if e.qos.History == 0 {
		e.qos.Limits.Samples = pick(w, 0, 16)
	}
	e.recentQoS = []qos.Writer{e.qos}
	e.Writer = kit.Must(kit.NewReadingWriter(n.Participant, pick(w, "a", "a", "a", "b"), e.qos))
	w.note("add", e, "of", e.Topic(), e.qos.Reliability, e.qos.Durability, "history", e.qos.History, "limit", e.qos.Limits.Samples, "lease", e.qos.Lease)
	w.writers = append(w.writers, e)
	w.writersOf[e.GUID()] = append(w.writersOf[e.GUID()], e)
	for _, r := range w.readers {
		w.addPair(e, r)
	}
}

// runningWriter returns a writer whose process is not paused, or nil.
func (w *world) runningWriter() *writer {
	running := slices.DeleteFunc(slices.Clone(w.writers), func(e *writer) bool { return e.node.paused })
	if len(running) == 0 {
		return nil
	}
	return pick(w, running...)
}

func (e *writer) last() uint32 { return uint32(len(e.changes)) }

// sensor returns the key of one of the writer's instances.
func (e *writer) sensor(n uint32) uint32 {
	if n%sensors == 0 {
		return 0
	}
	return e.serial*sensors + n%sensors
}

// history returns the numbers of an instance's changes.
func (e *writer) history(sensor uint32) (numbers []uint32) {
	for i, c := range e.changes {
		if c.sensor == sensor {
			numbers = append(numbers, uint32(i+1))
		}
	}
	return numbers
}

func (e *writer) alive(sensor uint32) bool {
	numbers := e.history(sensor)
	return len(numbers) > 0 && e.changes[numbers[len(numbers)-1]-1].write
}

// work has some writer act for a limited time, and notes which readers it knew before and after.
func (w *world) work(what string, act func(context.Context, *writer)) {
	e := w.runningWriter()
	if e == nil {
		return
	}
	ctx, cancel := context.WithTimeout(w.t.Context(), writeTimeout)
	defer cancel()
	first := e.last() + 1
	e.noteReaders()
	act(ctx, e)
	e.noteReaders()
	w.note(what, "by", e, "of changes", first, "to", e.last())
}

func (w *world) burst() {
	w.work("burst", func(ctx context.Context, e *writer) {
		for range pick(w, 1, 5, 40) {
			e.write(ctx, pick(w, 0, 0, 0, 100, 100, 1300, 1300, 3001, 20_000, 40_000))
		}
	})
}

// exchange waits for each sample's acknowledgement, which is when callers poll for themselves.
func (w *world) exchange() {
	w.work("exchange", func(ctx context.Context, e *writer) {
		for range 12 {
			e.write(ctx, 100)
			e.collect(e.WaitAcked(ctx))
		}
	})
}

func (w *world) endInstance() {
	n, unregister := 1+w.Uint32N(sensors-1), w.IntN(2) == 0
	w.work("end of an instance", func(ctx context.Context, e *writer) {
		end, sensor := e.Dispose, e.sensor(n)
		if unregister {
			end = e.Unregister
		}
		if !e.alive(sensor) {
			return
		}
		err := end(ctx, &kit.Reading{Sensor: sensor})
		e.record(change{sensor: sensor}, err)
		for _, r := range w.readers {
			if err == nil && w.cutOff(e.node, r.node) {
				r.setEndedUnseen(sensor, true)
			}
		}
	})
}

func (e *writer) write(ctx context.Context, size int) {
	if ctx.Err() != nil {
		return
	}
	seq := e.last() + 1
	sensor := e.sensor(seq)
	for _, r := range e.world.readers {
		r.setEndedUnseen(sensor, false)
	}
	err := e.Write(ctx, &kit.Reading{Sensor: sensor, Seq: seq, Data: content(e.serial, seq, size)})
	e.record(change{sensor: sensor, write: true}, err)
}

func (e *writer) record(c change, err error) {
	switch {
	case err == nil:
		e.changes = append(e.changes, c)
	case !errors.Is(err, context.DeadlineExceeded):
		e.world.t.Fatal(err)
	}
}

// collect adds up the reports in an error from WaitAcked or Close.
func (e *writer) collect(err error) {
	for _, report := range deliverytest.Undelivered(err) {
		e.world.note(e, "reports", report.Count, "undelivered to", report.Reader)
		e.undelivered[report.Reader] += report.Count
		e.world.total.undelivered.Add(report.Count)
	}
	if err != nil && !errors.Is(err, dds.ErrUndelivered) && !errors.Is(err, context.DeadlineExceeded) {
		e.world.t.Fatal(err)
	}
}

// awaitAcks also checks that what was reported once is not reported again.
func (e *writer) awaitAcks() {
	ctx := kit.Within(e.world.t, time.Minute)
	e.collect(e.WaitAcked(ctx))
	kit.Check(e.world.t, e.WaitAcked(ctx))
}

func (e *writer) noteReaders() {
	matched := e.Status().Readers
	for _, p := range e.world.pairs {
		confirmed := func(m dds.MatchedReader) bool {
			return m.Confirmed && m.GUID == p.reader.GUID() && string(m.QoS.UserData) == string(p.reader.qos.UserData)
		}
		if p.writer == e && slices.ContainsFunc(matched, confirmed) {
			p.confirm()
		}
	}
}

func (w *world) closeWriter() {
	if e := w.runningWriter(); e != nil {
		w.endWriter(e, false)
	}
}

func (w *world) endWriter(e *writer, crash bool) {
	w.note("close", e)
	e.closed, e.crashed = true, crash
	err := e.Close()
	if !crash {
		e.collect(err)
	}
	w.writers = slices.DeleteFunc(w.writers, func(other *writer) bool { return other == e })
}
