package history

import (
	"encoding/binary"
	"fmt"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

var noLimits = Limits{Unlimited, Unlimited, Unlimited, Unlimited}

// BenchmarkExpiry spreads 100,000 values over the instances of a writer and a reader, and
// times the end of each value's lifespan, or as many missed deadlines.
func BenchmarkExpiry(b *testing.B) {
	const period, samples = time.Second, 100_000
	for _, policy := range []struct {
		name               string
		deadline, lifespan time.Duration
	}{{"deadline", period, 0}, {"lifespan", 0, period}} {
		for _, instances := range []int{1000, 100_000} {
			b.Run(fmt.Sprint(policy.name, "/", instances), func(b *testing.B) {
				now, source := clock.Time(1), &Source{Origin: new(Origin)}
				w := NewWriter(WriterConfig{Depth: samples / instances, Retain: samples / instances, Limits: noLimits})
				r := NewReader(ReaderConfig{Depth: samples / instances, Limits: noLimits}, new(drops.Counters))
				w.SetTiming(policy.lifespan, policy.deadline, now)
				r.SetTiming(ReaderTiming{Deadline: policy.deadline}, now)
				var expiring time.Duration
				for b.Loop() {
					a := Arrival{Source: source, Received: now}
					if policy.lifespan != 0 {
						a.Expires = now.Add(policy.lifespan)
					}
					for n := range samples {
						binary.BigEndian.PutUint32(a.Hash[:], uint32(n%instances))
						i := w.Lookup(a.Hash[:4])
						if i == nil {
							i = w.Register(a.Hash[:4], a.Hash)
						}
						w.Add(i, nil, wire.Attributes{}, now)
						r.Add(r.Lookup(a.Hash), &a)
					}
					w.Trim()
					began := time.Now()
					for range samples / instances {
						now = now.Add(period)
						w.Expire(now, func(wire.KeyHash) {})
						r.Expire(now, func(wire.KeyHash) {})
					}
					expiring += time.Since(began)
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(float64(expiring)/float64(b.N*samples), "ns/expiry")
			})
		}
	}
}
