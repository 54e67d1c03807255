// Package drops counts what is discarded, by cause.
package drops

import "sync"

// Cause names a reason for discarding something, in snake_case. Each package declares its own.
type Cause string

// Counters are safe for concurrent use. The zero value is ready.
type Counters struct {
	mu     sync.Mutex
	counts map[Cause]uint64
}

// Add counts n drops, and reports whether they are the first of their cause, and so worth logging.
func (c *Counters) Add(cause Cause, n int) (first bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.counts == nil {
		c.counts = make(map[Cause]uint64)
	}
	c.counts[cause] += uint64(n)
	return c.counts[cause] == uint64(n)
}

// AddTo adds every count to totals.
func (c *Counters) AddTo(totals map[string]uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for cause, n := range c.counts {
		totals[string(cause)] += n
	}
}
