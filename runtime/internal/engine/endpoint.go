package engine

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// endpoint is what writers and readers share: a lock, a timer and a way to wait.
type endpoint struct {
	// Drops counts what the endpoint discards.
	Drops drops.Counters

	engine *Engine
	id     wire.EntityID
	timer  *clock.Timer

	mu     sync.Mutex
	closed bool
	total  Traffic
	pump   *pump // where its last message came from
	heat   heat

	version        atomic.Uint32 // changes with anything that a caller may be waiting for
	waiting, spare []chan struct{}
}

// Traffic counts samples, and the bytes of their payloads.
type Traffic struct{ Samples, Bytes uint64 }

// Stats is a snapshot of an endpoint's figures.
type Stats struct {
	Traffic
	Repairs   uint64
	Held      history.Usage
	Waiting   int // a writer's unacknowledged samples, or those that a reader holds out of order
	Instances int
}

// GUID returns the endpoint's GUID.
func (e *endpoint) GUID() wire.GUID { return wire.GUID{Prefix: e.engine.Header.Prefix, Entity: e.id} }

// wake makes every waiting caller look again, and reports whether any was asleep.
func (e *endpoint) wake() bool {
	e.version.Add(1)
	asleep := len(e.waiting) != 0
	for _, c := range e.waiting {
		c <- struct{}{}
	}
	e.waiting = e.waiting[:0]
	return asleep
}

// await gives up the lock until the next wake. While traffic is hot, the caller receives
// for itself, since being handed a sample by another goroutine costs more than the trip.
func (e *endpoint) await(ctx context.Context, eachTurn func(clock.Time)) error {
	version, pump, heat := e.version.Load(), e.pump, e.heat
	e.mu.Unlock()
	e.engine.flusher.flush()
	e.engine.relievePumps()
	began := e.engine.Now()
	if pump != nil {
		pump.visit(&heat, began, &e.version, version, eachTurn)
	}
	e.mu.Lock()
	if e.heat = heat; e.version.Load() != version {
		return nil
	}
	err := e.sleep(ctx)
	e.heat.waited(e.engine.Now().Sub(began))
	return err
}

func (e *endpoint) sleep(ctx context.Context) (err error) {
	var c chan struct{}
	if n := len(e.spare); n > 0 {
		c, e.spare = e.spare[n-1], e.spare[:n-1]
	} else {
		c = make(chan struct{}, 1)
	}
	e.waiting = append(e.waiting, c)
	e.mu.Unlock()
	select {
	case <-c:
	case <-ctx.Done():
		err = ctx.Err()
	}
	e.mu.Lock()
	if err != nil {
		if i := slices.Index(e.waiting, c); i >= 0 {
			e.waiting = slices.Delete(e.waiting, i, i+1)
		} else {
			<-c
		}
	}
	e.spare = append(e.spare, c)
	return err
}

// until waits, with the lock held, for a condition.
func (e *endpoint) until(ctx context.Context, done func() bool, eachTurn func(clock.Time)) error {
	for !e.closed {
		if done() {
			return nil
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := e.await(ctx, eachTurn); err != nil {
			return err
		}
	}
	return ErrClosed
}
