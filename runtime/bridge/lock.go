package bridge

import "sync"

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
