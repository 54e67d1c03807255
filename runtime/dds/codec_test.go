package dds_test

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

func TestNilValuesAreRefused(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writer(qos.Writer{}), l.reader(qos.Reader{})
		raw := kit.Must(dds.NewRawWriter(l.participant(w), "raw", dds.RawType{Name: "Raw"}, qos.Writer{}))
		l.write(w, 1, 1)
		ctx := l.Context()
		_, take := r.Take(ctx, nil)
		_, takeInstance := r.TakeInstance(ctx, instanceOf(1), nil)
		for _, err := range []error{
			w.Write(ctx, nil), w.WriteAt(ctx, nil, time.Now()), w.Dispose(ctx, nil), w.Unregister(ctx, nil),
			raw.Write(ctx, nil), raw.Dispose(ctx, nil), take, takeInstance,
		} {
			l.fails(err, nil, "nil")
		}
		_, took := r.TryTake(nil)
		_, _, found := r.Lookup(nil)
		equal(l, took || found, false)
		l.write(w, 1, 2)
		l.takes(r, "1:1 1:2")
		l.ok(w.Close())
	})
}

// brittle is a Reading whose codec panics once, when a fuse has burnt down.
type brittle struct{ kit.Reading }

var encodeFuse, decodeFuse atomic.Int32

func (b *brittle) MarshalCDR(dst []byte, m cdr.Mode) ([]byte, error) {
	if encodeFuse.Add(-1) == 0 {
		panic("brittle")
	}
	return b.Reading.MarshalCDR(dst, m)
}

func (b *brittle) UnmarshalCDR(payload []byte, m cdr.Mode) error {
	if decodeFuse.Add(-1) == 0 {
		panic("brittle")
	}
	return b.Reading.UnmarshalCDR(payload, m)
}

func (l *lab) panics(f func()) {
	l.Helper()
	defer func() { equal[any](l, recover(), "brittle") }()
	f()
}

func TestWriterOutlivesItsCodecsPanic(t *testing.T) {
	inLab(t, func(l *lab) {
		w := kit.Must(dds.NewWriter[brittle](l.join(dds.Config{}), "readings", qos.Writer{}))
		r, ctx := l.reader(qos.Reader{}), l.Context()
		for call := range int32(2) { // the value or the key, and then the other
			encodeFuse.Store(call + 1)
			l.panics(func() { _ = w.Write(ctx, new(brittle)) })
			encodeFuse.Store(call + 1)
			l.panics(func() { _ = w.Dispose(ctx, new(brittle)) })
		}
		l.ok(w.Write(ctx, &brittle{kit.Reading{Sensor: 1, Seq: 1}}))
		l.takes(r, "1:1")
		decodeFuse.Store(1) // Close decodes each key to dispose it
		l.ok(l.participant(w).Close())
		l.mentions(l.log.String(), "codec panicked: brittle")
	})
}

func TestReaderOutlivesItsCodecsPanic(t *testing.T) {
	for _, size := range []int{0, 100_000} {
		inLab(t, func(l *lab) {
			r := kit.Must(dds.NewReader[brittle](l.join(dds.Config{}), "readings", qos.Reader{}))
			w, ctx := l.writer(qos.Writer{}), l.Context()
			for seq := range uint32(4) {
				l.ok(w.Write(ctx, &kit.Reading{Seq: seq, Data: make([]byte, size)}))
			}
			l.settle()
			var v brittle
			for _, call := range []func(){func() { _, _ = r.Take(ctx, &v) }, func() { r.TryTake(&v) }, func() { r.Read() }} {
				decodeFuse.Store(1)
				l.panics(call)
			}

			// Nobody could recover these: one is for a handler, and one finds a new instance's key.
			var handled []uint32
			decodeFuse.Store(1)
			r.OnSample(func(v *brittle, _ dds.SampleInfo) { handled = append(handled, v.Seq) })
			l.settle()
			decodeFuse.Store(1)
			l.write(w, 1, 4, 5)
			equal(l, handled, []uint32{3, 5})
			equal(l, r.Stats().Drops["undecodable"], 2)
			l.mentions(l.log.String(), "codec panicked: brittle")
			l.ok(r.Close())
		})
	}
}

func TestFilteredReaderOutlivesItsCodecsPanic(t *testing.T) {
	inLab(t, func(l *lab) {
		r := kit.Must(dds.NewFilteredReader(l.join(dds.Config{}), "readings", qos.Reader{}, func(v *brittle) bool { return v.Seq != 2 }))
		w := l.writer(qos.Writer{})
		decodeFuse.Store(1)
		l.write(w, 1, 1, 2, 3)
		all := takeAll(r)
		equal(l, all[len(all)-1].Value.Seq, 3)
	})
}
