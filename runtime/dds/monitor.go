package dds

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/discovery"
	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
)

const dropEvent drops.Cause = "event_queue_full"

// monitor turns what discovery and the engine report of an endpoint into its status, its
// events and its log. It is called under their locks, so it calls neither.
type monitor struct {
	endpoint *endpoint
	// stallChanged is set in a reader.
	stallChanged func()
	hasStalled   atomic.Bool

	mu       sync.Mutex
	status   Status
	samples  SampleStatus
	lapsed   map[wire.GUID]bool        // matched writers that are not alive
	readers  map[wire.GUID]readerState // of a writer
	events   eventQueue
	listened bool
	closed   bool
}

// readerState is what a writer's log needs of a matched reader.
type readerState struct {
	participant *builtin.Participant
	heldUp      bool // that has been logged
}

func (m *monitor) close() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.events.wake()
	m.closed, m.events = true, eventQueue{}
}

func (m *monitor) next(ctx context.Context) (*queuedEvent, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.listened = true
	for {
		switch {
		case m.closed:
			return nil, ErrClosed
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case len(m.events.pending) > 0:
			return m.events.pop(), nil
		case m.events.arrived == nil:
			m.events.arrived = make(chan struct{})
		}
		arrived := m.events.arrived
		m.mu.Unlock()
		select {
		case <-arrived:
		case <-ctx.Done():
		}
		m.mu.Lock()
	}
}

// emit queues an event that stands alone. The lock is held.
func (m *monitor) emit(e Event, other discovery.Description) {
	if m.closed {
		return
	}
	e.Count = max(e.Count, 1)
	overflowed := m.events.push(e, other)
	if overflowed && m.listened && m.endpoint.participant.drops.Add(dropEvent, 1) {
		m.endpoint.log.Warn("events come faster than they are taken, and the oldest was dropped; more are only counted", "counter", dropEvent)
	}
}

// tally queues an event that may be added to an earlier one. The lock is held.
func (m *monitor) tally(e Event) {
	if !m.events.fold(&e) {
		m.emit(e, discovery.Description{})
	}
}

func (m *monitor) pairChanged(was, now discovery.Pair) {
	if was.State == now.State && was.Reason == now.Reason {
		return
	}
	m.logPair(now)
	m.mu.Lock()
	defer m.mu.Unlock()
	other := now.Other.Common().GUID
	if was.State == discovery.Matched && now.State != discovery.Matched {
		delete(m.lapsed, other)
		delete(m.readers, other)
		m.emit(Event{Kind: Unmatched, Other: guidOf(other)}, now.Other)
	}
	switch now.State {
	case discovery.Matched:
		if was.State != discovery.Matched {
			m.status.Matches++
			m.noteReader(other, now.Participant)
			m.emit(Event{Kind: Matched, Other: guidOf(other)}, now.Other)
		}
	case discovery.IncompatibleQoS:
		m.status.IncompatibleQoS++
		if m.status.IncompatiblePolicies == nil {
			m.status.IncompatiblePolicies = make(map[qos.Policy]int64)
		}
		for _, mismatch := range now.Policies {
			m.status.IncompatiblePolicies[mismatch.Policy]++
		}
		m.emit(Event{Kind: IncompatibleQoS, Other: guidOf(other), Reason: now.Reason, Mismatches: slices.Clone(now.Policies)}, now.Other)
	case discovery.InconsistentType:
		m.status.InconsistentTopic++
		m.emit(Event{Kind: InconsistentTopic, Other: guidOf(other), Reason: now.Reason}, now.Other)
	}
}

func (m *monitor) noteReader(other wire.GUID, p *builtin.Participant) {
	if !other.Entity.IsReader() {
		return
	}
	if m.readers == nil {
		m.readers = make(map[wire.GUID]readerState)
	}
	m.readers[other] = readerState{participant: p}
}

func (m *monitor) logPair(pair discovery.Pair) {
	e, other := m.endpoint, pair.Other.Common().GUID
	writer, reader := e.guid, other
	if e.local.Reader != nil {
		writer, reader = reader, writer
	}
	switch {
	case e.local.Reader != nil && other.Prefix == e.guid.Prefix: // the writer's side tells of it
	case pair.State > discovery.Pending:
		e.log.Warn("a writer and a reader do not match", "writer", writer, "reader", reader, "reason", pair.Reason)
	case pair.State == discovery.Matched:
		if e.log.Enabled(context.Background(), slog.LevelDebug) { // the arguments would be allocated
			e.log.Debug("a writer and a reader match", "writer", writer, "reader", reader)
		}
		if caveat := e.caveat(pair); caveat != "" {
			e.log.Warn("a reader matches but may get no samples", "writer", writer, "reader", reader, "reason", caveat)
		}
	}
}

func (m *monitor) DeadlineMissed(i wire.KeyHash) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.status.DeadlinesMissed++
	m.status.LastMissed = Instance(i)
	m.tally(Event{Kind: DeadlineMissed, Count: 1, Instance: Instance(i)})
}

func (m *monitor) LivelinessLost() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.status.LivelinessLost++
	m.emit(Event{Kind: LivelinessLost}, discovery.Description{})
}

func (m *monitor) LivelinessChanged(writer wire.GUID, alive bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if alive {
		delete(m.lapsed, writer)
		m.emit(Event{Kind: LivelinessRegained, Other: guidOf(writer)}, discovery.Description{})
		return
	}
	m.status.LivelinessLost++
	if m.lapsed == nil {
		m.lapsed = make(map[wire.GUID]bool)
	}
	m.lapsed[writer] = true
	m.emit(Event{Kind: LivelinessLost, Other: guidOf(writer)}, discovery.Description{})
}

func (m *monitor) SamplesLost(writer wire.GUID, count int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.samples.SamplesLost += count
	m.tally(Event{Kind: SampleLost, Count: count, Other: guidOf(writer)})
}

func (m *monitor) SampleRejected(writer wire.GUID, i wire.KeyHash, why history.Refusal) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.samples.SamplesRejected++
	m.samples.LastRejected, m.samples.LastRejection = Instance(i), Rejection(why)
	m.tally(Event{Kind: SampleRejected, Count: 1, Other: guidOf(writer), Instance: Instance(i), Rejection: Rejection(why)})
}

func (m *monitor) FirstDrop(writer wire.GUID, cause drops.Cause, detail error) {
	m.endpoint.log.Warn("a sample was dropped; more of the kind are only counted", "writer", writer, "counter", cause, "reason", detail)
}
