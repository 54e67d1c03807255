package dds_test

import (
	"context"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
)

// placement is where an endpoint is. A # stands for its number.
type placement struct{ topic, partition string }

func (p placement) numbered(i int) placement {
	number := strings.NewReplacer("#", strconv.Itoa(i))
	return placement{number.Replace(p.topic), number.Replace(p.partition)}
}

// BenchmarkDiscovery times what two participants spend on each endpoint, at two sizes of domain:
// to make and match it, to diagnose it, and to close it. The figures are level if cost follows the work.
func BenchmarkDiscovery(b *testing.B) {
	for _, c := range []struct {
		name                 string
		writer, reader       placement
		oneWriter, oneReader bool
		unmatched            bool
	}{
		{name: "writers", writer: placement{"t", ""}, reader: placement{"t", ""}, oneReader: true},
		{name: "readers", writer: placement{"t", ""}, reader: placement{"t", ""}, oneWriter: true},
		{name: "topics", writer: placement{"t#", ""}, reader: placement{"t#", ""}},
		{name: "unmatched topics", writer: placement{"out#", ""}, reader: placement{"in#", ""}, unmatched: true},
		{name: "partitions", writer: placement{"t", "robot#"}, reader: placement{"t", "robot#"}},
		{name: "patterns", writer: placement{"t", "robot#/arm"}, reader: placement{"t", "robot#/*"}},
		{name: "unmatched partitions", writer: placement{"t", "out#"}, reader: placement{"t", "in#"}, unmatched: true},
	} {
		for _, size := range []int{200, 2000} {
			b.Run(fmt.Sprint(c.name, "/", size), func(b *testing.B) {
				f := fleet{unmatched: c.unmatched}
				for i := range size {
					if i == 0 || !c.oneWriter {
						f.writers = append(f.writers, c.writer.numbered(i))
					}
					if i == 0 || !c.oneReader {
						f.readers = append(f.readers, c.reader.numbered(i))
					}
				}
				for b.Loop() {
					f.run(b)
				}
				each := float64(b.N*(len(f.writers)+len(f.readers))) * float64(time.Microsecond)
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(float64(f.matching)/each, "µs/match")
				b.ReportMetric(float64(f.diagnosing)/each, "µs/diagnose")
				b.ReportMetric(float64(f.closing)/each, "µs/close")
			})
		}
	}
}

type fleet struct {
	writers, readers              []placement
	unmatched                     bool
	matching, diagnosing, closing time.Duration
}

func (f *fleet) run(b *testing.B) {
	network, quiet := ddstest.NewNetwork(ddstest.Config{}), slog.New(slog.DiscardHandler)
	writing := kit.Must(dds.NewParticipant(dds.Config{Network: network.Host(), Logger: quiet}))
	reading := kit.Must(dds.NewParticipant(dds.Config{Network: network.Host(), Logger: quiet}))
	ctx, cancel := context.WithTimeout(b.Context(), time.Minute)
	defer cancel()
	// Endpoints are announced in order, so once one more pair has matched, all before it are known.
	catchUp := func() {
		w := kit.Must(kit.NewTickWriter(writing, "marker", qos.Writer{}))
		r := kit.Must(kit.NewTickReader(reading, "marker", qos.Reader{}))
		kit.Check(b, w.WaitMatched(ctx, 1))
		kit.Check(b, w.Close())
		kit.Check(b, r.Close())
	}
	catchUp()

	began := time.Now()
	var writers []readingWriter
	var readers []readingReader
	for _, at := range f.writers {
		writers = append(writers, kit.Must(kit.NewReadingWriter(writing, at.topic, qos.Writer{Partitions: []string{at.partition}, Lease: time.Hour})))
	}
	for _, at := range f.readers {
		readers = append(readers, kit.Must(kit.NewReadingReader(reading, at.topic, qos.Reader{Partitions: []string{at.partition}})))
	}
	catchUp()
	for _, w := range writers {
		if !f.unmatched {
			kit.Check(b, w.WaitMatched(ctx, max(len(readers)/len(writers), 1)))
		}
	}
	f.matching += time.Since(began)

	began = time.Now()
	problems := len(writing.Diagnose().Problems) + len(reading.Diagnose().Problems)
	f.diagnosing += time.Since(began)
	if f.unmatched != (problems != 0) {
		b.Fatalf("%d problems", problems)
	}

	// The larger side goes first, so that each of its endpoints has a match to end.
	began = time.Now()
	if len(readers) > len(writers) {
		closeAll(b, readers)
		catchUp()
	}
	closeAll(b, writers)
	catchUp()
	closeAll(b, readers)
	f.closing += time.Since(began)
	kit.Check(b, writing.Close())
	kit.Check(b, reading.Close())
}

func closeAll[E interface{ Close() error }](b *testing.B, endpoints []E) {
	for _, e := range endpoints {
		kit.Check(b, e.Close())
	}
}
