package record_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/record"
)

// A bench is a writer and a recorder on this host, which share its cores.
type bench struct {
	*testing.B
	writer   *dds.Writer[kit.Reading]
	recorder *record.Recorder
	path     string
	stop     func()
}

func onLoopback(b *testing.B) *dds.Participant {
	return kit.Join(b, dds.Config{Domain: 91, Discovery: dds.DiscoverLocalhost})
}

func startBench(b *testing.B) *bench {
	s := &bench{B: b, path: filepath.Join(b.TempDir(), "run.mcap")}
	s.writer = kit.Must(dds.NewWriter[kit.Reading](onLoopback(b), "T", qos.Writer{}))
	s.recorder = kit.Must(record.Create(onLoopback(b), record.Config{Path: s.path}))
	ctx, cancel := context.WithCancel(b.Context())
	done := make(chan error)
	go func() { done <- s.recorder.Run(ctx) }()
	s.stop = func() {
		cancel()
		kit.Check(b, <-done)
	}
	time.Sleep(time.Second)
	return s
}

// await waits until the recorder has n samples, and fails if it missed one.
func (b *bench) await(n int) {
	for start := time.Now(); int(b.recorder.Progress().Samples) < n; time.Sleep(200 * time.Microsecond) {
		if time.Since(start) > 5*time.Second {
			b.Fatalf("of %d samples: %+v", n, b.recorder.Progress())
		}
	}
}

func heapMB() float64 {
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return float64(m.HeapSys) / 1e6
}

// Samples of 64 bytes and 100 keys are offered at 250,000 a second. The heap is measured halfway and at the end.
func BenchmarkRecordSmall(b *testing.B) {
	s, sample := startBench(b), kit.Reading{Data: make([]byte, 52)}
	start := time.Now()
	for i := range b.N {
		if i%250 == 0 {
			time.Sleep(time.Duration(i)*4*time.Microsecond - time.Since(start))
		}
		if i == b.N/2 {
			b.ReportMetric(heapMB(), "MB-halfway")
		}
		sample.Sensor = uint32(i % 100)
		kit.Check(b, s.writer.Write(b.Context(), &sample))
	}
	s.await(b.N)
	b.ReportMetric(float64(b.N)/time.Since(start).Seconds(), "samples/s")
	b.ReportMetric(heapMB(), "MB-end")
	s.stop()
}

// Frames of 6 MB are written to a plain file and recorded, in turns of 20, with at most four on their way to the recorder.
// Each turn is timed until the kernel has it all, and until the disk has. The figures are medians.
func BenchmarkRecordFrames(b *testing.B) {
	const turn = 20
	s, sample := startBench(b), kit.Reading{Data: kit.Pattern(1, 6e6)}
	plain, recorded := kit.Must(os.Create(filepath.Join(b.TempDir(), "plain"))), kit.Must(os.OpenFile(s.path, os.O_WRONLY, 0))
	rates := func(file *os.File, start time.Time) (cached, synced float64) {
		cached = turn * 6 / time.Since(start).Seconds()
		kit.Check(b, file.Sync())
		return cached, turn * 6 / time.Since(start).Seconds()
	}
	figures := map[string][]float64{}
	for first := 0; first < b.N; first += turn {
		start := time.Now()
		for range turn {
			kit.Must(plain.Write(sample.Data))
		}
		plainCached, plainSynced := rates(plain, start)
		start = time.Now()
		for i := range turn {
			s.await(first + i - 3)
			kit.Check(b, s.writer.Write(b.Context(), &sample))
		}
		s.await(first + turn)
		cached, synced := rates(recorded, start)
		for unit, n := range map[string]float64{"cache-MB/s": cached, "cache-of-plain": cached / plainCached, "disk-MB/s": synced, "disk-of-plain": synced / plainSynced} {
			figures[unit] = append(figures[unit], n)
		}
	}
	s.stop()
	kit.Check(b, errors.Join(plain.Close(), recorded.Close()))
	for unit, all := range figures {
		slices.Sort(all)
		b.ReportMetric(all[len(all)/2], unit)
	}
	b.ReportMetric(heapMB(), "MB-end")
}

// The error is that of each sample's arrival at a reader, against the recording, less the median.
func BenchmarkReplayTiming(b *testing.B) {
	s, random := startBench(b), rand.New(rand.NewPCG(1, 2))
	for range b.N {
		time.Sleep(time.Duration(random.ExpFloat64() * float64(2*time.Millisecond)))
		kit.Check(b, s.writer.Write(b.Context(), &kit.Reading{Data: make([]byte, random.IntN(2000))}))
	}
	s.await(b.N)
	s.stop()
	recording := kit.Must(record.Open(s.path))
	r := kit.Must(dds.NewReader[kit.Reading](onLoopback(b), "T", qos.Reader{}))
	kit.Must(recording.Replay(b.Context(), onLoopback(b), record.ReplayConfig{}))
	var errs []time.Duration
	for sample, err := range recording.Samples(record.Selection{}) {
		info := kit.Must(r.Take(kit.Within(b, time.Second), new(kit.Reading)))
		errs = append(errs, info.ReceivedTime.Sub(kit.Must(sample, err).ReceivedTime))
	}
	slices.Sort(errs)
	median := errs[len(errs)/2]
	for i := range errs {
		errs[i] = (errs[i] - median).Abs()
	}
	slices.Sort(errs)
	b.ReportMetric(float64(errs[len(errs)/2].Microseconds()), "p50-µs")
	b.ReportMetric(float64(errs[len(errs)*99/100].Microseconds()), "p99-µs")
}
