package perf

import (
	"cmp"
	"context"
	"sync"
	"time"
)

// Report holds the figures of one second, or of a whole run.
type Report struct {
	Total bool `json:"total"`
	// Elapsed is the seconds from the start of the run to the end of the period.
	Elapsed          float64 `json:"elapsed_s"`
	Samples          uint64  `json:"samples"`
	Lost             uint64  `json:"lost"`
	SamplesPerSecond float64 `json:"samples_per_s"`
	BytesPerSecond   float64 `json:"bytes_per_s"`
	// RoundTrip is nil unless round trips were timed.
	RoundTrip *Percentiles `json:"round_trip_us,omitempty"`
}

type tally struct {
	samples, bytes, lost uint64
	trips                histogram
}

func (t *tally) add(other *tally) {
	t.samples, t.bytes, t.lost = t.samples+other.samples, t.bytes+other.bytes, t.lost+other.lost
	t.trips.merge(&other.trips)
}

func (t *tally) report(period, elapsed time.Duration) Report {
	seconds := max(period, 1).Seconds()
	return Report{
		Elapsed: elapsed.Seconds(), Samples: t.samples, Lost: t.lost, RoundTrip: t.trips.percentiles(),
		SamplesPerSecond: float64(t.samples) / seconds, BytesPerSecond: float64(t.bytes) / seconds,
	}
}

// A meter gathers the figures of a run.
type meter struct {
	mu      sync.Mutex
	current tally
}

// count is called with the lock held.
func (m *meter) count(sample *KeyedSeq) {
	m.current.samples++
	m.current.bytes += uint64(MinSize + len(sample.Baggage))
}

func (m *meter) take() *tally {
	m.mu.Lock()
	defer m.mu.Unlock()
	taken := m.current
	m.current = tally{}
	return &taken
}

// run calls work, which is to last as long as its context, and reports meanwhile.
func (m *meter) run(ctx context.Context, o *Options, work func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if o.Duration > 0 {
		defer time.AfterFunc(o.Duration, cancel).Stop()
	}
	ended := make(chan error, 1)
	go func() {
		err := work(ctx)
		if ctx.Err() != nil {
			err = nil
		}
		ended <- err
	}()

	var total tally
	start, tick := time.Now(), time.Tick(time.Second)
	for previous := start; ; {
		select {
		case <-tick:
			period, now := m.take(), time.Now()
			total.add(period)
			if err := o.Report(period.report(now.Sub(previous), now.Sub(start))); err != nil {
				return err
			}
			previous = now
		case err := <-ended:
			total.add(m.take())
			report := total.report(time.Since(start), time.Since(start))
			report.Total = true
			return cmp.Or(err, o.Report(report))
		}
	}
}

func idle(ctx context.Context) error {
	<-ctx.Done()
	return nil
}
