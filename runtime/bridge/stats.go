package bridge

import (
	"cmp"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Stats are a bridge's figures since it started.
type Stats struct {
	// Up says that the server is reached and the streams are ready. Connects is how often that came about.
	Up       bool
	Connects uint64
	// Buffered is the bytes that wait for the link.
	Buffered int
	Topics   []TopicStats
}

// TopicStats count what one site has sent of a topic, or of a service's requests and replies.
type TopicStats struct {
	// Site is the bridge's own for an export. Topic is the name that the exporting site has on the wire.
	Site, Topic string
	Import      bool
	// Samples and Bytes are what has been passed on, to the server or to DDS. Ends of instances count too.
	Samples, Bytes uint64
	Drops          map[Cause]uint64
}

// A Cause says why samples were not passed on.
type Cause string

// The causes. Those of an export show at the importing site too, as [Lost].
const (
	// Missed samples did not reach the exporting bridge from their writer, or came too fast for it.
	Missed Cause = "missed"
	// BufferFull is the cause for the oldest samples when Config.Buffer is used up.
	BufferFull Cause = "buffer_full"
	// SlowLink is the cause for best-effort samples that newer ones replaced.
	SlowLink Cause = "slow_link"
	// RateCap is the cause for samples past Export.MaxRate. They are not logged, nor lost.
	RateCap Cause = "rate_cap"
	// Stale samples waited longer than Config.MaxAge, and Expired ones longer than their lifespan.
	Stale   Cause = "stale"
	Expired Cause = "expired"
	// Closed samples had not been stored when the bridge was closed.
	Closed Cause = "closed"
	// Lost samples are missing from what a source has numbered.
	Lost Cause = "lost"
	// Invalid samples cannot be read, or DDS refuses them. A malformed message counts as one.
	Invalid Cause = "invalid"
)

type counterKey struct {
	imported    bool
	site, topic string
}

// counters are those of one TopicStats.
type counters struct {
	samples, bytes atomic.Uint64

	mu       sync.Mutex
	drops    map[Cause]uint64
	reported map[Cause]uint64
	fault    error // the latest, until it is reported
	quiet    time.Time
}

func (c *counters) pass(samples, bytes int) {
	c.samples.Add(uint64(samples))
	c.bytes.Add(uint64(bytes))
}

func (c *counters) drop(cause Cause, samples uint64) {
	if samples > 0 {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.drops[cause] += samples
	}
}

// refuse drops one sample as invalid.
func (c *counters) refuse(fault error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.drops[Invalid]++
	c.fault = fault
}

// A ledger holds all counters, and reports their drops.
type ledger struct {
	log *slog.Logger
	mu  sync.Mutex
	all map[counterKey]*counters
}

func (l *ledger) counters(key counterKey) *counters {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.all[key] == nil {
		l.all[key] = &counters{drops: make(map[Cause]uint64), reported: make(map[Cause]uint64)}
	}
	return l.all[key]
}

func (b *Bridge) exportCounters(name string) *counters {
	return b.ledger.counters(counterKey{site: b.config.Site, topic: name})
}

func (b *Bridge) importCounters(from address) *counters {
	return b.ledger.counters(counterKey{imported: true, site: from.site, topic: from.name})
}

func (l *ledger) snapshot() map[counterKey]*counters {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.all)
}

func (l *ledger) topics() (topics []TopicStats) {
	for key, c := range l.snapshot() {
		c.mu.Lock()
		topics = append(topics, TopicStats{key.site, key.topic, key.imported, c.samples.Load(), c.bytes.Load(), maps.Clone(c.drops)})
		c.mu.Unlock()
	}
	slices.SortFunc(topics, func(a, b TopicStats) int { return cmp.Or(cmp.Compare(a.Site, b.Site), cmp.Compare(a.Topic, b.Topic)) })
	return topics
}

// report logs the drops that are new. Unless it is the last report, a topic that has just had one waits.
func (l *ledger) report(last bool) {
	for key, c := range l.snapshot() {
		for _, attributes := range c.news(last) {
			l.log.Warn("samples were dropped", append([]any{"site", key.site, "topic", key.topic}, attributes...)...)
		}
	}
}

func (c *counters) news(last bool) (lines [][]any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !last && time.Now().Before(c.quiet) {
		return nil
	}
	for cause, total := range c.drops {
		if cause == RateCap || total == c.reported[cause] {
			continue
		}
		line := []any{"cause", cause, "count", total - c.reported[cause], "total", total}
		if cause == Invalid {
			line = append(line, "error", c.fault)
		}
		lines = append(lines, line)
		c.reported[cause], c.quiet = total, time.Now().Add(reportTime)
	}
	return lines
}
