package dds

import "sync"

// closer is like sync.Once, but those that wait for it let a test's virtual time pass.
type closer struct {
	mu   sync.Mutex
	done chan struct{}
}

// once calls f the first time. Later calls wait for that one, and return nil.
func (c *closer) once(f func() error) error {
	c.mu.Lock()
	done, first := c.done, c.done == nil
	if first {
		c.done = make(chan struct{})
		defer close(c.done)
	}
	c.mu.Unlock()
	if first {
		return f()
	}
	<-done
	return nil
}
