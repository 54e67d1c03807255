package dds_test

import (
	"fmt"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// BenchmarkOneReader times a unit of a reader's work among few and many writers or takers.
// The figures are level if cost follows the work.
func BenchmarkOneReader(b *testing.B) {
	for _, c := range []struct {
		name string
		run  func(*crowdedReader) (units int, took time.Duration)
	}{
		{"take from blocked writers", (*crowdedReader).takeFromBlocked},
		{"sample of one shared instance", (*crowdedReader).shareAnInstance},
		{"instance of a writer that goes", (*crowdedReader).loseWriters},
		{"sample among takers of instances", (*crowdedReader).takeInstances},
	} {
		for _, size := range []int{200, 2000} {
			b.Run(fmt.Sprint(c.name, "/", size), func(b *testing.B) {
				var units int
				var took time.Duration
				for b.Loop() {
					n, d := c.run(&crowdedReader{B: b, size: size})
					units, took = units+n, took+d
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(float64(took)/float64(units), "ns/each")
			})
		}
	}
}

type crowdedReader struct {
	*testing.B
	size     int
	from, to *dds.Participant
}

func (c *crowdedReader) open(writers int, q qos.Reader) (all []readingWriter, r readingReader) {
	network := ddstest.NewNetwork(ddstest.Config{})
	c.from = kit.Must(dds.NewParticipant(dds.Config{Network: network.Host(), Logger: slog.New(slog.DiscardHandler)}))
	c.to = kit.Must(dds.NewParticipant(dds.Config{Network: network.Host(), Logger: slog.New(slog.DiscardHandler)}))
	r = kit.Must(kit.NewReadingReader(c.to, "t", q))
	for range writers {
		w := kit.Must(kit.NewReadingWriter(c.from, "t", qos.Writer{NoAutoDispose: true}))
		kit.Check(c, w.WaitMatched(c.Context(), 1))
		all = append(all, w)
	}
	return all, r
}

func (c *crowdedReader) close() {
	kit.Check(c, c.to.Close())
	kit.Check(c, c.from.Close())
}

func (c *crowdedReader) takeFromBlocked() (int, time.Duration) {
	const each = 10
	writers, r := c.open(c.size, qos.Reader{Limits: qos.Limits{Samples: 1}})
	defer c.close()
	for _, w := range writers {
		for range each {
			kit.Check(c, w.Write(c.Context(), sensor(1)))
		}
	}
	for r.Stats().Waiting < c.size*each-1 {
		time.Sleep(time.Millisecond)
	}
	began := time.Now()
	for range c.size * each {
		kit.Must(r.Take(c.Context(), new(kit.Reading)))
	}
	return c.size * each, time.Since(began)
}

func (c *crowdedReader) shareAnInstance() (int, time.Duration) {
	const samples = 20_000
	writers, r := c.open(c.size, qos.Reader{})
	defer c.close()
	began := time.Now()
	for i := range samples {
		kit.Check(c, writers[i%c.size].Write(c.Context(), sensor(1)))
		kit.Must(r.Take(c.Context(), new(kit.Reading)))
	}
	return samples, time.Since(began)
}

func (c *crowdedReader) loseWriters() (int, time.Duration) {
	const each = 50
	writers, r := c.open(c.size, qos.Reader{History: qos.KeepLast(1)})
	defer c.close()
	for i, w := range writers {
		for n := range each {
			kit.Check(c, w.Write(c.Context(), sensor(uint32(i*each+n))))
		}
		kit.Check(c, w.WaitAcked(c.Context()))
	}
	began := time.Now()
	kit.Check(c, c.from.Close())
	for r.Stats().Queued < 2*c.size*each {
		time.Sleep(100 * time.Microsecond)
	}
	return c.size * each, time.Since(began)
}

func (c *crowdedReader) takeInstances() (int, time.Duration) {
	const rounds = 10
	writers, r := c.open(1, qos.Reader{})
	defer c.close()
	var takers sync.WaitGroup
	taken := make(chan struct{})
	for n := range uint32(c.size) {
		takers.Go(func() {
			instance := kit.Must(cdr.KeyHash(sensor(n)))
			for range rounds {
				kit.Must(r.TakeInstance(c.Context(), instance, new(kit.Reading)))
				taken <- struct{}{}
			}
		})
	}
	began := time.Now()
	for i := range c.size * rounds {
		kit.Check(c, writers[0].Write(c.Context(), sensor(uint32(i%c.size))))
		<-taken
	}
	takers.Wait()
	return c.size * rounds, time.Since(began)
}
