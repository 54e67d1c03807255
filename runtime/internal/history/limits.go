package history

import "math"

// Unlimited is a limit or a depth that is never reached.
const Unlimited = math.MaxInt

// Limits bound a history. One that is empty admits a sample of any size.
type Limits struct {
	Samples, Bytes, Instances, SamplesPerInstance int
}

// Refusal says which limit leaves no room for a sample.
type Refusal uint8

// The limits that can refuse a sample.
const (
	Admitted Refusal = iota
	TooManySamples
	TooManyBytes
	TooManyInstances
	TooManySamplesOfInstance
)

// Usage is how much a history holds.
type Usage struct{ Samples, Bytes int }

func (u *Usage) add(size int)    { u.Samples, u.Bytes = u.Samples+1, u.Bytes+size }
func (u *Usage) remove(size int) { u.Samples, u.Bytes = u.Samples-1, u.Bytes-size }

func (l *Limits) check(used Usage, ofInstance, size int) Refusal {
	switch {
	case used.Samples >= l.Samples:
		return TooManySamples
	case used.Samples > 0 && size > l.Bytes-used.Bytes:
		return TooManyBytes
	case ofInstance >= l.SamplesPerInstance:
		return TooManySamplesOfInstance
	}
	return Admitted
}
