package rpc

import (
	"context"
	"sync"
	"sync/atomic"
)

// A callKey is a request's sequence number, or for one that has a header, that number negated.
type callKey int64

func headerKey(h header) callKey { return callKey(-h.sequence) }

// An answer is a reply, or the failure that takes its place.
type answer struct {
	reply  envelope
	failed bool
}

// A call is one request that awaits its reply. The lock of replies guards done, err and the answer.
//
// It is also the context of its Take: the caller's, which an interruption ends too. That costs
// nothing until Take has to sleep, where a context.WithCancel would slow every call.
type call struct {
	context.Context
	server            *remoteServer
	request, received envelope

	answer
	done bool
	err  error
	wake chan struct{}

	interrupted atomic.Bool
	sleep       sync.Mutex
	sleeping    context.Context
	cancel      context.CancelFunc
}

func (k *call) finish(err error) {
	if !k.done {
		k.done, k.err = true, err
	}
}

func (k *call) signal() {
	select {
	case k.wake <- struct{}{}:
	default:
	}
}

func (k *call) Err() error {
	if k.interrupted.Load() {
		return context.Canceled
	}
	return k.Context.Err()
}

func (k *call) Done() <-chan struct{} {
	k.sleep.Lock()
	defer k.sleep.Unlock()
	if k.cancel == nil {
		k.sleeping, k.cancel = context.WithCancel(k.Context)
	}
	if k.interrupted.Load() {
		k.cancel()
	}
	return k.sleeping.Done()
}

// interrupt ends the call's Take.
func (k *call) interrupt() {
	k.sleep.Lock()
	defer k.sleep.Unlock()
	k.interrupted.Store(true)
	if k.cancel != nil {
		k.cancel()
	}
}

// resume readies the call for another Take, and reports whether the last was interrupted.
// Like interrupt, it is called under the lock of replies.
func (k *call) resume() (interrupted bool) {
	if k.cancel != nil {
		k.cancel()
		k.sleeping, k.cancel = nil, nil
	}
	return k.interrupted.Load() && k.interrupted.Swap(false)
}
