package dds

import (
	"github.com/zdds-go/zdds/runtime/internal/discovery"
	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
)

// NewParticipantReader makes a reader of the built-in topic DCPSParticipant.
//
// Like the other three built-in topics, it starts with what is known, the local participant's
// own entities included, and keeps the latest sample of each. One that has gone is [Disposed],
// and its notice holds its last value. The reader is not announced, and matches no writer.
func NewParticipantReader(p *Participant) (*Reader[ParticipantInfo], error) {
	return newBuiltinReader(p, "DCPSParticipant", func(emit emitter[ParticipantInfo]) *feed {
		return &feed{participant: func(of *discovery.Participant, present bool) {
			emit(of.Data.GUID().Bytes(), present, p.participantInfo(of))
		}}
	})
}

// NewPublicationReader makes a reader of the built-in topic DCPSPublication. See [NewParticipantReader].
func NewPublicationReader(p *Participant) (*Reader[Publication], error) {
	return newBuiltinReader(p, "DCPSPublication", func(emit emitter[Publication]) *feed {
		return &feed{endpoint: func(e *discovery.Endpoint, present bool) {
			if w := e.Publication; w != nil {
				emit(w.GUID.Bytes(), present, func() Publication { return p.publication(w) })
			}
		}}
	})
}

// NewSubscriptionReader makes a reader of the built-in topic DCPSSubscription. See [NewParticipantReader].
func NewSubscriptionReader(p *Participant) (*Reader[Subscription], error) {
	return newBuiltinReader(p, "DCPSSubscription", func(emit emitter[Subscription]) *feed {
		return &feed{endpoint: func(e *discovery.Endpoint, present bool) {
			if r := e.Subscription; r != nil {
				emit(r.GUID.Bytes(), present, func() Subscription { return p.subscription(r) })
			}
		}}
	})
}

// NewTopicReader makes a reader of the built-in topic DCPSTopic. A topic exists while some
// writer or reader uses it. See [NewParticipantReader].
func NewTopicReader(p *Participant) (*Reader[Topic], error) {
	return newBuiltinReader(p, "DCPSTopic", func(emit emitter[Topic]) *feed {
		used, users := make(map[*discovery.Endpoint]Topic), make(map[Topic]int)
		count := func(t Topic, change int) {
			before := users[t]
			users[t] += change
			if users[t] == 0 {
				delete(users, t)
			}
			if before == 0 || users[t] == 0 {
				emit(t.instance(), before == 0, func() Topic { return t })
			}
		}
		return &feed{endpoint: func(e *discovery.Endpoint, present bool) {
			was, known := used[e]
			delete(used, e)
			if present {
				used[e] = topicOf(e.Description)
				count(used[e], 1)
			}
			if known {
				count(was, -1)
			}
		}}
	})
}

// emitter gives a built-in reader a sample. value is called for each taker, to make its own copy.
type emitter[T any] func(i Instance, present bool, value func() T)

func newBuiltinReader[T any](p *Participant, topic string, newFeed func(emitter[T]) *feed) (*Reader[T], error) {
	r, source := new(reader), new(history.Source)
	f := newFeed(func(i Instance, present bool, value func() T) {
		status := wire.Disposed | wire.Unregistered
		if present {
			status = 0
		}
		r.core.Feed(source, &history.Origin{Writer: p.GUID().toWire(), Fed: value}, wire.KeyHash(i), status)
	})
	r.unfeed = func() { delete(p.endpoints.feeds, f) }
	if err := r.open(p, topic, RawType{Name: topic, Keyed: true}.topicType(), qos.LatestStateReader(), nil); err != nil {
		return nil, r.fail("making a reader of", err)
	}
	p.discovery.Do(func() {
		view := p.discovery.View()
		if p.endpoints.feeds == nil {
			p.endpoints.feeds = make(feeds)
			view.Observe(p.endpoints.feeds)
		}
		p.endpoints.feeds[f] = true
		only := feeds{f: true}
		for owner := range view.Participants() {
			only.ParticipantChanged(owner, true)
		}
		for _, e := range view.Endpoints() {
			only.EndpointChanged(e, true)
		}
	})
	return &Reader[T]{r, func(v *T) engine.Target {
		return engine.Target{Fed: func(o *history.Origin) { *v = o.Fed.(func() T)() }}
	}}, nil
}

// feed passes one kind of discovery's news to a built-in reader.
type feed struct {
	participant func(*discovery.Participant, bool)
	endpoint    func(*discovery.Endpoint, bool)
}

// feeds observes discovery for the built-in readers, from when the first is made.
type feeds map[*feed]bool

func (all feeds) ParticipantChanged(p *discovery.Participant, present bool) {
	for f := range all {
		if f.participant != nil {
			f.participant(p, present)
		}
	}
}

func (all feeds) EndpointChanged(e *discovery.Endpoint, present bool) {
	for f := range all {
		if f.endpoint != nil {
			f.endpoint(e, present)
		}
	}
}
