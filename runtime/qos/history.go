package qos

import (
	"cmp"
	"fmt"
	"math"
)

// History says which samples of each instance an endpoint keeps: [KeepAll] or [KeepLast].
// Zero means "not set", which [Writer] and [Reader] explain.
type History int

const (
	// KeepAll keeps every sample, up to the endpoint's [Limits].
	KeepAll History = -1

	depthBelowOne History = -2
)

// KeepLast keeps the newest depth samples of each instance. A depth below one fails validation.
func KeepLast(depth int) History {
	if depth < 1 {
		return depthBelowOne
	}
	return History(depth)
}

// Depth returns the argument of [KeepLast], or zero for any other history.
func (h History) Depth() int { return max(int(h), 0) }

func (h History) String() string {
	switch h {
	case 0:
		return "default"
	case KeepAll:
		return "KeepAll"
	}
	return fmt.Sprintf("KeepLast(%d)", h.Depth())
}

// Limits bound an endpoint's history. A zero field means the default.
type Limits struct {
	Samples int
	// Bytes counts serialized payloads. An empty history admits one sample of any size.
	Bytes int
	// Instances and SamplesPerInstance are unlimited by default.
	Instances, SamplesPerInstance int
}

// Unlimited lifts a limit.
const Unlimited = math.MaxInt

// The default limits. A writer's count what is still to be sent or acknowledged.
const (
	DefaultWriterSamples = 16384
	DefaultWriterBytes   = 8 << 20
	DefaultReaderSamples = 65536
	DefaultReaderBytes   = 32 << 20
)

// EffectiveLimits returns w.Limits with the defaults filled in.
func (w Writer) EffectiveLimits() Limits {
	return w.Limits.orDefaults(w.History, DefaultWriterSamples, DefaultWriterBytes)
}

// EffectiveLimits returns r.Limits with the defaults filled in.
func (r Reader) EffectiveLimits() Limits {
	return r.Limits.orDefaults(r.History, DefaultReaderSamples, DefaultReaderBytes)
}

func (l Limits) orDefaults(h History, samples, bytes int) Limits {
	// A default never contradicts what was asked for.
	samples = max(samples, h.Depth())
	if l.SamplesPerInstance != Unlimited {
		samples = max(samples, l.SamplesPerInstance)
	}
	return Limits{
		Samples:            cmp.Or(l.Samples, samples),
		Bytes:              cmp.Or(l.Bytes, bytes),
		Instances:          cmp.Or(l.Instances, Unlimited),
		SamplesPerInstance: cmp.Or(l.SamplesPerInstance, Unlimited),
	}
}
