package dds_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
)

func TestMemoryReturnsWhenInstancesEnd(t *testing.T) {
	inLab(t, func(l *lab) {
		const instances = 100_000
		w := l.writer(qos.Writer{Durability: qos.TransientLocal, Deadline: time.Hour, Lifespan: time.Hour})
		r := l.reader(qos.Reader{History: qos.KeepLast(1), Deadline: time.Hour})
		ctx, before, v := l.Context(), liveHeap(), new(kit.Reading)
		forAll := func(do func(context.Context, *kit.Reading) error) {
			for v.Sensor = range uint32(instances) {
				kit.Check(l, do(ctx, v))
			}
			l.ok(w.WaitAcked(ctx))
		}
		forAll(w.Write)
		full := liveHeap() - before
		forAll(w.Unregister)
		for range 2 * instances {
			kit.Must(r.Take(ctx, v))
		}
		l.settle()
		left := liveHeap() - before
		t.Logf("%d bytes an instance at both ends; %d bytes are left", full/instances, left)
		if left > full/20 {
			t.Errorf("%d bytes of %d are left", left, full)
		}
	})
}

// BenchmarkInstances times samples that visit every instance, in the order in which those
// were made or at random. A write includes the sample's way into the reader's history.
func BenchmarkInstances(b *testing.B) {
	for _, policy := range []struct {
		name               string
		deadline, lifespan time.Duration
	}{{"plain", 0, 0}, {"deadline", time.Hour, 0}, {"lifespan", 0, time.Hour}} {
		for _, order := range []string{"in turn", "random"} {
			for _, instances := range []int{1000, 100_000} {
				b.Run(fmt.Sprint(policy.name, "/", order, "/", instances), func(b *testing.B) {
					config := dds.Config{Domain: 57, DomainTag: b.Name(), Discovery: dds.DiscoverLocalhost}
					w := kit.Must(kit.NewReadingWriter(kit.Join(b, config), "t", qos.Writer{Deadline: policy.deadline, Lifespan: policy.lifespan}))
					r := kit.Must(kit.NewReadingReader(kit.Join(b, config), "t", qos.Reader{Deadline: policy.deadline}))
					kit.Check(b, w.WaitMatched(kit.Within(b, time.Minute), 1))
					visitInstances(b, w, r, instances, order == "random")
					kit.Check(b, r.Close())
				})
			}
		}
	}
}

func visitInstances(b *testing.B, w readingWriter, r readingReader, instances int, atRandom bool) {
	const batch = 20_000
	ctx, v, next := context.Background(), kit.Reading{Data: make([]byte, 52)}, 0
	var random *rand.Rand
	var writing, taking time.Duration
	pass := func() {
		began := time.Now()
		for range batch {
			next = (next + 1) % instances
			if random != nil {
				next = random.IntN(instances)
			}
			v.Sensor = uint32(next)
			kit.Check(b, w.Write(ctx, &v))
		}
		kit.Check(b, w.WaitAcked(ctx))
		written := time.Now()
		for range batch {
			kit.Must(r.Take(ctx, &v))
		}
		writing, taking = writing+written.Sub(began), taking+time.Since(written)
	}
	for range instances/batch + 1 {
		pass()
	}
	writing, taking = 0, 0
	if atRandom {
		random = rand.New(rand.NewPCG(1, 2))
	}
	for b.Loop() {
		pass()
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(writing)/float64(b.N*batch), "ns/write")
	b.ReportMetric(float64(taking)/float64(b.N*batch), "ns/take")
}
