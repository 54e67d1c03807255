package bridge

import (
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
)

var (
	topicLabels = []string{"direction", "site", "topic"}

	metricUp       = prometheus.NewDesc("zdds_bridge_up", "Whether the NATS server is reached and the streams are ready.", nil, nil)
	metricConnects = prometheus.NewDesc("zdds_bridge_connects_total", "How often the link has come up.", nil, nil)
	metricBuffered = prometheus.NewDesc("zdds_bridge_buffered_bytes", "What waits for the link.", nil, nil)
	metricSamples  = prometheus.NewDesc("zdds_bridge_samples_total", "Samples that were passed on.", topicLabels, nil)
	metricBytes    = prometheus.NewDesc("zdds_bridge_bytes_total", "Bytes that were passed on.", topicLabels, nil)
	metricDropped  = prometheus.NewDesc("zdds_bridge_dropped_samples_total", "Samples that were not passed on.", append(topicLabels, "cause"), nil)
)

// Describe makes a Bridge a [prometheus.Collector] of its [Stats].
func (b *Bridge) Describe(to chan<- *prometheus.Desc) {
	for _, d := range []*prometheus.Desc{metricUp, metricConnects, metricBuffered, metricSamples, metricBytes, metricDropped} {
		to <- d
	}
}

// Collect makes a Bridge a [prometheus.Collector] of its [Stats].
func (b *Bridge) Collect(to chan<- prometheus.Metric) {
	stats, up := b.Stats(), 0.0
	if stats.Up {
		up = 1
	}
	to <- prometheus.MustNewConstMetric(metricUp, prometheus.GaugeValue, up)
	to <- prometheus.MustNewConstMetric(metricConnects, prometheus.CounterValue, float64(stats.Connects))
	to <- prometheus.MustNewConstMetric(metricBuffered, prometheus.GaugeValue, float64(stats.Buffered))
	for _, t := range stats.Topics {
		// A label must be UTF-8, and a peer's name need not be. Quoting keeps two such names apart.
		direction, topic := "export", strconv.Quote(t.Topic)
		if t.Import {
			direction = "import"
		}
		labels := []string{direction, t.Site, topic[1 : len(topic)-1]}
		to <- prometheus.MustNewConstMetric(metricSamples, prometheus.CounterValue, float64(t.Samples), labels...)
		to <- prometheus.MustNewConstMetric(metricBytes, prometheus.CounterValue, float64(t.Bytes), labels...)
		for cause, n := range t.Drops {
			to <- prometheus.MustNewConstMetric(metricDropped, prometheus.CounterValue, float64(n), append(labels, string(cause))...)
		}
	}
}
