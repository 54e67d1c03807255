package web

import (
	"context"
	"sync"
)

// tasks are the goroutines that outlive requests.
type tasks struct {
	ctx  context.Context
	stop context.CancelFunc

	mu      sync.Mutex // orders start with end
	running sync.WaitGroup
}

// start does nothing after end.
func (t *tasks) start(task func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ctx.Err() == nil {
		t.running.Go(task)
	}
}

func (t *tasks) end() {
	t.mu.Lock()
	t.stop()
	t.mu.Unlock()
	t.running.Wait()
}
