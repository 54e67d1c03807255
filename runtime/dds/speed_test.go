package dds_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/zdds-go/zdds/runtime/dds"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
)

// overLoopback runs a test on real sockets, with and without shared memory.
func overLoopback[T interface {
	testing.TB
	Run(string, func(T)) bool
}](t T, test func(t T, a, b *dds.Participant)) {
	for _, transport := range []struct {
		name   string
		shared dds.Switch
	}{{"default", dds.On}, {"udp", dds.Off}} {
		t.Run(transport.name, func(t T) {
			config := dds.Config{Domain: 57, DomainTag: t.Name(), Discovery: dds.DiscoverLocalhost, SharedMemory: transport.shared}
			test(t, kit.Join(t, config), kit.Join(t, config))
		})
	}
}

func readingPair(t testing.TB, from, to *dds.Participant, topic string) (*dds.Writer[kit.Reading], *dds.Reader[kit.Reading]) {
	w, r := kit.Must(kit.NewReadingWriter(from, topic, qos.Writer{})), kit.Must(kit.NewReadingReader(to, topic, qos.Reader{}))
	kit.Check(t, w.WaitMatched(kit.Within(t, time.Minute), 1))
	return w, r
}

func TestLoopbackDeliversAndLeavesNoGoroutine(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	overLoopback(t, func(t *testing.T, a, b *dds.Participant) {
		w, r := readingPair(t, a, b, "t")
		stream(t, w, []*dds.Reader[kit.Reading]{r}, 300, 0, 64, 1024, 70_000, 300_001)
	})
}

func TestWarmSampleAllocatesNothing(t *testing.T) {
	overLoopback(t, func(t *testing.T, a, b *dds.Participant) {
		for _, size := range []int{64, 100_000} {
			w, r := readingPair(t, a, b, fmt.Sprint(size))
			ctx, sent, got := kit.Within(t, time.Minute), kit.Reading{Data: make([]byte, size)}, kit.Reading{}
			trip := func() {
				kit.Check(t, w.Write(ctx, &sent))
				kit.Must(r.Take(ctx, &got))
			}
			testing.AllocsPerRun(500, trip)
			// The race detector makes sync.Pool forget at random.
			if n := testing.AllocsPerRun(500, trip); n != 0 && !kit.Race {
				t.Errorf("a sample of %d bytes took %v allocations", size, n)
			}
		}
	})
}

// The benchmarks keep both ends in one process, for the profiler. make bench compares with peers.

func BenchmarkThroughput(b *testing.B) {
	for _, size := range []int{64, 1024, 1 << 20} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			overLoopback(b, func(b *testing.B, from, to *dds.Participant) {
				w, r := readingPair(b, from, to, "t")
				ctx, v, done := context.Background(), kit.Reading{Data: make([]byte, size)}, make(chan struct{})
				r.OnSample(func(v *kit.Reading, _ dds.SampleInfo) {
					if int(v.Seq) == b.N {
						close(done)
					}
				})
				b.SetBytes(int64(size))
				b.ResetTimer()
				for v.Seq = 1; int(v.Seq) <= b.N; v.Seq++ {
					kit.Check(b, w.Write(ctx, &v))
				}
				<-done
				b.StopTimer()
			})
		})
	}
}

func BenchmarkRoundTrip(b *testing.B) {
	overLoopback(b, func(b *testing.B, near, far *dds.Participant) {
		ping, pinged := readingPair(b, near, far, "ping")
		pong, ponged := readingPair(b, far, near, "pong")
		ctx, v := context.Background(), kit.Reading{Data: make([]byte, 64)}
		pinged.OnSample(func(v *kit.Reading, _ dds.SampleInfo) { _ = pong.Write(ctx, v) }) // a failure shows as a hang
		for b.Loop() {
			kit.Check(b, ping.Write(ctx, &v))
			kit.Must(ponged.Take(ctx, &v))
		}
	})
}

func TestNoSharedMemoryKeepsOneWriterOnUDP(t *testing.T) {
	a, b := joinSharing(t), joinSharing(t)
	usual, r := readingPair(t, a, b, "t")
	if !usual.Status().Readers[0].Route.SharedMemory {
		t.Fatal("the usual writer does not use shared memory")
	}
	w := kit.Must(kit.NewReadingWriter(a, "t", qos.Writer{NoSharedMemory: true}))
	kit.Check(t, w.WaitMatched(kit.Within(t, time.Minute), 1))
	if route := w.Status().Readers[0].Route; route.SharedMemory || !route.Address.Addr().IsLoopback() {
		t.Errorf("the route is %+v", route)
	}
	stream(t, w, []*dds.Reader[kit.Reading]{r}, 20, 64, 70_000)
}
