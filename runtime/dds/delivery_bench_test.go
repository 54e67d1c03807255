package dds_test

import (
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
)

// BenchmarkDelivery times a sample's way to one reader, with its acknowledgement, among few and many
// readers, topics or partitions. The figures are level if cost follows the work.
func BenchmarkDelivery(b *testing.B) {
	for _, c := range []struct {
		name      string
		at        placement
		oneWriter bool
	}{
		{"readers", placement{"t", ""}, true},
		{"topics", placement{"t#", ""}, false},
		{"partitions", placement{"t", "robot#"}, false},
	} {
		for _, size := range []int{200, 2000} {
			b.Run(fmt.Sprint(c.name, "/", size), func(b *testing.B) {
				writers, readers := matchedAt(b, c.at, size, c.oneWriter)
				ctx, v := kit.Within(b, time.Hour), new(kit.Reading)
				for b.Loop() {
					for _, w := range writers {
						kit.Check(b, w.Write(ctx, v))
					}
					for _, r := range readers {
						kit.Must(r.Take(ctx, v))
					}
					for _, w := range writers {
						kit.Check(b, w.WaitAcked(ctx))
					}
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*size), "ns/each")
			})
		}
	}
}

// matchedAt returns the matched endpoints of two participants.
func matchedAt(t testing.TB, at placement, size int, oneWriter bool) (writers []readingWriter, readers []readingReader) {
	network := ddstest.NewNetwork(ddstest.Config{})
	join := func() *dds.Participant {
		return kit.Join(t, dds.Config{Network: network.Host(), Logger: slog.New(slog.DiscardHandler)})
	}
	writing, reading := join(), join()
	for i := range size {
		here := at.numbered(i)
		if i == 0 || !oneWriter {
			writers = append(writers, kit.Must(kit.NewReadingWriter(writing, here.topic, qos.Writer{Partitions: []string{here.partition}})))
		}
		readers = append(readers, kit.Must(kit.NewReadingReader(reading, here.topic, qos.Reader{Partitions: []string{here.partition}})))
	}
	for _, w := range writers {
		kit.Check(t, w.WaitMatched(kit.Within(t, time.Minute), size/len(writers)))
	}
	return writers, readers
}
