// Package perf measures the latency and the throughput of a link.
package perf

import (
	"context"
	"time"

	"github.com/zdds-go/zdds/cmd/zdds/internal/waiting"
	"github.com/zdds-go/zdds/runtime/qos"
)

//go:generate go tool zddsgen perf.idl

// MinSize is the size of a sample with no baggage.
const MinSize = 12

// Options describe a run. The zero value, given a Size, is reliable and as fast as can be.
type Options struct {
	BestEffort bool
	// Size is that of a sample, less its payload header.
	Size int
	// Gap is the time from one sample to the next.
	Gap time.Duration
	// Duration ends the run so long after a peer is found. Zero leaves that to the context.
	Duration time.Duration
	// Limit is how long to wait for the other end.
	Limit waiting.Limit
	// Report is called each second, and at the end with the total.
	Report func(Report) error
}

// await waits for the other end. waitMatched is that of a writer or a reader.
func (o *Options) await(ctx context.Context, waitMatched func(context.Context, int) error) error {
	return o.Limit.Await(ctx, func(ctx context.Context) error { return waitMatched(ctx, 1) })
}

func (o *Options) reliability() qos.Reliability {
	if o.BestEffort {
		return qos.BestEffort
	}
	return qos.Reliable
}

// topic names a topic as ddsperf does: R is for reliable, and U for unreliable.
func (o *Options) topic(program, use string) string {
	if o.BestEffort {
		return program + "U" + use + "KS"
	}
	return program + "R" + use + "KS"
}

func (o *Options) sample(key uint32) *KeyedSeq {
	return &KeyedSeq{Keyval: key, Baggage: make([]byte, o.Size-MinSize)}
}

// catchUp is how far a paced run hurries after a delay. Sleeps are coarse, so high rates need some.
const catchUp = 100 * time.Millisecond
