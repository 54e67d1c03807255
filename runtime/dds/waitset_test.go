package dds_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
)

// waitedOn returns pairs on topics of their own, and a set with each reader under its index.
func waitedOn(t testing.TB, from, to *dds.Participant, count int) (writers []readingWriter, readers []readingReader, set *dds.WaitSet) {
	set = dds.NewWaitSet(to)
	for i := range count {
		w, r := readingPair(t, from, to, fmt.Sprint(i))
		kit.Check(t, set.Add(r, i))
		writers, readers = append(writers, w), append(readers, r)
	}
	return writers, readers, set
}

func TestWaitSetGivesReadersTurns(t *testing.T) {
	inLab(t, func(l *lab) {
		p := l.join(dds.Config{})
		writers, readers, set := waitedOn(l, l.join(dds.Config{}), p, 4)
		for _, i := range []int{2, 2, 2, 0, 1, 3} {
			l.write(writers[i], 1, 1)
			l.settle()
		}
		takeAll(readers[1])
		l.ok(readers[3].Close())
		for _, want := range []int{2, 0, 2, 2} {
			equal(l, kit.Must(set.Wait(l.Context())), want)
			_, took := readers[want].TryTake(new(kit.Reading))
			equal(l, took, true)
		}
		_, err := set.Wait(kit.Within(l, time.Second))
		l.fails(err, context.DeadlineExceeded)

		time.AfterFunc(time.Second, func() { l.ok(writers[1].Write(l.Context(), sensor(1))) })
		equal(l, kit.Must(set.Wait(l.Context())), 1)
		l.mentions(dds.NewWaitSet(p).Add(readers[0], 0).Error(), "in one already")
		l.mentions(set.Add(l.reader(qos.Reader{}), 9).Error(), "another participant")

		closed := make(chan error)
		time.AfterFunc(time.Second, func() { closed <- p.Close() })
		_, err = set.Wait(l.Context())
		l.fails(err, dds.ErrClosed)
		l.ok(<-closed)
		_, err = dds.NewWaitSet(p).Wait(l.Context())
		l.fails(err, dds.ErrClosed)
	})
}

func TestReadBatchTakesNothingAndStopsAtItsLength(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writer(qos.Writer{}), l.reader(qos.Reader{})
		l.settle()
		l.write(w, 1, 1, 2, 3)
		l.settle()
		batch := make([]dds.Sample[kit.Reading], 2)
		equal(l, brief(batch[:r.ReadBatch(batch)]), "1:1 1:2")
		all := r.Read()
		equal(l, []bool{all[0].Info.Read, all[1].Info.Read, all[2].Info.Read}, []bool{true, true, false})
		l.takes(r, "1:1 1:2 1:3")
	})
}

func TestBatchDelayGathersSamplesForNoLonger(t *testing.T) {
	inLab(t, func(l *lab) {
		w, r := l.writer(qos.Writer{BatchDelay: 10 * time.Millisecond}), l.reader(qos.Reader{})
		l.wait(time.Second)
		for seq := range uint32(3) {
			l.ok(w.Write(l.Context(), &kit.Reading{Sensor: 1, Seq: seq}))
			l.wait(3 * time.Millisecond)
		}
		equal(l, r.Stats().Queued, 0)
		l.wait(2 * time.Millisecond)
		equal(l, r.Stats().Queued, 3)

		began := time.Now()
		l.ok(w.Write(l.Context(), sensor(1)))
		l.ok(w.WaitAcked(l.Context()))
		equal(l, time.Since(began) < 5*time.Millisecond, true)
	})
}

func BenchmarkWaitSet(b *testing.B) {
	for _, count := range []int{1, 200} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			overLoopback(b, func(b *testing.B, from, to *dds.Participant) {
				writers, readers, set := waitedOn(b, from, to, count)
				ctx, v := context.Background(), new(kit.Reading)
				b.ReportAllocs()
				for i := 0; b.Loop(); i++ {
					kit.Check(b, writers[i%count].Write(ctx, v))
					readers[kit.Must(set.Wait(ctx))].TryTake(v)
				}
			})
		})
	}
}

// BenchmarkRead also reports the longest that another caller waited for the reader.
func BenchmarkRead(b *testing.B) {
	p := kit.Join(b, dds.Config{Domain: 57, DomainTag: b.Name(), Discovery: dds.DiscoverLocalhost})
	w, r := readingPair(b, p, p, "t")
	for range 60_000 {
		kit.Check(b, w.Write(b.Context(), &kit.Reading{Data: make([]byte, 200)}))
	}
	kit.Check(b, w.WaitAcked(b.Context()))
	var waited time.Duration
	for b.Loop() {
		done := make(chan struct{})
		go func() {
			defer close(done)
			r.Read()
		}()
		var longest time.Duration
		for running := true; running; {
			began := time.Now()
			r.Stats()
			longest = max(longest, time.Since(began))
			select {
			case <-done:
				running = false
			default:
			}
		}
		waited += longest
	}
	b.ReportMetric(waited.Seconds()*1e3/float64(b.N), "ms-locked/op")
}

func BenchmarkSecondWriter(b *testing.B) {
	p := kit.Join(b, dds.Config{Domain: 57, DomainTag: b.Name(), Discovery: dds.DiscoverLocalhost})
	kit.Must(kit.NewReadingWriter(p, "t", qos.Writer{}))
	b.ReportAllocs()
	for b.Loop() {
		kit.Check(b, kit.Must(kit.NewReadingWriter(p, "t", qos.Writer{})).Close())
	}
}
