package typing

import (
	"errors"

	"github.com/zdds-go/zdds/internal/vendors"
	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/discovery"
	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/internal/typelookup"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/typematch"
	"github.com/zdds-go/zdds/xtypes/typeobject"
)

// A localType is a type that this participant serves.
type localType struct {
	*typeobject.Description
	offer typelookup.Offer
	// private keeps its objects from Cyclone DDS 0.10.
	private    bool
	registered bool
	endpoints  map[*discovery.Endpoint]bool
}

// serve returns the local type that d describes, which it starts to serve if it is new.
func (s *Service) serve(d *typeobject.Description) *localType {
	if l := s.locals[d.Complete]; l != nil {
		return l
	}
	l := &localType{Description: d, private: typeobject.OldCycloneProblem(d.Model) != "", endpoints: map[*discovery.Endpoint]bool{}}
	l.offer = typelookup.Offer{Objects: d.Objects, Allow: func(to typelookup.Peer) bool { return s.allows(l, to) }}
	s.locals[d.Complete] = l
	s.server.Add(&l.offer)
	return l
}

func (s *Service) allows(l *localType, to typelookup.Peer) bool {
	if l.private && to.Quirks.Int8AsChar {
		return false
	}
	p := s.discovery.Participant(to.Prefix)
	if s.MayShow == nil {
		return true
	}
	for e := range l.endpoints {
		if s.MayShow(e, p) {
			return true
		}
	}
	// Registering a type does not open it while an endpoint keeps it secret.
	return l.registered && len(l.endpoints) == 0 && s.MayShow(nil, p)
}

// Register serves a type until the participant closes.
func (s *Service) Register(t *cdr.Type) (ids typeobject.IDs, err error) {
	d, err := load(t)
	if err != nil {
		return ids, err
	}
	err = engine.ErrClosed
	s.discovery.Do(func() {
		s.serve(d).registered = true
		ids, err = d.IDs, nil
	})
	return ids, err
}

// Describe adds to a new local endpoint its type's features and, unless byName is set or the type has none, its information.
// The type is served only once the endpoint is announced, so one that is refused leaves nothing behind.
func (s *Service) Describe(e *builtin.Endpoint, t *cdr.Type, byName bool) {
	d, err := load(t)
	if err != nil {
		e.Features = vendors.AssumedFeatures(t)
		if !errors.Is(err, typeobject.ErrNone) && !byName {
			s.log.Warn("a type is announced by its name alone", "topic", e.Topic, "error", err)
		}
		return
	}
	e.Features = vendors.FeaturesOf(d.Model)
	if byName {
		return
	}
	e.Type = d
	if visibility := typematch.VisibilityOf(e.TypeName, d.Model); visibility == typematch.Public {
		e.TypeInformation = d.Information
	} else {
		e.PrivateTypeInformation, e.RecentType = d.Information, visibility == typematch.Recent
	}
}

func (s *Service) localChanged(e *discovery.Endpoint, present bool) {
	d := e.Common().Type
	if d == nil {
		return
	}
	l := s.serve(d)
	if present {
		l.endpoints[e] = true
		return
	}
	delete(l.endpoints, e)
	if len(l.endpoints) == 0 && !l.registered {
		s.server.Remove(&l.offer)
		delete(s.locals, d.Complete)
	}
}
