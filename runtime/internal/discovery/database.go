package discovery

import (
	"github.com/zdds-go/zdds/internal/partition"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// Observer is told what comes, changes and goes, the local participant's own included.
type Observer interface {
	ParticipantChanged(p *Participant, present bool)
	EndpointChanged(e *Endpoint, present bool)
}

// database is what is known of the domain. It neither sends nor matches.
type database struct {
	self            *Participant
	participants    map[wire.GUIDPrefix]*Participant
	topics          map[string]*topic
	remoteEndpoints int

	observers     []Observer
	viewObservers []Observer // are not told of what is ignored
	ignoreList
}

// topic holds the endpoints that use one name.
type topic struct {
	writers, readers endpointSet
	count            int
}

// endpointSet is a topic's writers, or its readers.
type endpointSet struct {
	visible map[*Endpoint]bool // those that are not ignored
	// The local ones have an index of their own, so that a remote one costs only its own pairs.
	local, remote partition.Index[*Endpoint]
}

func newDatabase() *database {
	return &database{
		participants: make(map[wire.GUIDPrefix]*Participant), topics: make(map[string]*topic),
		ignoreList: ignoreList{ignoredGUIDs: make(map[wire.GUID]bool), ignoredTopics: make(map[string]bool)},
	}
}

// Observe adds an observer, which is also told of what the user ignores. It is called before Start.
func (s *Service) Observe(o Observer) { s.db.observers = append(s.db.observers, o) }

// Self returns the local participant. Its Data is locked.
func (s *Service) Self() *Participant { return s.db.self }

// Participant returns the participant with a prefix, even if it is ignored, or nil. Locked.
func (s *Service) Participant(prefix wire.GUIDPrefix) *Participant { return s.db.participants[prefix] }

// Endpoint returns the endpoint with a GUID, even if it is ignored, or nil. Locked.
func (s *Service) Endpoint(guid wire.GUID) *Endpoint { return s.db.endpoint(guid) }

func (db *database) endpoint(guid wire.GUID) *Endpoint {
	if p := db.participants[guid.Prefix]; p != nil {
		return p.endpoints[guid.Entity]
	}
	return nil
}

// has reports whether p has not been removed or replaced.
func (db *database) has(p *Participant) bool { return db.participants[p.Data.Prefix] == p }

func (db *database) addParticipant(p *Participant) {
	p.endpoints = make(map[wire.EntityID]*Endpoint)
	p.ignored = db.ignoredGUIDs[p.Data.GUID()]
	db.participants[p.Data.Prefix] = p
}

// removeParticipant is called once p has no endpoints.
func (db *database) removeParticipant(p *Participant) {
	db.participantChanged(p, false)
	delete(db.participants, p.Data.Prefix)
}

func (db *database) participantChanged(p *Participant, present bool) {
	db.notify(p.ignored, func(o Observer) { o.ParticipantChanged(p, present) })
}

func (db *database) addEndpoint(e *Endpoint) {
	common := e.Common()
	e.Owner.endpoints[common.GUID.Entity] = e
	e.ignored = db.ignores(common)
	if e.Local == nil {
		db.remoteEndpoints++
	}
	if db.topics[common.Topic] == nil {
		db.topics[common.Topic] = new(topic)
	}
	db.topics[common.Topic].count++
	own, _ := db.setsOf(e)
	own.add(e)
	db.endpointChanged(e, true)
}

// updateEndpoint replaces an endpoint's description with one of the same topic.
func (db *database) updateEndpoint(e *Endpoint, d Description, protection Protection) {
	own, _ := db.setsOf(e)
	own.remove(e)
	e.Description, e.Protection = d, protection
	own.add(e)
	db.endpointChanged(e, true)
}

func (db *database) removeEndpoint(e *Endpoint) {
	common := e.Common()
	delete(e.Owner.endpoints, common.GUID.Entity)
	if e.Local == nil {
		db.remoteEndpoints--
	}
	own, _ := db.setsOf(e)
	own.remove(e)
	db.topics[common.Topic].count--
	if db.topics[common.Topic].count == 0 {
		delete(db.topics, common.Topic)
	}
	db.endpointChanged(e, false)
}

func (db *database) endpointChanged(e *Endpoint, present bool) {
	db.notify(e.ignored, func(o Observer) { o.EndpointChanged(e, present) })
}

func (db *database) notify(ignored bool, tell func(Observer)) {
	for _, o := range db.observers {
		tell(o)
	}
	if ignored {
		return
	}
	for _, o := range db.viewObservers {
		tell(o)
	}
}

// setsOf returns the endpoints of e's topic that are of its kind, and those of the opposite one.
func (db *database) setsOf(e *Endpoint) (own, opposite *endpointSet) {
	t := db.topics[e.Common().Topic]
	if e.Publication != nil {
		return &t.writers, &t.readers
	}
	return &t.readers, &t.writers
}

// counterparts returns the endpoints that make a pair with e: those of the opposite kind that share
// its topic and a partition. One of the two must be local.
func (db *database) counterparts(e *Endpoint) map[*Endpoint]bool {
	_, opposite := db.setsOf(e)
	found := opposite.local.Sharing(e.Partitions())
	if e.Local != nil {
		opposite.remote.AddSharing(found, e.Partitions())
	}
	return found
}

func (s *endpointSet) indexOf(e *Endpoint) *partition.Index[*Endpoint] {
	if e.Local != nil {
		return &s.local
	}
	return &s.remote
}

func (s *endpointSet) add(e *Endpoint) {
	s.indexOf(e).Add(e.Partitions(), e)
	if s.visible == nil {
		s.visible = make(map[*Endpoint]bool)
	}
	if !e.ignored {
		s.visible[e] = true
	}
}

func (s *endpointSet) remove(e *Endpoint) {
	s.indexOf(e).Remove(e.Partitions(), e)
	delete(s.visible, e)
}
