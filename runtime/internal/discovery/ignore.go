package discovery

import (
	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// RTPS cannot tell a peer that it is ignored, and its reliable writers would wait for our readers
// for ever. So an ignored writer and its participant stay in the database, out of the View, and our
// readers acknowledge all that it sends. An ignored reader waits for nothing, and is forgotten.

// ignoreList is what the user has asked to ignore.
type ignoreList struct {
	ignoredGUIDs  map[wire.GUID]bool
	ignoredTopics map[string]bool
}

// Ignore hides a remote participant or endpoint for good. It need not be known yet. Locked.
func (s *Service) Ignore(guid wire.GUID) {
	if s.db.ignoredGUIDs[guid] {
		return
	}
	s.db.ignoredGUIDs[guid] = true
	p := s.db.participants[guid.Prefix]
	switch {
	case guid.Entity != wire.EntityParticipant:
		if e := s.db.endpoint(guid); e != nil {
			s.ignoreEndpoint(e)
		}
	case p != nil:
		for _, e := range p.endpoints {
			s.ignoreEndpoint(e)
		}
		s.db.hideParticipant(p)
	case !s.sedp.disposals.awaits(guid.Prefix):
		// It has not heard of our readers, and if it is never answered, it never will.
		s.spdp.barred[guid.Prefix] = true
	}
}

// IgnoreTopic hides a topic's remote endpoints for good. Locked.
func (s *Service) IgnoreTopic(name string) {
	s.db.ignoredTopics[name] = true
	for _, e := range s.View().EndpointsOf(name) {
		s.ignoreEndpoint(e)
	}
}

func (s *Service) ignoreEndpoint(e *Endpoint) {
	switch {
	case e.Local != nil || e.ignored:
	case e.Subscription != nil:
		s.matcher.remove(e, engine.Left) // the user does not want it waited for or reported
	default:
		s.matcher.unmatch(e, engine.Left)
		s.db.hideEndpoint(e)
		s.matcher.rematch(e)
	}
}

// ignores reports whether an endpoint is a remote one that the user ignores.
func (db *database) ignores(e *builtin.Endpoint) bool {
	if e.GUID.Prefix == db.self.Data.Prefix {
		return false
	}
	return db.ignoredGUIDs[e.GUID] || db.ignoredGUIDs[e.GUID.Participant()] || db.ignoredTopics[e.Topic]
}

func (db *database) hideEndpoint(e *Endpoint) {
	own, _ := db.setsOf(e)
	delete(own.visible, e)
	e.ignored = true
	for _, o := range db.viewObservers {
		o.EndpointChanged(e, false)
	}
}

func (db *database) hideParticipant(p *Participant) {
	p.ignored = true
	for _, o := range db.viewObservers {
		o.ParticipantChanged(p, false)
	}
}
