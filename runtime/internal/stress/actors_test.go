package stress

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
)

const sensors = 4

var pattern = kit.Pattern(7, 1<<16)

// content starts with the writer's serial, since a restarted participant may repeat a GUID.
func content(serial, seq uint32, size int) []byte {
	return append(binary.BigEndian.AppendUint32(nil, serial), pattern[seq%1000:][:size]...)
}

type writer struct {
	*dds.Writer[kit.Reading]
	t       *testing.T
	node    *node
	qos     qos.Writer
	serial  uint32
	written uint32
}

func (w *world) addWriter() {
	e := &writer{t: w.t, node: pick(w, w.nodes...), serial: w.Uint32(), qos: qos.Writer{
		Reliability: pick(w, qos.Reliable, qos.Reliable, qos.Reliable, qos.BestEffort),
		Durability:  pick(w, qos.Volatile, qos.TransientLocal),
		History:     pick(w, 0, 0, qos.KeepLast(2)),
		Lease:       pick(w, 0, 0, 8*time.Second),
	}}
	if e.qos.History == 0 {
		e.qos.Limits.Samples = pick(w, 0, 16)
	}
	e.Writer = kit.Must(kit.NewReadingWriter(e.node.Participant, pick(w, "a", "a", "b"), e.qos))
	w.writers = append(w.writers, e)
}

func (e *writer) write(ctx context.Context, size int) bool {
	seq := e.written + 1
	err := e.Write(ctx, &kit.Reading{Sensor: seq % sensors, Seq: seq, Data: content(e.serial, seq, size)})
	if err == nil {
		e.written = seq
	} else if !errors.Is(err, context.DeadlineExceeded) {
		e.t.Fatal(err)
	}
	return err == nil
}

func (e *writer) suits(r *reader) bool {
	return e.Topic() == r.Topic() && qos.SharePartition(e.qos.Partitions, r.qos.Partitions) && len(qos.Mismatches(e.qos, r.qos)) == 0
}

type reader struct {
	*dds.Reader[kit.Reading]
	t    *testing.T
	node *node
	qos  qos.Reader

	mu   sync.Mutex
	seen map[uint32][]uint32 // by the writer's serial
	// forgiven is how many of its matches have excused a durable reader's repetitions.
	forgiven int64
}

func (w *world) addReader() {
	r := &reader{t: w.t, node: pick(w, w.nodes...), seen: make(map[uint32][]uint32), qos: qos.Reader{
		Reliability: pick(w, qos.Reliable, qos.Reliable, qos.Reliable, qos.BestEffort),
		Durability:  pick(w, qos.Volatile, qos.Volatile, qos.TransientLocal),
		Limits:      qos.Limits{Samples: pick(w, 0, 0, 8)},
	}}
	r.Reader = kit.Must(kit.NewReadingReader(r.node.Participant, pick(w, "a", "a", "b"), r.qos))
	w.readers = append(w.readers, r)
	pause := pick(w, 0, 0, 3*time.Millisecond)
	w.t.Cleanup(func() { _ = r.Close(); time.Sleep(pause) })
	take := func(v *kit.Reading, info dds.SampleInfo) {
		if info.Valid {
			r.record(v)
		}
		time.Sleep(pause)
	}
	if w.IntN(2) == 0 {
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

func (r *reader) record(v *kit.Reading) {
	r.mu.Lock()
	defer r.mu.Unlock()
	serial := binary.BigEndian.Uint32(v.Data)
	if !bytes.Equal(v.Data, content(serial, v.Seq, len(v.Data)-4)) {
		r.t.Errorf("reader %v got sample %d damaged", r.GUID(), v.Seq)
	}
	seen := r.seen[serial]
	if len(seen) != 0 && v.Seq <= seen[len(seen)-1] {
		// A durable reader that lost a writer is sent its history again with the new match.
		if r.forgiven++; r.qos.Durability == qos.Volatile || r.forgiven > r.Status().Matches-int64(len(r.seen)) {
			r.t.Errorf("reader %v (%+v) got sample %d after %d", r.GUID(), r.qos, v.Seq, seen[len(seen)-1])
		}
		seen = nil
	}
	r.seen[serial] = append(seen, v.Seq)
}

// expect checks for the samples that a writer has written since a number, and had acknowledged.
func (r *reader) expect(e *writer, since uint32) {
	for r.Stats().Queued != 0 {
		time.Sleep(10 * time.Millisecond)
	}
	time.Sleep(10 * time.Millisecond)
	r.mu.Lock()
	defer r.mu.Unlock()
	if depth := uint32(e.qos.History.Depth()); depth != 0 {
		since = max(since+depth*sensors, e.written) - depth*sensors
	}
	for seq := since + 1; seq <= e.written; seq++ {
		if _, ok := slices.BinarySearch(r.seen[e.serial], seq); !ok {
			r.t.Fatalf("reader %v (%+v) lacks sample %d of writer %v (%+v): %v", r.GUID(), r.qos, seq, e.GUID(), e.qos, r.Stats())
		}
	}
}

func (w *world) closeWriter() {
	if len(w.writers) != 0 {
		i := w.IntN(len(w.writers))
		w.note("close", w.writers[i].GUID())
		_ = w.writers[i].Close() // what it could not deliver was never acknowledged
		w.writers = slices.Delete(w.writers, i, i+1)
	}
}

func (w *world) closeReader() {
	if len(w.readers) != 0 {
		i := w.IntN(len(w.readers))
		w.note("close", w.readers[i].GUID())
		kit.Check(w.t, w.readers[i].Close())
		w.readers = slices.Delete(w.readers, i, i+1)
	}
}

func (w *world) changeQoS() {
	partitions := pick(w, nil, nil, []string{"p"}, []string{"", "p"})
	if len(w.writers) != 0 && w.IntN(2) == 0 {
		e := pick(w, w.writers...)
		e.qos.Partitions, e.qos.Deadline = partitions, pick(w, 0, 3*time.Second)
		kit.Check(w.t, e.SetQoS(e.qos))
	} else if len(w.readers) != 0 {
		r := pick(w, w.readers...)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.qos.Partitions = partitions
		kit.Check(w.t, r.SetQoS(r.qos))
	}
}
