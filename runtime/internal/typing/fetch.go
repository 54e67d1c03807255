package typing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/zdds-go/zdds/runtime/internal/discovery"
	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/typeobject"
)

// Why a type cannot be fetched, besides the errors of the lookup.
var (
	ErrNotAnnounced = errors.New("the type is announced by its name alone")
	ErrGone         = errors.New("the peer is not in the domain")
)

// Fetch returns a participant's type, asking for it if need be.
func (s *Service) Fetch(ctx context.Context, from wire.GUIDPrefix, id typeobject.ID) (xtypes.Named, error) {
	var r *remoteType
	done := make(chan result, 1)
	s.discovery.Do(func() {
		if p := s.discovery.View().Participant(from); p == nil {
			done <- result{err: ErrGone}
		} else if model, err := s.lookUp(p, id); model != nil || err != nil {
			done <- result{model: model, err: err}
		} else {
			r = s.remote(remoteKey{from, id})
			r.waiters[done] = true
		}
	})
	got, err := wait(ctx, s, done)
	if err != nil && r != nil {
		s.discovery.Do(func() {
			delete(r.waiters, done)
			s.forgetIfUnused(r)
		})
	}
	return got.model, cmp.Or(err, got.err)
}

func wait[T any](ctx context.Context, s *Service, on <-chan T) (got T, err error) {
	select {
	case got = <-on:
		return got, nil
	case <-ctx.Done():
		return got, ctx.Err()
	case <-s.engine.Closing():
		return got, engine.ErrClosed
	}
}

// A Source is an endpoint that a type may be fetched from.
type Source struct {
	GUID     wire.GUID
	TypeName string
	ids      typeobject.IDs
}

// rank puts first what has a type, and a complete one; then writers, whose types the samples have.
func (src Source) rank() (rank int) {
	for _, worse := range []bool{src.ids == typeobject.IDs{}, src.ids.Complete == typeobject.ID{}, !src.GUID.Entity.IsWriter()} {
		rank *= 2
		if worse {
			rank++
		}
	}
	return rank
}

// FetchFrom waits until find, which is called with the lock held, gives some
// endpoints. It returns the type of the best of them that gives it out.
func (s *Service) FetchFrom(ctx context.Context, find func() []*discovery.Endpoint) (Source, xtypes.Named, error) {
	sources, err := s.await(ctx, find)
	if err != nil {
		return Source{}, nil, fmt.Errorf("no writer or reader was found: %w", err)
	}
	slices.SortFunc(sources, func(a, b Source) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), a.GUID.Compare(b.GUID))
	})
	asked := map[remoteKey]bool{}
	for _, src := range sources {
		if key := (remoteKey{src.GUID.Prefix, preferred(src.ids)}); key.id != (typeobject.ID{}) && !asked[key] && ctx.Err() == nil {
			asked[key] = true
			var model xtypes.Named
			model, err = s.Fetch(ctx, key.from, key.id)
			if err == nil {
				return src, model, nil
			}
		}
	}
	return sources[0], nil, cmp.Or(err, ctx.Err(), ErrNotAnnounced)
}

func (s *Service) await(ctx context.Context, find func() []*discovery.Endpoint) (sources []Source, err error) {
	for err == nil {
		var changed <-chan struct{}
		s.discovery.Do(func() {
			for _, e := range find() {
				ids, _ := announced(e)
				sources = append(sources, Source{e.Common().GUID, e.Common().TypeName, ids})
			}
			if s.changed == nil {
				s.changed = make(chan struct{})
			}
			changed = s.changed
		})
		if len(sources) > 0 {
			break
		}
		_, err = wait(ctx, s, changed)
	}
	return sources, err
}
