package dds

import (
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/discovery"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/qos"
)

// EventKind says what happened to a writer or a reader.
type EventKind uint8

// The kinds of event. The last three happen only to readers.
const (
	// Matched and Unmatched tell of an endpoint that came or went.
	Matched EventKind = iota + 1
	Unmatched
	// IncompatibleQoS tells of an endpoint that does not match, because of Mismatches.
	IncompatibleQoS
	// InconsistentTopic tells of an endpoint whose type does not fit.
	InconsistentTopic
	// DeadlineMissed tells of an Instance that had no sample for a whole deadline.
	DeadlineMissed
	// LivelinessLost tells a writer that it let its lease run out, and a reader that a writer did.
	LivelinessLost
	// LivelinessRegained tells that such a writer is alive again.
	LivelinessRegained
	// SampleLost tells of samples that will never arrive, or that came expired or could not be decoded.
	SampleLost
	// SampleRejected tells of a sample that found no room. A reliable keep-all reader
	// admits it later, unless the limit is that on instances.
	SampleRejected

	eventKinds
)

var eventNames = [eventKinds]string{
	Matched: "matched", Unmatched: "unmatched", IncompatibleQoS: "incompatible QoS", InconsistentTopic: "inconsistent topic",
	DeadlineMissed: "deadline missed", LivelinessLost: "liveliness lost", LivelinessRegained: "liveliness regained",
	SampleLost: "sample lost", SampleRejected: "sample rejected",
}

func (k EventKind) String() string {
	if k == 0 || k >= eventKinds {
		return fmt.Sprintf("EventKind(%d)", uint8(k))
	}
	return eventNames[k]
}

// MarshalText gives the same text as String.
func (k EventKind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// Rejection says why a reader rejected a sample.
type Rejection uint8

// The reasons for a rejection: a field of qos.Limits, or a call of ReportRejected.
const (
	TooManySamples           = Rejection(history.TooManySamples)
	TooManyBytes             = Rejection(history.TooManyBytes)
	TooManyInstances         = Rejection(history.TooManyInstances)
	TooManySamplesOfInstance = Rejection(history.TooManySamplesOfInstance)
	RejectedByApplication    = TooManySamplesOfInstance + 1
)

func (r Rejection) String() string {
	switch r {
	case TooManySamples:
		return "too many samples"
	case TooManyBytes:
		return "too many bytes"
	case TooManyInstances:
		return "too many instances"
	case TooManySamplesOfInstance:
		return "too many samples of the instance"
	case RejectedByApplication:
		return "rejected by the application"
	}
	return "none"
}

// MarshalText gives the same text as String.
func (r Rejection) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// An Event is a change in an endpoint's status. Fields that do not apply to its Kind are zero.
type Event struct {
	Kind EventKind
	Time time.Time
	// Count is how many deadlines or samples the event stands for, and otherwise 1. When events
	// are not being taken, later ones of those kinds are added in, and set Other and Instance.
	Count int64
	// Other is the reader or writer at the other end.
	Other GUID
	// Publication, for a reader, or Subscription, for a writer, describes Other in the first four kinds.
	Publication  *Publication  `json:",omitempty"`
	Subscription *Subscription `json:",omitempty"`

	// Reason says, for IncompatibleQoS and InconsistentTopic, what differs and how to mend it.
	Reason     string
	Mismatches []qos.Mismatch
	Instance   Instance
	Rejection  Rejection
}

// queuedEvent leaves the other endpoint to be described if the event is ever taken.
type queuedEvent struct {
	Event
	other discovery.Description
}

const (
	// foldEventsFrom is the length of queue at which counted events stop taking more room,
	// so that a storm of them cannot push out a match.
	foldEventsFrom = 64
	maxEvents      = 1024
)

// eventQueue is guarded by its monitor's lock.
type eventQueue struct {
	pending []*queuedEvent
	newest  [eventKinds]*queuedEvent // of those pending
	arrived chan struct{}            // closed by the next event; nil while nobody waits
}

// fold adds a counted event to a pending one, if the queue is long.
func (q *eventQueue) fold(e *Event) bool {
	into := q.newest[e.Kind]
	if len(q.pending) < foldEventsFrom || into == nil {
		return false
	}
	into.Count += e.Count
	into.Other, into.Instance, into.Rejection = e.Other, e.Instance, e.Rejection
	return true
}

// push reports whether it had to drop the oldest event.
func (q *eventQueue) push(e Event, other discovery.Description) (overflowed bool) {
	overflowed = len(q.pending) == maxEvents
	if overflowed {
		q.pop()
	}
	e.Time = time.Now()
	q.newest[e.Kind] = &queuedEvent{e, other}
	q.pending = append(q.pending, q.newest[e.Kind])
	q.wake()
	return overflowed
}

func (q *eventQueue) pop() *queuedEvent {
	e := q.pending[0]
	q.pending[0], q.pending = nil, q.pending[1:]
	if q.newest[e.Kind] == e {
		q.newest[e.Kind] = nil
	}
	return e
}

func (q *eventQueue) wake() {
	if q.arrived != nil {
		close(q.arrived)
		q.arrived = nil
	}
}

func (e *endpoint) Events(ctx context.Context) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		for {
			next, err := e.monitor.next(ctx)
			if err != nil {
				yield(Event{}, e.fail("waiting for events of", err))
				return
			}
			if w := next.other.Publication; w != nil {
				next.Publication = new(e.participant.publication(w))
			} else if r := next.other.Subscription; r != nil {
				next.Subscription = new(e.participant.subscription(r))
			}
			if !yield(next.Event, nil) {
				return
			}
		}
	}
}
