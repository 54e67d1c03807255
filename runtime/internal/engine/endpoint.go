package engine

import (
	"sync"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/receive"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
)

// endpoint is what writers and readers share: a lock, a timer and a way to wait.
type endpoint struct {
	// Drops counts what the endpoint discards.
	Drops drops.Counters

	engine *Engine
	id     wire.EntityID
	timer  *clock.Timer

	mu       sync.Mutex
	closed   bool
	total    Traffic
	wall     wallClock
	loop     *receive.Loop // where its last message came from
	busyPoll receive.BusyPoll
	waiters  waiters
}

// Traffic counts samples, and the bytes of their payloads.
type Traffic struct{ Samples, Bytes uint64 }

func (t *Traffic) add(size int) { t.Samples, t.Bytes = t.Samples+1, t.Bytes+uint64(size) }

// Stats is a snapshot of an endpoint's figures.
type Stats struct {
	Traffic
	Repairs   uint64
	Held      history.Usage
	Waiting   int // a writer's unacknowledged samples, or those that a reader holds outside its history
	Instances int
}

// Departure says why a match ends.
type Departure uint8

// The ends of a match.
const (
	// Left is for an endpoint that has said goodbye, and so will not return.
	Left Departure = iota
	// Lost is for one that has not been heard for a lease, and may still be running.
	Lost
	// Unmatched is for one that is still there, but no longer fits ours.
	Unmatched
)

// GUID returns the endpoint's GUID.
func (e *endpoint) GUID() wire.GUID { return wire.GUID{Prefix: e.engine.Header.Prefix, Entity: e.id} }

func (e *endpoint) timestamp(now clock.Time) wire.Timestamp { return e.wall.at(e.engine, now) }

// keepLastLimits leaves out the default limits: depth bounds such a history, which must not block.
func keepLastLimits(set qos.Limits) history.Limits {
	limits := history.Limits(set)
	for _, limit := range []*int{&limits.Samples, &limits.Bytes, &limits.Instances, &limits.SamplesPerInstance} {
		if *limit == 0 {
			*limit = history.Unlimited
		}
	}
	return limits
}
