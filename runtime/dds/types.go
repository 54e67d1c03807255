package dds

import (
	"context"
	"fmt"

	"github.com/zdds-go/zdds/runtime/internal/discovery"
	"github.com/zdds-go/zdds/runtime/internal/typing"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/typeobject"
)

// ErrNoTypeInformation reports endpoints that announce only their type's name, as those of ROS 2 do.
var ErrNoTypeInformation = typing.ErrNotAnnounced

// A RemoteType is the type of a writer or reader in the domain.
type RemoteType struct {
	// Name is the type name that the endpoint announces. Where that is not the
	// model's, it belongs in the TypeName of an endpoint that is to match.
	Name string
	// Model is for [xtypes.FormatIDL] or package dynamic. Its names are the peer's
	// text, and are empty if the peer offers only a minimal TypeObject.
	Model xtypes.Named
	// Endpoint is the one that has the type.
	Endpoint GUID
}

// FetchType waits until the topic has a writer or reader, and returns its type.
// Of several it prefers a writer's. If none announces more than a name, the error
// wraps [ErrNoTypeInformation], and the result has only a Name and an Endpoint.
func (p *Participant) FetchType(ctx context.Context, topic string) (RemoteType, error) {
	return p.fetchType(ctx, fmt.Sprintf("%q", topic), func() []*discovery.Endpoint {
		return p.discovery.View().EndpointsOf(topic)
	})
}

// FetchEndpointType is [Participant.FetchType] for one writer or reader.
func (p *Participant) FetchEndpointType(ctx context.Context, endpoint GUID) (RemoteType, error) {
	return p.fetchType(ctx, endpoint.String(), func() []*discovery.Endpoint {
		if e := p.discovery.View().Endpoint(endpoint.toWire()); e != nil {
			return []*discovery.Endpoint{e}
		}
		return nil
	})
}

func (p *Participant) fetchType(ctx context.Context, of string, find func() []*discovery.Endpoint) (RemoteType, error) {
	source, model, err := p.types.FetchFrom(ctx, find)
	if err != nil {
		err = fmt.Errorf("dds: fetching the type of %s: %w", of, err)
	}
	return RemoteType{source.TypeName, model, guidOf(source.GUID)}, err
}

// RegisterType lets peers fetch m's type until the participant closes, and returns
// the identifiers to fetch it by. A writer's or reader's type needs no registering.
func (p *Participant) RegisterType(m cdr.Message) (typeobject.IDs, error) {
	ids, err := p.types.Register(m.CDRType())
	if err != nil {
		return ids, fmt.Errorf("dds: registering %q: %w", m.CDRType().Name, err)
	}
	return ids, nil
}

// FetchTypeByID returns a type that a discovered participant has registered or uses.
func (p *Participant) FetchTypeByID(ctx context.Context, participant GUID, id typeobject.ID) (xtypes.Named, error) {
	model, err := p.types.Fetch(ctx, participant.toWire().Prefix, id)
	if err != nil {
		return nil, fmt.Errorf("dds: fetching the type %v from %v: %w", id, participant, err)
	}
	return model, nil
}
