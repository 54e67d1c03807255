package main

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/follow"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/watch"
)

// traffic is a line of echo --stats.
type traffic struct {
	Samples        uint64  `json:"samples"`
	Hertz          float64 `json:"hz"`
	BytesPerSecond float64 `json:"bytes_per_s"`
	MeanSize       float64 `json:"mean_size"`
	MinGap         float64 `json:"min_gap_s"`
	MaxGap         float64 `json:"max_gap_s"`
	Lost           uint64  `json:"lost"`
}

func (t traffic) String() string {
	if t.Samples == 0 {
		return "no samples"
	} else if t.Hertz == 0 {
		return fmt.Sprintf("%s of %s", counted(t.Samples, "sample"), formatBytes(t.MeanSize))
	}
	return fmt.Sprintf("%9s  %12s/s  size %s  gap %s to %s  lost %d", formatHertz(t.Hertz), formatBytes(t.BytesPerSecond),
		formatBytes(t.MeanSize), formatMicros(t.MinGap*1e6), formatMicros(t.MaxGap*1e6), t.Lost)
}

// arrivals times samples. The frequency comes from the gaps between them, so it is right below 1 Hz too.
type arrivals struct {
	mu     sync.Mutex
	latest time.Time
	period period
}

type period struct {
	samples, bytes, gaps     uint64
	shortest, longest, spent time.Duration
}

func (a *arrivals) add(size int, at time.Time) {
	a.mu.Lock()
	defer a.mu.Unlock()
	p := &a.period
	p.samples, p.bytes = p.samples+1, p.bytes+uint64(size)
	if gap := max(at.Sub(a.latest), 0); !a.latest.IsZero() {
		if p.gaps++; p.gaps == 1 {
			p.shortest = gap
		}
		p.shortest, p.longest, p.spent = min(p.shortest, gap), max(p.longest, gap), p.spent+gap
	}
	if at.After(a.latest) {
		a.latest = at
	}
}

// take returns the traffic since the previous call.
func (a *arrivals) take() traffic {
	a.mu.Lock()
	defer a.mu.Unlock()
	p := a.period
	a.period = period{}
	t := traffic{Samples: p.samples, MeanSize: float64(p.bytes) / float64(max(p.samples, 1)), MinGap: p.shortest.Seconds(), MaxGap: p.longest.Seconds()}
	if p.spent > 0 {
		t.Hertz = float64(p.gaps) / p.spent.Seconds()
		t.BytesPerSecond = t.Hertz * t.MeanSize
	}
	return t
}

// A gauge reads a topic for echo --stats.
type gauge interface {
	Run(context.Context) error
	Missed() (lost, dropped uint64)
}

// gauge leaves samples serialized, so it needs only their type's name unless there is a filter.
func (c *echoCommand) gauge(ctx context.Context, s *session, domain *survey, t *topic, seen *arrivals) (gauge, error) {
	measure := func(size int, info *dds.SampleInfo) {
		if info.Valid {
			seen.add(size, info.ReceivedTime)
		}
	}
	adjust := func(q *qos.Reader, w *dds.Publication) bool {
		wanted := c.adjust(q, w)
		q.Durability = qos.Volatile // history would come as a burst
		return wanted
	}
	if c.Where != "" {
		typ, err := c.Source.resolve(ctx, s, domain, t)
		if err != nil {
			return nil, err
		}
		values := &follow.Values{
			Participant: domain.Participant, Topic: t.name, First: typ, Fixed: c.Source.fromFiles(),
			Adjust: adjust, Warn: (&echo{session: s}).warn, Measure: measure,
		}
		s.expectMismatches(values.OfOtherTypes)
		return values, nil
	}
	raw := watch.Raw(domain.Participant, t.name, func(sample *dds.Raw, info *dds.SampleInfo) error {
		measure(len(sample.Payload), info)
		return nil
	})
	raw.Adjust = adjust
	s.expectMismatches(func(w *dds.Publication, r *dds.Subscription) bool {
		return w.TypeName != r.TypeName || w.Keyed != r.Keyed
	})
	return raw, nil
}

// measure is echo --stats.
func (c *echoCommand) measure(ctx context.Context, s *session, domain *survey, t *topic) error {
	var seen arrivals
	f, err := c.gauge(ctx, s, domain, t, &seen)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() { stop(f.Run(ctx)) }()

	var lines, lostBefore uint64
	for heard, tick := time.Now(), time.Tick(time.Second); c.Count == 0 || lines < c.Count; lines++ {
		select {
		case <-tick:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		line := seen.take()
		if line.Samples > 0 {
			heard = time.Now()
		} else if c.Timeout > 0 && time.Since(heard) >= time.Duration(c.Timeout) {
			return c.silence(s, domain)
		}
		lost, dropped := f.Missed()
		line.Lost, lostBefore = lost+dropped-lostBefore, lost+dropped
		if err := printLine(s, c.JSON, line); err != nil {
			return err
		}
	}
	return nil
}
