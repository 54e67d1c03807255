package discovery

import (
	"iter"
	"maps"
	"slices"

	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// View is the domain as the user sees it, without what is ignored. All its methods are locked.
type View struct{ db *database }

// View returns what may be shown to the user.
func (s *Service) View() View { return View{s.db} }

// Observe adds an observer, to which something that the user ignores seems to have gone.
func (v View) Observe(o Observer) { v.db.viewObservers = append(v.db.viewObservers, o) }

// Participant returns the participant with a prefix, or nil.
func (v View) Participant(prefix wire.GUIDPrefix) *Participant {
	if p := v.db.participants[prefix]; p != nil && !p.ignored {
		return p
	}
	return nil
}

// Participants yields every participant, the local one too.
func (v View) Participants() iter.Seq[*Participant] {
	return func(yield func(*Participant) bool) {
		for _, p := range v.db.participants {
			if !p.ignored && !yield(p) {
				return
			}
		}
	}
}

// Endpoint returns the endpoint with a GUID, or nil.
func (v View) Endpoint(guid wire.GUID) *Endpoint {
	if e := v.db.endpoint(guid); e != nil && !e.ignored {
		return e
	}
	return nil
}

// Endpoints returns every writer and reader.
func (v View) Endpoints() (all []*Endpoint) {
	for _, t := range v.db.topics {
		all = t.appendVisible(all)
	}
	return all
}

// EndpointsOf returns the writers and readers of a topic.
func (v View) EndpointsOf(name string) []*Endpoint {
	if t := v.db.topics[name]; t != nil {
		return t.appendVisible(nil)
	}
	return nil
}

func (t *topic) appendVisible(all []*Endpoint) []*Endpoint {
	all = slices.AppendSeq(all, maps.Keys(t.writers.visible))
	return slices.AppendSeq(all, maps.Keys(t.readers.visible))
}

// Topics returns the name of every topic that has an endpoint.
func (v View) Topics() (names []string) {
	for name, t := range v.db.topics {
		if len(t.writers.visible)+len(t.readers.visible) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// InOtherPartitions counts the endpoints that would make a pair with a local one if they shared
// a partition with it, and describes up to limit of them. No record is kept of such pairs.
func (v View) InOtherPartitions(local *Endpoint, limit int) (count int, some []Description) {
	_, opposite := v.db.setsOf(local)
	sharing := v.db.counterparts(local)
	maps.DeleteFunc(sharing, func(e *Endpoint, _ bool) bool { return e.ignored })
	for e := range opposite.visible {
		if len(some) == limit {
			break
		}
		if !sharing[e] {
			some = append(some, e.Description)
		}
	}
	return len(opposite.visible) - len(sharing), some
}
