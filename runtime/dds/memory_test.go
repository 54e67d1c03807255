package dds_test

import (
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
)

func TestDisposedInstancesAreGivenBack(t *testing.T) {
	for _, durability := range []qos.Durability{qos.Volatile, qos.TransientLocal} {
		inLab(t, func(l *lab) {
			w, r := l.writer(qos.Writer{Durability: durability}), l.reader(qos.Reader{})
			r.OnSample(func(*kit.Reading, dds.SampleInfo) {})
			const count = 6000
			for n := range uint32(count) {
				kit.Check(l, w.Write(l.Context(), sensor(n)))
				kit.Check(l, w.Dispose(l.Context(), sensor(n)))
			}
			l.settle()
			equal(l, max(w.Stats().Instances, r.Stats().Instances) < count, true)
			l.wait(time.Minute)
			equal(l, []int{w.Stats().Instances, w.Stats().Queued, r.Stats().Instances}, []int{0, 0, 0})

			r.OnSample(nil)
			l.ok(w.Unregister(l.Context(), sensor(7)))
			l.takes(r, "")
		})
	}
}

func TestDisposedInstanceKeepsItsOwner(t *testing.T) {
	inLab(t, func(l *lab) {
		strong, weak := l.writer(qos.Writer{Ownership: qos.Exclusive, Strength: 2}), l.writer(qos.Writer{Ownership: qos.Exclusive})
		r := l.reader(qos.Reader{Ownership: qos.Exclusive})
		l.write(strong, 1, 1)
		l.ok(strong.Dispose(l.Context(), sensor(1)))
		l.takes(r, "1:1 1:disposed")
		l.wait(time.Hour)
		l.write(weak, 1, 2)
		l.ok(strong.Unregister(l.Context(), sensor(1)))
		l.write(weak, 1, 3)
		l.takes(r, "1:3")
	})
}

func TestDisposedInstancesGiveWayAtTheLimit(t *testing.T) {
	inLab(t, func(l *lab) {
		limits := qos.Limits{Instances: 1}
		w, r := l.writer(qos.Writer{Limits: limits}), l.reader(qos.Reader{Limits: limits})
		l.write(w, 1, 1)
		l.ok(w.Dispose(l.Context(), sensor(1)))
		l.ok(w.WaitAcked(l.Context()))
		l.takes(r, "1:1 1:disposed")
		l.write(w, 2, 1)
		l.takes(r, "2:1")
	})
}

func TestFullReaderHoldsNoSampleForEachWriter(t *testing.T) {
	const limit, writers, size = 100_000, 20, 40_000
	inLab(t, func(l *lab) {
		r := l.readerIn(l.join(dds.Config{Limits: dds.Limits{OutOfOrderBytes: limit}}), qos.Reader{Limits: qos.Limits{Bytes: limit}})
		p := l.join(dds.Config{})
		for n := range uint32(writers) {
			l.ok(l.writerIn(p, qos.Writer{}).Write(l.Context(), &kit.Reading{Sensor: n, Data: make([]byte, size)}))
		}
		l.settle()
		equal(l, []int{r.Stats().Queued, r.Stats().Waiting}, []int{2, 2})
		sensors := map[uint32]bool{}
		for range writers {
			var v kit.Reading
			kit.Must(r.Take(kit.Within(l, time.Second), &v))
			sensors[v.Sensor] = true
		}
		equal(l, len(sensors), writers)
	})
}

func TestReplacedSampleIsNotUsedAfterItIsFreed(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writer(qos.Writer{}), l.reader(qos.Reader{History: qos.KeepLast(1)})
		var writing sync.WaitGroup
		for range 4 {
			writing.Go(func() {
				for n := range 100 {
					kit.Check(l, w.Write(l.Context(), &kit.Reading{Data: make([]byte, 17_000+n)}))
				}
			})
		}
		writing.Wait()
		l.ok(w.WaitAcked(l.Context()))
		takeAll(r)
		equal(l, r.Stats().QueuedBytes, 0)
	})
}

func TestSampleSizeIsExactAndCheapToEnforce(t *testing.T) {
	const limit, overhead = 1 << 20, 16
	inLab(t, func(l *lab) {
		w := l.writerIn(l.join(dds.Config{Limits: dds.Limits{SampleSize: limit}}), qos.Writer{})
		huge := &kit.Reading{Data: make([]byte, 8*limit)}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		l.fails(w.Write(l.Context(), huge), dds.ErrTooLarge)
		runtime.ReadMemStats(&after)
		equal(l, after.TotalAlloc-before.TotalAlloc < limit, true)
		l.ok(w.Write(l.Context(), &kit.Reading{Data: huge.Data[:limit-overhead]}))
		l.fails(w.Write(l.Context(), &kit.Reading{Data: huge.Data[:limit-overhead+1]}), dds.ErrTooLarge)
	})
}

func TestUsersLimitsLeaveDiscoveryAlone(t *testing.T) {
	inLab(t, func(l *lab) {
		tiny := dds.Config{Limits: dds.Limits{SampleSize: 64, ReassemblyBytes: 64, OutOfOrderSamples: 1, OutOfOrderBytes: 1}}
		w, r := l.writerIn(l.join(tiny), qos.Writer{UserData: make([]byte, 5000)}), l.readerIn(l.join(tiny), qos.Reader{})
		l.write(w, 1, 1)
		l.takes(r, "1:1")
	})
}

func TestEachTakerOfAnInstanceGetsItsOwn(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writer(qos.Writer{}), l.reader(qos.Reader{})
		var takers sync.WaitGroup
		got := make([]kit.Reading, 8)
		for n := range got {
			takers.Go(func() { kit.Must(r.TakeInstance(l.Context(), instanceOf(byte(n)), &got[n])) })
		}
		l.settle()
		for n := range uint32(len(got)) {
			l.write(w, n, 100+n)
		}
		takers.Wait()
		for n, v := range got {
			equal(l, v.Seq, 100+uint32(n))
		}
	})
}
