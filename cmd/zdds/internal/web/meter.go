package web

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/watch"
)

const (
	// maxMeters bounds the topics whose rates are measured at once, for all pages together.
	maxMeters = 400
	// ratePeriod is the least time over which a rate is taken.
	ratePeriod = time.Second
	// maxBacklog bounds what a watcher's reader queues. The page wants only what is new.
	maxBacklog = 64 << 20
)

// A meter measures the traffic of each writer of a topic. It leaves samples serialized, so it needs no type.
type meter struct {
	participant *dds.Participant
	topic       string
	began       time.Time

	mu      sync.Mutex
	writers map[dds.GUID]*traffic
}

// traffic is taken from the time between two samples, so that it is right below 1 Hz too.
type traffic struct {
	rate
	// from is when the sample before those counted came, and latest when the last did.
	from, latest   time.Time
	samples, bytes int
}

type rate struct {
	Hertz float64 `json:"hz"`
	Bytes float64 `json:"bytes"` // a second
}

func (m *meter) run(ctx context.Context) {
	watcher := watch.Raw(m.participant, m.topic, m.count)
	watcher.Loans = true
	watcher.Adjust = func(q *qos.Reader, _ *dds.Publication) bool {
		q.Durability, q.Limits.Bytes = qos.Volatile, maxBacklog // history would come as a burst
		return true
	}
	watcher.Gone = func(writer dds.GUID) {
		m.mu.Lock()
		defer m.mu.Unlock()
		delete(m.writers, writer)
	}
	if err := watcher.Run(ctx); err != nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.writers = nil // as when the keys give no right to read it
	}
}

func (m *meter) count(sample *dds.Raw, info *dds.SampleInfo) error {
	if !info.Valid {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	t := m.writers[info.Writer]
	if t == nil {
		m.writers[info.Writer] = &traffic{from: info.ReceivedTime, latest: info.ReceivedTime}
		return nil
	}
	t.latest, t.samples, t.bytes = info.ReceivedTime, t.samples+1, t.bytes+len(sample.Payload)
	if spent := t.latest.Sub(t.from); spent >= ratePeriod {
		t.rate = rate{float64(t.samples) / spent.Seconds(), float64(t.bytes) / spent.Seconds()}
		t.from, t.samples, t.bytes = t.latest, 0, 0
	}
	return nil
}

// rates is nil while it is too early to tell. A writer that is not listed is silent.
func (m *meter) rates() map[string]rate {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.writers == nil || time.Since(m.began) < ratePeriod*3/2 {
		return nil
	}
	rates := map[string]rate{}
	for writer, t := range m.writers {
		silence := time.Since(t.latest)
		if t.Hertz == 0 && t.samples > 0 && silence < ratePeriod { // its first period is not over
			spent := max(time.Since(t.from), time.Millisecond).Seconds()
			rates[writer.String()] = rate{float64(t.samples) / spent, float64(t.bytes) / spent}
		} else if silence < ratePeriod || silence.Seconds()*t.Hertz < 3 {
			rates[writer.String()] = t.rate
		}
	}
	return rates
}

// serveRates answers by topic and writer, for the topics whose ids are listed.
func (s *Server) serveRates(w http.ResponseWriter, r *http.Request) {
	current, all := s.viewer.current(), map[string]map[string]rate{}
	for id := range strings.SplitSeq(r.FormValue("ids"), ",") {
		t := current.byID[id]
		if t == nil || len(t.Writers) == 0 || holdsRequests(t.source.Name) {
			continue
		}
		m, ok := s.meters.renew(t.source.Name, func() *meter {
			return &meter{participant: s.config.Domain.Participant, topic: t.source.Name, began: time.Now(), writers: map[dds.GUID]*traffic{}}
		})
		if ok {
			all[id] = m.rates()
		}
	}
	reply(w, all)
}
