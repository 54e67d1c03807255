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

// maxTimeouts is how often a lookup is begun. After the first, names decide in the meantime.
const maxTimeouts = 4

var errNoService = errors.New("the peer has no TypeLookup service")

type remoteKey struct {
	from wire.GUIDPrefix
	id   typeobject.ID
}

// A remoteType is a peer's type that endpoints have or callers wait for. It holds
// verdicts and not the type, so that only the client's bounded cache holds those.
type remoteType struct {
	key       remoteKey
	endpoints map[*discovery.Endpoint]bool
	waiters   map[chan<- result]bool
	verdicts  map[question]error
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

func (s *Service) remote(key remoteKey) *remoteType {
	if s.remotes[key] == nil {
		s.remotes[key] = &remoteType{
			key: key, endpoints: map[*discovery.Endpoint]bool{}, waiters: map[chan<- result]bool{}, verdicts: map[question]error{},
		}
	}
	return s.remotes[key]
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
	if len(r.endpoints)+len(r.waiters) == 0 && s.remotes[r.key] == r {
		s.client.Cancel(r.key.from, r.key.id)
		delete(s.remotes, r.key)
	}
}

// lookUp returns a type that is at hand. With neither that nor an error, the peer is being asked.
func (s *Service) lookUp(from *discovery.Participant, id typeobject.ID) (xtypes.Named, error) {
	if l := s.locals[id]; l != nil {
		return l.Model, nil
	}
	if r := s.remotes[remoteKey{from.Data.Prefix, id}]; r != nil && r.fresh != nil {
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

// settle acts on the client's results, now that it may be called again.
func (s *Service) settle() {
	for _, done := range s.results {
		r := s.remotes[done.key]
		if r == nil {
			continue
		}
		r.fresh, r.failure = done.model, done.err
		r.tell(done.model, done.err)
		s.reportFailure(r)
		if errors.Is(done.err, typelookup.ErrTimeout) {
			if r.timeouts++; r.timeouts < maxTimeouts {
				// Another peer may have sent the same type meanwhile.
				if r.fresh, _ = s.lookUp(s.discovery.Participant(done.key.from), done.key.id); r.fresh != nil {
					r.failure = nil
				}
			}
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

func (s *Service) reportFailure(r *remoteType) {
	const effect = "a peer's type cannot be fetched, so type names decide what matches"
	if errors.Is(r.failure, typeobject.ErrLimit) {
		if s.engine.Drops.Add(dropLimit, 1) {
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
