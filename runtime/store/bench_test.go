package store_test

import (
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
				var writing sync.WaitGroup
				for first := range goroutines {
					writing.Go(func() {
						v := kit.Reading{Data: make([]byte, size)}
						for i := first; i < b.N; i += goroutines {
							v.Sensor = uint32(i % 1000)
							kit.Must(0, w.Write(b.Context(), &v))
						}
					})
				}
				writing.Wait()
				b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "writes/s")
			})
		}
	}
}
