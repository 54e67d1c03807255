package typing

import (
	"cmp"
	"errors"

	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/discovery"
	"github.com/zdds-go/zdds/runtime/internal/typelookup"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/typeobject"
)

// maxTimeouts is how often a lookup may time out before it is given up. From the first timeout
// until the type comes, type names decide what matches.
const maxTimeouts = 4

var errNoService = errors.New("the peer has no TypeLookup service")

type remoteKey struct {
	from wire.GUIDPrefix
	id   typeobject.ID
}

// A remoteType is a peer's type that endpoints have or callers wait for. It holds
// answers and not the type, so that only the client's bounded cache holds those.
type remoteType struct {
	key       remoteKey
	endpoints map[*discovery.Endpoint]bool
	waiters   map[chan<- result]bool
	answers   map[question]error
	fresh     xtypes.Named // only while its endpoints are matched anew
	failure   error        // of the latest lookup
	timeouts  int
}

type result struct {
	key   remoteKey
	model xtypes.Named
	err   error
}

// preferred returns the identifier to fetch: the complete type has the names that explain a mismatch.
func preferred(ids typeobject.IDs) typeobject.ID { return cmp.Or(ids.Complete, ids.Minimal) }

// find returns nil for a type that nothing uses or waits for.
func (s *Service) find(key remoteKey) *remoteType { return s.remotes[key.from][key.id] }

func (s *Service) remote(key remoteKey) *remoteType {
	if r := s.find(key); r != nil {
		return r
	}
	if s.remotes[key.from] == nil {
		s.remotes[key.from] = make(map[typeobject.ID]*remoteType)
	}
	r := &remoteType{key: key, endpoints: map[*discovery.Endpoint]bool{}, waiters: map[chan<- result]bool{}, answers: map[question]error{}}
	s.remotes[key.from][key.id] = r
	return r
}

// track returns the type of a remote endpoint, which is matched anew when that is resolved.
func (s *Service) track(e *discovery.Endpoint, id typeobject.ID) *remoteType {
	r := s.remote(remoteKey{e.Owner.Data.Prefix, id})
	if s.typeOf[e] != r {
		s.release(e)
		s.typeOf[e], r.endpoints[e] = r, true
	}
	return r
}

func (s *Service) release(e *discovery.Endpoint) {
	if r := s.typeOf[e]; r != nil {
		delete(s.typeOf, e)
		delete(r.endpoints, e)
		s.forgetIfUnused(r)
	}
}

func (s *Service) forgetIfUnused(r *remoteType) {
	if len(r.endpoints)+len(r.waiters) == 0 && s.find(r.key) == r {
		s.client.Cancel(r.key.from, r.key.id)
		delete(s.remotes[r.key.from], r.key.id)
	}
}

// lookUp returns a type that is at hand. With neither that nor an error, the peer is being asked.
func (s *Service) lookUp(from *discovery.Participant, id typeobject.ID) (xtypes.Named, error) {
	if l := s.locals[id]; l != nil {
		return l.Model, nil
	}
	if r := s.find(remoteKey{from.Data.Prefix, id}); r != nil && r.fresh != nil {
		return r.fresh, nil
	}
	if from.Local || !speaksLookup(from) || !from.Data.Endpoints.Has(builtin.TypeRequestReader) || !from.Data.Endpoints.Has(builtin.TypeReplyWriter) {
		return nil, errNoService
	}
	model := s.client.Fetch(s.engine.Now(), peerOf(from), id)
	s.timer.FireBy(s.client.Wake())
	return model, nil
}

// Resolved implements typelookup.Output.
func (s *Service) Resolved(from wire.GUIDPrefix, id typeobject.ID, model xtypes.Named, err error) {
	s.results = append(s.results, result{remoteKey{from, id}, model, err})
}

// applyResults acts on the client's results, now that it may be called again.
func (s *Service) applyResults() {
	for _, done := range s.results {
		r := s.find(done.key)
		if r == nil {
			continue
		}
		r.fresh, r.failure = done.model, done.err
		r.tell(done.model, done.err)
		s.reportFailure(r)
		if errors.Is(done.err, typelookup.ErrTimeout) {
			s.retry(r)
		}
		for e := range r.endpoints {
			s.discovery.Rematch(e)
		}
		r.fresh = nil
		s.forgetIfUnused(r)
	}
	s.results = nil
	s.timer.FireBy(s.client.Wake())
}

// retry begins anew a lookup that timed out, unless that has happened too often.
func (s *Service) retry(r *remoteType) {
	r.timeouts++
	if r.timeouts >= maxTimeouts {
		return
	}
	r.fresh, _ = s.lookUp(s.discovery.Participant(r.key.from), r.key.id)
	if r.fresh != nil { // another peer has sent the same type meanwhile
		r.failure = nil
	}
}

func (s *Service) reportFailure(r *remoteType) {
	const effect = "a peer's type cannot be fetched, so type names decide what matches"
	if errors.Is(r.failure, typeobject.ErrLimit) {
		first := s.engine.Drops.Add(dropLimit, 1)
		if first {
			s.log.Warn(effect+"; more of the kind are only counted", "participant", r.key.from, "counter", dropLimit, "error", r.failure)
		}
	} else if r.failure != nil && len(r.endpoints) > 0 && r.timeouts == 0 {
		s.log.Warn(effect, "participant", r.key.from, "error", r.failure)
	}
}

func (r *remoteType) tell(model xtypes.Named, err error) {
	for waiter := range r.waiters {
		waiter <- result{r.key, model, err}
	}
	clear(r.waiters)
}
