package discovery

import (
	"iter"
	"maps"

	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// Description is what an endpoint announces: one of the two is set. What they point to
// never changes, so it may be kept.
type Description struct {
	Publication  *builtin.Publication
	Subscription *builtin.Subscription
}

// Common returns what writers and readers have in common.
func (d Description) Common() *builtin.Endpoint {
	if d.Publication != nil {
		return &d.Publication.Endpoint
	}
	return &d.Subscription.Endpoint
}

func (d Description) append(b []byte) ([]byte, error) {
	if d.Publication != nil {
		return d.Publication.Append(b)
	}
	return d.Subscription.Append(b)
}

// Local is what discovery acts on for a local endpoint. Writer or Reader is set.
type Local struct {
	Writer *engine.Writer
	Reader *engine.Reader
	// Changed is told how the endpoint stands with another, whenever that is looked at again.
	Changed func(was, now Pair)

	pairs map[*Endpoint]Pair
}

// Pairs yields how the endpoint stands with each of the opposite kind on its topic. Locked.
func (l *Local) Pairs() iter.Seq[Pair] { return maps.Values(l.pairs) }

// Endpoint is a writer or a reader that discovery knows of. Its fields are locked.
type Endpoint struct {
	Description
	Protection Protection
	Owner      *Participant
	Local      *Local // nil if it is remote
}

// topic lists the local endpoints apart, so that a remote one costs only its own matches.
type topic struct{ all, local map[*Endpoint]bool }

// Topics yields the name of every topic that has an endpoint. Locked.
func (s *Service) Topics() iter.Seq[string] { return maps.Keys(s.topics) }

// EndpointsOf yields the endpoints of a topic. Locked.
func (s *Service) EndpointsOf(name string) iter.Seq[*Endpoint] {
	var all map[*Endpoint]bool
	if t := s.topics[name]; t != nil {
		all = t.all
	}
	return maps.Keys(all)
}

// Endpoint returns the endpoint with a GUID, or nil. Locked.
func (s *Service) Endpoint(guid wire.GUID) *Endpoint {
	if p := s.participants[guid.Prefix]; p != nil {
		return p.endpoints[guid.Entity]
	}
	return nil
}

func (s *Service) putEndpoint(p *Participant, d Description, protection Protection, local *Local) {
	common := d.Common()
	e := p.endpoints[common.GUID.Entity]
	if e != nil && e.Common().Topic != common.Topic {
		s.removeEndpoint(e, false)
		e = nil
	}
	if e == nil {
		e = &Endpoint{Owner: p, Local: local}
		p.endpoints[common.GUID.Entity] = e
		t := s.topics[common.Topic]
		if t == nil {
			t = &topic{make(map[*Endpoint]bool), make(map[*Endpoint]bool)}
			s.topics[common.Topic] = t
		}
		if t.all[e] = true; local != nil {
			t.local[e], local.pairs = true, make(map[*Endpoint]Pair)
		} else {
			s.remotes++
		}
	}
	e.Description, e.Protection = d, protection
	for _, o := range s.observers {
		o.EndpointChanged(e, true)
	}
	s.Rematch(e)
}

func (s *Service) removeEndpoint(e *Endpoint, mayReturn bool) {
	why := engine.Left
	if mayReturn {
		why = engine.Lost
	}
	s.eachPair(e, func(local, other *Endpoint) { s.setPair(local, other, Verdict{}, why) })
	common := e.Common()
	t := s.topics[common.Topic]
	delete(t.local, e)
	if delete(t.all, e); len(t.all) == 0 {
		delete(s.topics, common.Topic)
	}
	if delete(e.Owner.endpoints, common.GUID.Entity); e.Local == nil {
		s.remotes--
	}
	for _, o := range s.observers {
		o.EndpointChanged(e, false)
	}
}

// eachPair visits the local side, or both, of each pair that e is in. A reader's side comes
// first, so that it is ready for the writer's first heartbeat.
func (s *Service) eachPair(e *Endpoint, visit func(local, other *Endpoint)) {
	t := s.topics[e.Common().Topic]
	others := t.local
	if e.Local != nil {
		others = t.all
	}
	for other := range others {
		w, r := e, other
		if w.Publication == nil {
			w, r = r, w
		}
		if w.Publication == nil || r.Subscription == nil {
			continue
		}
		if r.Local != nil {
			visit(r, w)
		}
		if w.Local != nil {
			visit(w, r)
		}
	}
}
