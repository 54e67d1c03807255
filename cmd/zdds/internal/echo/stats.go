package echo

import (
	"context"
	"sync"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/follow"
	"github.com/zdds-go/zdds/cmd/zdds/internal/survey"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/runtime/watch"
)

// Traffic is the figures of one second.
type Traffic struct {
	Samples        uint64  `json:"samples"`
	Hertz          float64 `json:"hz"`
	BytesPerSecond float64 `json:"bytes_per_s"`
	MeanSize       float64 `json:"mean_size"`
	MinGap         float64 `json:"min_gap_s"`
	MaxGap         float64 `json:"max_gap_s"`
	Lost           uint64  `json:"lost"`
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
		p.gaps++
		if p.gaps == 1 {
			p.shortest = gap
		}
		p.shortest, p.longest, p.spent = min(p.shortest, gap), max(p.longest, gap), p.spent+gap
	}
	if at.After(a.latest) {
		a.latest = at
	}
}

// take returns the traffic since the previous call.
func (a *arrivals) take() Traffic {
	a.mu.Lock()
	defer a.mu.Unlock()
	p := a.period
	a.period = period{}
	t := Traffic{Samples: p.samples, MeanSize: float64(p.bytes) / float64(max(p.samples, 1)), MinGap: p.shortest.Seconds(), MaxGap: p.longest.Seconds()}
	if p.spent > 0 {
		t.Hertz = float64(p.gaps) / p.spent.Seconds()
		t.BytesPerSecond = t.Hertz * t.MeanSize
	}
	return t
}

// A watcher reads a topic for [Stats].
type watcher interface {
	Run(context.Context) error
	Missed() (lost, dropped uint64)
}

// newWatcher returns one that leaves samples serialized, so it needs only their type's name unless there is a filter.
func (o *Options) newWatcher(ctx context.Context, domain *survey.Survey, t survey.Topic, seen *arrivals) (watcher, error) {
	measure := func(size int, info *dds.SampleInfo) {
		if info.Valid {
			seen.add(size, info.ReceivedTime)
		}
	}
	adjust := func(q *qos.Reader, w *dds.Publication) bool {
		wanted := o.adjust(q, w)
		q.Durability = qos.Volatile // history would come as a burst
		return wanted
	}
	if o.Where != "" {
		values, err := o.follow(ctx, domain, t)
		if err != nil {
			return nil, err
		}
		values.Adjust, values.Measure = adjust, measure
		return values, nil
	}
	raw := watch.Raw(domain.Participant, t.Name, func(sample *dds.Raw, info *dds.SampleInfo) error {
		measure(len(sample.Payload), info)
		return nil
	})
	raw.Adjust = adjust
	o.Mismatches.Expect(domain.Participant, follow.OfOtherRawTypes)
	return raw, nil
}

// Stats reports each second the traffic of a topic that has a writer.
func Stats(ctx context.Context, domain *survey.Survey, t survey.Topic, o *Options, report func(Traffic) error) error {
	o.noteUnheard(t)
	var seen arrivals
	reader, err := o.newWatcher(ctx, domain, t, &seen)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() { stop(reader.Run(ctx)) }()

	var lines, lostBefore uint64
	for heard, tick := time.Now(), time.Tick(time.Second); o.Count == 0 || lines < o.Count; lines++ {
		select {
		case <-tick:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		line := seen.take()
		if line.Samples > 0 {
			heard = time.Now()
		} else if o.Timeout > 0 && time.Since(heard) >= o.Timeout {
			return o.silence(domain)
		}
		lost, dropped := reader.Missed()
		line.Lost, lostBefore = lost+dropped-lostBefore, lost+dropped
		if err := report(line); err != nil {
			return err
		}
	}
	return nil
}
