package stress

import (
	"flag"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	kit "github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
)

var crowdSize = flag.Int("crowd", 20, "how many participants make a crowd")

const crowdTopics = 20

// gather gives each participant a writer and a reader on every topic, waits until all match,
// and returns the number of matches.
func gather(t testing.TB, size int, config func() dds.Config) float64 {
	var waits []func() error
	ctx := kit.Within(t, 5*time.Minute)
	for range size {
		p := kit.Join(t, config())
		for topic := range crowdTopics {
			w := kit.Must(kit.NewTickWriter(p, fmt.Sprint(topic), qos.Writer{}))
			r := kit.Must(kit.NewTickReader(p, fmt.Sprint(topic), qos.Reader{}))
			waits = append(waits, func() error { return w.WaitMatched(ctx, size) }, func() error { return r.WaitMatched(ctx, size) })
		}
	}
	for _, wait := range waits {
		kit.Check(t, wait())
	}
	return float64(len(waits) * size)
}

func TestCrowdCostsNoMoreThanItsMatches(t *testing.T) {
	measure := func(size int) (datagrams, memory float64) {
		synctest.Test(t, func(t *testing.T) {
			n, sent := ddstest.NewNetwork(ddstest.Config{Link: ddstest.Link{Delay: time.Millisecond}}), atomic.Int64{}
			n.Tap(func(*ddstest.Datagram) bool { sent.Add(1); return true })
			before := liveHeap()
			matches := gather(t, size, func() dds.Config { return dds.Config{Network: n.Host(), Logger: quiet} })
			datagrams, memory = float64(sent.Load())/matches, float64(liveHeap()-before)/matches
			t.Logf("%d participants: %.2f datagrams and %.0f bytes for each match", size, datagrams, memory)
		})
		return datagrams, memory
	}
	fewDatagrams, fewMemory := measure(8)
	if datagrams, memory := measure(*crowdSize); datagrams > 1.25*fewDatagrams || memory > 1.25*fewMemory {
		t.Fail()
	}
}

// BenchmarkCrowd uses real sockets, on loopback.
func BenchmarkCrowd(b *testing.B) {
	for _, size := range []int{10, 30, 100} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			matches := 0.0
			for i := range b.N {
				matches += gather(b, size, func() dds.Config {
					return dds.Config{Domain: 60 + i%100, Discovery: dds.DiscoverLocalhost, Logger: quiet}
				})
			}
			b.StopTimer()
			b.ReportMetric(float64(b.Elapsed().Microseconds())/matches, "µs/match")
		})
	}
}
