// Package ddsmetrics exports a participant's figures to Prometheus. docs/metrics.md lists them.
package ddsmetrics

import (
	"strings"
	"sync"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/zdds-go/zdds/runtime/dds"
)

// maxSeries is how many pairs of topic and kind have series of their own.
const maxSeries = 1000

var (
	samples     = describe("samples_total", "Values that were written, or admitted to a reader's history.")
	bytes       = describe("bytes_total", "The serialized size of those values.")
	repairs     = describe("repairs_total", "Samples and fragments that were sent again.")
	drops       = describe("drops_total", "What writers and readers dropped.", "cause")
	queued      = describe("queued_samples", "Samples in the histories.")
	queuedBytes = describe("queued_bytes", "Bytes in the histories.")
	waiting     = describe("waiting_samples", "Samples that are unacknowledged, or that wait for an earlier one or for room.")
	instances   = describe("instances", "Instances in the histories.")
	endpoints   = describe("endpoints", "Open writers or readers.")
	allDrops    = prometheus.NewDesc("zdds_participant_drops_total", "All drops, also those that reached no endpoint.", []string{"cause"}, nil)
)

func describe(name, help string, more ...string) *prometheus.Desc {
	return prometheus.NewDesc("zdds_"+name, help, append([]string{"topic", "kind"}, more...), nil)
}

// A Collector is a [prometheus.Collector] for one participant. It reads the figures at each scrape,
// and costs nothing in between.
type Collector struct {
	participant *dds.Participant

	mu     sync.Mutex
	series map[labels]*series
	seen   map[dds.GUID]seen
}

type labels struct{ topic, kind string }

// series sums some endpoints. Its counters keep the part of those that have closed, so they never fall.
type series struct {
	dds.Stats
	endpoints int
}

// seen is an endpoint at the last scrape.
type seen struct {
	dds.Stats
	in *series
}

// NewCollector returns a collector of p's figures.
func NewCollector(p *dds.Participant) *Collector {
	return &Collector{participant: p, series: map[labels]*series{}}
}

// Describe implements [prometheus.Collector].
func (*Collector) Describe(out chan<- *prometheus.Desc) {
	for _, d := range []*prometheus.Desc{samples, bytes, repairs, drops, queued, queuedBytes, waiting, instances, endpoints, allDrops} {
		out <- d
	}
}

// Collect implements [prometheus.Collector].
func (c *Collector) Collect(out chan<- prometheus.Metric) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.update()
	for l, s := range c.series {
		s.collect(out, l)
	}
	for cause, n := range c.participant.Stats().Drops {
		out <- prometheus.MustNewConstMetric(allDrops, prometheus.CounterValue, float64(n), cause)
	}
}

func (c *Collector) update() {
	for _, s := range c.series {
		s.endpoints, s.Queued, s.QueuedBytes, s.Waiting, s.Instances = 0, 0, 0, 0, 0
	}
	now := make(map[dds.GUID]seen, len(c.seen))
	for _, e := range c.participant.EndpointStats() {
		last := c.seen[e.GUID]
		if last.in == nil {
			last.in = c.seriesOf(&e)
		}
		last.in.add(&e.Stats, &last.Stats)
		now[e.GUID] = seen{e.Stats, last.in}
	}
	c.seen = now
	for l, s := range c.series {
		if s.endpoints == 0 {
			delete(c.series, l)
		}
	}
}

func (c *Collector) seriesOf(e *dds.EndpointStats) *series {
	l := labels{strings.ToValidUTF8(e.Topic, "\uFFFD"), "reader"}
	if e.IsWriter {
		l.kind = "writer"
	}
	if c.series[l] == nil && len(c.series) >= maxSeries {
		l.topic = "" // no topic has that name
	}
	if c.series[l] == nil {
		c.series[l] = &series{Stats: dds.Stats{Drops: map[string]uint64{}}}
	}
	return c.series[l]
}

func (s *series) add(now, last *dds.Stats) {
	s.Samples += now.Samples - last.Samples
	s.Bytes += now.Bytes - last.Bytes
	s.Repairs += now.Repairs - last.Repairs
	for cause, n := range now.Drops {
		s.Drops[cause] += n - last.Drops[cause]
	}
	s.Queued += now.Queued
	s.QueuedBytes += now.QueuedBytes
	s.Waiting += now.Waiting
	s.Instances += now.Instances
	s.endpoints++
}

func (s *series) collect(out chan<- prometheus.Metric, l labels) {
	for d, n := range map[*prometheus.Desc]uint64{samples: s.Samples, bytes: s.Bytes, repairs: s.Repairs} {
		out <- prometheus.MustNewConstMetric(d, prometheus.CounterValue, float64(n), l.topic, l.kind)
	}
	for cause, n := range s.Drops {
		out <- prometheus.MustNewConstMetric(drops, prometheus.CounterValue, float64(n), l.topic, l.kind, cause)
	}
	for d, n := range map[*prometheus.Desc]int{queued: s.Queued, queuedBytes: s.QueuedBytes, waiting: s.Waiting, instances: s.Instances, endpoints: s.endpoints} {
		out <- prometheus.MustNewConstMetric(d, prometheus.GaugeValue, float64(n), l.topic, l.kind)
	}
}
