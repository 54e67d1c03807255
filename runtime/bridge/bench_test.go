package bridge_test

import (
	"cmp"
	"context"
	"flag"
	"log/slog"
	"slices"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/zdds-go/zdds/runtime/bridge"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
)

var (
	benchServer = flag.String("nats", "", "the URL of a fresh nats-server on this host for BenchmarkBridge, in place of the embedded one")
	benchTime   = flag.Duration("each", time.Second, "how long each measurement of BenchmarkBridge runs")
	benchAhead  = flag.Int("ahead", 4096, "how many samples a sender of BenchmarkBridge may be ahead of its receiver")
	benchKeys   = flag.Int("keys", 1, "how many keys take turns in BenchmarkBridge")
	benchSize   = flag.Int("size", 200, "the bytes of a sample in BenchmarkBridge")
)

const benchRounds = 7

// A route carries samples one way, and signals each arrival.
type route struct {
	send    func()
	arrived chan struct{}
}

// inFlight is what a sender may be ahead of its receiver, so that no route drops anything.
func inFlight() int { return max(min(*benchAhead, 16<<20 / *benchSize), 2) }

func newRoute() route { return route{arrived: make(chan struct{}, inFlight())} }

func (r route) await(b *testing.B, limit *time.Timer) {
	select {
	case <-r.arrived:
	case <-limit.C:
		b.Fatal("a sample was lost")
	}
}

// rate is the samples a second that arrive.
func (r route) rate(b *testing.B) float64 {
	limit, began, sent := time.NewTimer(*benchTime+10*time.Second), time.Now(), 0
	for ; sent%64 != 0 || time.Since(began) < *benchTime; sent++ {
		if sent >= inFlight() {
			r.await(b, limit)
		}
		r.send()
	}
	for range min(sent, inFlight()) {
		r.await(b, limit)
	}
	return float64(sent) / time.Since(began).Seconds()
}

// latency is the median microseconds of one way, at about a thousand samples a second.
func (r route) latency(b *testing.B) float64 {
	limit := time.NewTimer(*benchTime + 10*time.Second)
	var all []time.Duration
	for began := time.Now(); time.Since(began) < *benchTime; time.Sleep(time.Millisecond) {
		sent := time.Now()
		r.send()
		r.await(b, limit)
		all = append(all, time.Since(sent))
	}
	return median(all).Seconds() * 1e6
}

func median[T cmp.Ordered](all []T) T { return slices.Sorted(slices.Values(all))[len(all)/2] }

// bareRoute is what a nats.go program would do: publish and subscribe, or publish to a stream without waiting and consume in order.
func bareRoute(b *testing.B, f *fleet, stored bool) route {
	r, from, to, payload := newRoute(), f.client(), f.client(), make([]byte, *benchSize)
	if !stored {
		testkit.Must(to.Subscribe("plain", func(*nats.Msg) { r.arrived <- struct{}{} }))
		testkit.Check(b, to.Flush())
		r.send = func() { testkit.Check(b, from.Publish("plain", payload)) }
		return r
	}
	stream := testkit.Must(testkit.Must(jetstream.New(to)).CreateStream(b.Context(), jetstream.StreamConfig{Name: "stored"}))
	consumer := testkit.Must(stream.OrderedConsumer(b.Context(), jetstream.OrderedConsumerConfig{DeliverPolicy: jetstream.DeliverNewPolicy}))
	b.Cleanup(testkit.Must(consumer.Consume(func(jetstream.Msg) { r.arrived <- struct{}{} })).Stop)
	js := testkit.Must(jetstream.New(from, jetstream.WithPublishAsyncMaxPending(4*inFlight())))
	r.send = func() { testkit.Must(js.PublishAsync("stored", payload)) }
	return r
}

// bridgedRoute runs from a writer in one domain, through two bridges, to a reader in another.
func bridgedRoute(b *testing.B, f *fleet, class string) route {
	r, quiet := newRoute(), slog.New(slog.DiscardHandler)
	var programs []*dds.Participant
	for i, config := range []bridge.Config{exporting("T"), importing("T")} {
		config.URL, config.Site, config.Logger = f.url, []string{"robot", "cloud"}[i], quiet
		config.DDS = dds.Config{Domain: 201 + i, Discovery: dds.DiscoverLocalhost, Logger: quiet}
		started := testkit.Must(bridge.Start(config))
		b.Cleanup(func() {
			if b.Failed() {
				b.Logf("%+v", started.Stats())
			}
			testkit.Check(b, started.Close())
		})
		programs = append(programs, testkit.Join(b, config.DDS))
	}
	w := testkit.Must(testkit.NewReadingWriter(programs[0], "T", classes[class]))
	reader := testkit.Must(testkit.NewReadingReader(programs[1], "T", qos.Reader{}))
	reader.OnSample(func(_ *testkit.Reading, info dds.SampleInfo) {
		if info.Valid {
			r.arrived <- struct{}{}
		}
	})
	testkit.Check(b, reader.WaitMatched(testkit.Within(b, patience), 1))
	time.Sleep(time.Second / 2)
	sample := &testkit.Reading{Data: make([]byte, *benchSize-12)}
	r.send = func() {
		sample.Sensor = (sample.Sensor + 1) % uint32(*benchKeys)
		testkit.Check(b, w.Write(context.Background(), sample))
	}
	return r
}

// BenchmarkBridge compares the way from a DDS writer to a DDS reader with a bare nats.go program on the same server.
// Run it with -benchtime 1x.
func BenchmarkBridge(b *testing.B) {
	for _, class := range []string{"best-effort", "reliable"} {
		b.Run(class, func(b *testing.B) {
			f := &fleet{TB: b, url: *benchServer}
			if f.url == "" {
				f = newFleet(b, onLoopback)
			}
			bare, bridged := bareRoute(b, f, class == "reliable"), bridgedRoute(b, f, class)
			bareLatency, latency := bare.latency(b), bridged.latency(b)
			// The two take turns, so that a change in the machine's load falls on both.
			var bareRates, rates, ratios []float64
			for i := range benchRounds {
				bareRates, rates = append(bareRates, bare.rate(b)), append(rates, bridged.rate(b))
				ratios = append(ratios, rates[i]/bareRates[i])
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(bareRates), "bare/s")
			b.ReportMetric(median(rates), "bridged/s")
			b.ReportMetric(100*median(ratios), "%")
			b.ReportMetric(bareLatency, "bare-µs")
			b.ReportMetric(latency-bareLatency, "added-µs")
		})
	}
}
