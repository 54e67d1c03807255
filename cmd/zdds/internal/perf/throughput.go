package perf

import (
	"context"
	"math"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/waiting"
	"github.com/zdds-go/zdds/internal/pace"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/qos"
)

// Publish streams samples to [Subscribe], or to ddsperf sub.
func Publish(ctx context.Context, p *dds.Participant, o Options) error {
	w, err := NewKeyedSeqWriter(p, o.topic("DDSPerf", "Data"), qos.Writer{Reliability: o.reliability()})
	if err != nil {
		return err
	}
	if err := o.await(ctx, w.WaitMatched); err != nil {
		return err
	}
	var m meter
	return m.run(ctx, &o, func(ctx context.Context) error {
		pacer, sample := pace.Pacer{Slack: catchUp}, o.sample(0)
		for ; pacer.Wait(ctx, o.Gap) == nil; sample.Seq++ {
			// ddsperf takes a sample whose time is an odd number of nanoseconds for a ping.
			if err := w.WriteAt(ctx, sample, time.Unix(0, time.Now().UnixNano()&^1)); err != nil {
				return err
			}
			m.mu.Lock()
			m.count(sample)
			m.mu.Unlock()
		}
		return nil
	})
}

// Subscribe counts the samples of [Publish], or of ddsperf pub, and the gaps in their numbers.
func Subscribe(ctx context.Context, p *dds.Participant, o Options) error {
	r, err := NewKeyedSeqReader(p, o.topic("DDSPerf", "Data"), qos.Reader{Reliability: o.reliability()})
	if err != nil {
		return err
	}
	var m meter
	started := make(chan struct{})
	var writer dds.GUID
	var next *uint32 // of that writer
	expected := make(map[dds.GUID]*uint32)
	r.OnSample(func(sample *KeyedSeq, info dds.SampleInfo) {
		if !info.Valid {
			return
		}
		if info.Writer != writer {
			if next == nil {
				close(started)
			}
			writer = info.Writer
			if expected[writer] == nil {
				expected[writer] = new(sample.Seq)
			}
			next = expected[writer]
		}
		m.mu.Lock()
		defer m.mu.Unlock()
		m.count(sample)
		if sample.Seq-*next <= math.MaxInt32 {
			m.current.lost += uint64(sample.Seq - *next)
		}
		*next = sample.Seq + 1
	})
	// An idle ddsperf has a writer too, so the clock starts at the first sample.
	err = o.await(ctx, func(ctx context.Context, n int) error {
		if err := r.WaitMatched(ctx, n); err != nil {
			return err
		}
		select {
		case <-started:
			return nil
		case <-ctx.Done():
			return waiting.Missing{Err: ctx.Err(), Reason: "a writer is matched, but has sent nothing"}
		}
	})
	if err != nil {
		return err
	}
	return m.run(ctx, &o, idle)
}
