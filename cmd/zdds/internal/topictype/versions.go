package topictype

import (
	"context"
	"errors"
	"sync"

	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/xtypes"
)

// Versions finds the type that each writer of a topic has. Writers with equal types share one.
type Versions struct {
	Participant *dds.Participant
	// First is for the writers that offer no type.
	First *Type
	// Fixed makes First the type of every writer, because the user has chosen it.
	Fixed bool
	// Warn hears why First may not show all that a writer sends. If Fixed, the cause is a [*xtypes.Mismatch].
	Warn func(writer dds.GUID, cause error)

	mu      sync.Mutex
	others  []*Type
	writers map[dds.GUID]*lookup
}

type lookup struct {
	done chan struct{}
	typ  *Type
}

// Of returns the type by which to decode a writer's samples. Unless that is Fixed,
// it waits for the writer's first answer, for up to [FetchTime].
func (v *Versions) Of(ctx context.Context, writer dds.GUID) *Type {
	v.mu.Lock()
	l := v.writers[writer]
	if l == nil {
		l = v.start(ctx, writer)
	}
	v.mu.Unlock()
	if v.Fixed {
		return v.First
	}
	<-l.done
	return l.typ
}

func (v *Versions) start(ctx context.Context, writer dds.GUID) *lookup {
	if v.writers == nil {
		v.writers = map[dds.GUID]*lookup{}
	}
	l := &lookup{done: make(chan struct{}), typ: v.First}
	v.writers[writer] = l
	go func() {
		defer close(l.done)
		own, err := v.fetch(ctx, writer)
		if own != nil {
			l.typ = own
		} else if err != nil && ctx.Err() == nil {
			v.Warn(writer, err)
		}
	}()
	return l
}

// Known is [Versions.Of] without the wait. It returns nil if there is no answer yet.
func (v *Versions) Known(writer dds.GUID) *Type {
	v.mu.Lock()
	defer v.mu.Unlock()
	if l := v.writers[writer]; l != nil {
		select {
		case <-l.done:
			return l.typ
		default:
		}
	}
	return nil
}

// Forget drops what is known of a writer that has gone.
func (v *Versions) Forget(writer dds.GUID) {
	v.mu.Lock()
	defer v.mu.Unlock()
	delete(v.writers, writer)
}

// fetch returns nil if First is to serve.
func (v *Versions) fetch(ctx context.Context, writer dds.GUID) (*Type, error) {
	ctx, cancel := context.WithTimeout(ctx, FetchTime)
	defer cancel()
	remote, err := v.Participant.FetchEndpointType(ctx, writer)
	switch {
	case errors.Is(err, dds.ErrNoTypeInformation), err != nil && v.Fixed:
		return nil, nil
	case err != nil:
		return nil, err
	case v.Fixed:
		return nil, unseen(v.First.Model(), remote.Model)
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, known := range append([]*Type{v.First}, v.others...) {
		if known.Name == remote.Name && xtypes.Assignable(known.Model(), remote.Model, xtypes.Consistency{DisallowCoercion: true}) == nil {
			return known, nil
		}
	}
	own, err := fromPeer(remote)
	if err == nil {
		v.others = append(v.others, own)
	}
	return own, err
}

// unseen says how a writer's type differs from one that can read it. The runtime tells of those that cannot.
func unseen(reader, writer xtypes.Type) error {
	vendors := xtypes.Consistency{XCDR1: true, Int8AsChar: true, WideEnums: true}
	if xtypes.Assignable(reader, writer, vendors) != nil && xtypes.Assignable(reader, writer, xtypes.Consistency{}) != nil {
		return nil
	}
	vendors.DisallowCoercion = true
	return xtypes.Assignable(reader, writer, vendors)
}
