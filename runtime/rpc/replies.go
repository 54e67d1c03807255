package rpc

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/zdds-go/zdds/runtime/dds"
)

// replies hands each reply to its call.
//
// One of the callers at a time, the taker, takes from the reader for them all, so a lone call needs no
// other goroutine. When its own reply has come it wakes another to go on. While there is no taker,
// a handler drains the reader of late replies and of other clients', which would hold servers up.
type replies struct {
	client *client

	mu       sync.Mutex
	pending  map[callKey]*call
	taker    *call
	departed bool // a server has gone, and its calls have not yet been ended
	// A call learns its key only once it has written, so while any is writing, unknown replies are kept.
	writing int
	early   map[callKey]answer

	idle     *time.Timer
	active   bool // there has been a taker since idle was set
	draining bool
}

func (r *replies) start(c *client) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.client, r.pending, r.early = c, map[callKey]*call{}, map[callKey]answer{}
	r.idle = time.AfterFunc(idleTime, r.checkIdle)
}

// exchange sends a call's request, and waits for its reply.
func (r *replies) exchange(k *call) error {
	r.mu.Lock()
	r.writing++
	r.mu.Unlock()
	key, err := r.client.send(k)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.writing--
	early, answered := r.early[key]
	if answered {
		delete(r.early, key)
	}
	if r.writing == 0 && len(r.early) != 0 {
		clear(r.early)
	}
	switch {
	case err != nil:
		return err
	case answered:
		k.answer = early
		return nil
	}
	k.done, k.err, r.pending[key] = false, nil, k
	if k.server.gone.Load() {
		r.markDeparture()
	}
	r.await(k)
	delete(r.pending, key)
	r.wakeSuccessor()
	return k.err
}

// await returns when a call is done. The lock is held, but not while it waits.
func (r *replies) await(k *call) {
	for !k.done {
		if r.taker == nil {
			r.takeFor(k)
			return
		}
		r.mu.Unlock()
		select {
		case <-k.wake:
		case <-k.Context.Done():
		}
		r.mu.Lock()
		if err := k.Context.Err(); err != nil {
			k.finish(err)
		}
	}
}

func (r *replies) wakeSuccessor() {
	if r.taker != nil || len(r.pending) == 0 {
		return
	}
	for _, k := range r.pending {
		k.signal() // if that is done too, it wakes the next as it leaves
		return
	}
}

// takeFor makes a call the taker until it is done.
func (r *replies) takeFor(k *call) {
	r.taker, r.active = k, true
	r.stopDraining()
	for !k.done {
		if r.departed {
			r.endCallsOfDeparted(&k.received)
			continue
		}
		r.mu.Unlock()
		info, err := r.client.take(k, &k.received)
		r.mu.Lock()
		interrupted := k.resume()
		switch {
		case err == nil:
			r.deliver(&k.received, &info)
		case k.Context.Err() != nil:
			k.finish(k.Context.Err())
		case !interrupted:
			k.finish(err)
		}
	}
	r.taker = nil
}

// deliver gives a reply to its call. It may swap the envelope for another.
func (r *replies) deliver(reply *envelope, info *dds.SampleInfo) {
	key, failed, ours := r.client.identify(reply, info)
	switch k := r.pending[key]; {
	case !ours:
	case k != nil && !k.done:
		k.reply, *reply, k.failed = *reply, k.reply, failed
		k.finish(nil)
		if k != r.taker {
			k.signal()
		}
	case r.writing != 0:
		kept := *reply
		kept.payload = slices.Clone(reply.payload)
		r.early[key] = answer{kept, failed}
	}
}

func (r *replies) noteDeparture() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.markDeparture()
}

func (r *replies) markDeparture() {
	r.departed = true
	if r.taker != nil {
		r.taker.interrupt()
	}
}

// endCallsOfDeparted is the taker's job, since a server's last replies must be delivered first.
func (r *replies) endCallsOfDeparted(received *envelope) {
	r.departed = false
	var orphans []*call
	for _, k := range r.pending {
		if k.server.gone.Load() {
			orphans = append(orphans, k)
		}
	}
	for info, ok := r.client.reader.TryTake(received); ok; info, ok = r.client.reader.TryTake(received) {
		r.deliver(received, &info)
	}
	for _, k := range orphans {
		k.finish(ErrServerGone)
		k.signal()
	}
}

func (r *replies) checkIdle() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.active || r.taker != nil {
		r.active = false
		r.idle.Reset(idleTime)
		return
	}
	r.draining = true
	r.client.reader.OnSample(func(reply *envelope, info dds.SampleInfo) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.deliver(reply, &info)
	})
}

func (r *replies) stopDraining() {
	if !r.draining {
		return
	}
	r.draining = false
	r.idle.Reset(idleTime)
	r.client.reader.OnSample(nil)
	r.mu.Unlock()
	defer r.mu.Lock()
	_ = r.client.reader.WaitHandler(context.Background()) // it fails only with its context
}
