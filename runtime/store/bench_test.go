package store_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"testing"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/store"
)

// BenchmarkWrite updates 1,000 keys from some goroutines, on the disk that holds TMPDIR.
func BenchmarkWrite(b *testing.B) {
	for _, size := range []int{64, 64 << 10} {
		for _, goroutines := range []int{1, 16, 256} {
			b.Run(fmt.Sprintf("bytes=%d/goroutines=%d", size, goroutines), func(b *testing.B) {
				s := kit.Must(store.Open(filepath.Join(b.TempDir(), "zdds.db")))
				b.Cleanup(func() { kit.Check(b, s.Close()) })
				p := kit.Join(b, dds.Config{Network: ddstest.NewNetwork(ddstest.Config{}).Host(), Store: s})
				w := kit.Must(kit.NewReadingWriter(p, "T", lastOfEach))
				b.ResetTimer()
				writeFrom(b, w, goroutines, b.N, 1000, size)
				b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "writes/s")
			})
		}
	}
}

// BenchmarkRestart opens a store of 64-byte samples, and makes the writer that serves them.
func BenchmarkRestart(b *testing.B) {
	for _, keys := range []int{1000, 100_000} {
		b.Run(fmt.Sprint("keys=", keys), func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "zdds.db")
			run := func(use func(*dds.Writer[kit.Reading])) {
				s := kit.Must(store.Open(path))
				p := kit.Must(dds.NewParticipant(dds.Config{Network: ddstest.NewNetwork(ddstest.Config{}).Host(), Store: s}))
				use(kit.Must(kit.NewReadingWriter(p, "T", lastOfEach)))
				kit.Check(b, errors.Join(p.Close(), s.Close()))
			}
			run(func(w *dds.Writer[kit.Reading]) { writeFrom(b, w, 256, keys, keys, 64) })
			for b.Loop() {
				run(func(*dds.Writer[kit.Reading]) {})
			}
		})
	}
}

func writeFrom(b *testing.B, w *dds.Writer[kit.Reading], goroutines, samples, keys, size int) {
	var writing sync.WaitGroup
	for first := range goroutines {
		writing.Go(func() {
			v := kit.Reading{Data: make([]byte, size)}
			for i := first; i < samples; i += goroutines {
				v.Sensor = uint32(i % keys)
				kit.Must(0, w.Write(b.Context(), &v))
			}
		})
	}
	writing.Wait()
}
