// Package backoff spaces out retries.
package backoff

import "time"

// Exponential is a delay that doubles with each attempt, from First up to Max.
type Exponential struct{ First, Max time.Duration }

// Delay returns the wait that follows a number of failed attempts. It is First after none.
func (e Exponential) Delay(attempts uint) time.Duration {
	if e.First > e.Max>>attempts {
		return e.Max
	}
	return e.First << attempts
}

// Next returns the delay that follows last, or First if that is zero.
func (e Exponential) Next(last time.Duration) time.Duration {
	if last > e.Max/2 {
		return e.Max
	}
	return min(max(2*last, e.First), e.Max)
}
