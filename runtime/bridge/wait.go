package bridge

import (
	"context"
	"sync"
	"time"
)

// A longLock may be held while its owner waits for readers or for the server.
// Waiting for a sync.Mutex instead would stop the virtual time of testing/synctest.
type longLock struct {
	once  sync.Once
	token chan struct{}
}

func (l *longLock) Lock() {
	l.once.Do(func() { l.token = make(chan struct{}, 1) })
	l.token <- struct{}{}
}

func (l *longLock) Unlock() { <-l.token }

// replace puts a value in a channel that has room for one, and only this sender.
func replace[T any](c chan T, value T) {
	select {
	case <-c:
	default:
	}
	c <- value
}

// signal leaves a token in a channel that has room for one.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// sleep reports false if ctx ends first.
func sleep(ctx context.Context, d time.Duration) bool {
	if d <= 0 {
		return ctx.Err() == nil
	}
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
