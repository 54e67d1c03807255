package ros2

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zdds-go/zdds/runtime/dds"
	tdi "github.com/zdds-go/zdds/runtime/ros2/msgs/type_description_interfaces"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/rihs"
)

// ErrNoDescription reports a type that no node describes. Humble's describe none.
var ErrNoDescription = errors.New("no node describes the type")

func modelOf(description *tdi.TypeDescription) (*xtypes.Struct, error) {
	var all []rihs.Description
	for _, individual := range slices.Concat([]tdi.IndividualTypeDescription{description.TypeDescription}, description.ReferencedTypeDescriptions) {
		d := rihs.Description{Name: individual.TypeName}
		for _, f := range individual.Fields {
			d.Fields = append(d.Fields, rihs.Field{
				Name: f.Name, TypeID: f.Type.TypeId, Capacity: f.Type.Capacity, StringCapacity: f.Type.StringCapacity,
				NestedTypeName: f.Type.NestedTypeName, Default: f.DefaultValue,
			})
		}
		all = append(all, d)
	}
	return rihs.Model(all)
}

// FetchType asks the node of a writer or reader for its type, with ~/get_type_description.
//
// It fails with [ErrNoDescription] if the endpoint announces no type hash, as in Humble, or if its node refuses.
// ROS's own nodes describe the types of their topics, but not the requests and responses of their services.
func (g *Graph) FetchType(ctx context.Context, endpoint dds.GUID) (*xtypes.Struct, error) {
	model, err := g.fetchType(ctx, endpoint)
	if err != nil {
		return nil, fmt.Errorf("ros2: fetching the type of %v: %w", endpoint, err)
	}
	return model, nil
}

func (g *Graph) fetchType(ctx context.Context, endpoint dds.GUID) (*xtypes.Struct, error) {
	all := endpointsOf(g.participant)
	i := slices.IndexFunc(all, func(e ddsEndpoint) bool { return e.GUID == endpoint })
	if i < 0 || all[i].typeHash == "" {
		return nil, fmt.Errorf("%w: the endpoint announces no type hash", ErrNoDescription)
	}
	var node string
	_, err := g.Wait(ctx, func(s Snapshot) bool {
		node = s.owners[endpoint]
		return node != ""
	})
	if err != nil {
		return nil, fmt.Errorf("%w: no node has claimed the endpoint: %w", ErrNoDescription, err)
	}
	name, _ := ROSType(all[i].TypeName)
	reply, err := callOnce(ctx, g.participant, tdi.GetTypeDescription, node+descriptionService, &tdi.SrvGetTypeDescriptionRequest{TypeName: name, TypeHash: all[i].typeHash})
	if err != nil {
		return nil, err
	}
	if !reply.Successful {
		return nil, fmt.Errorf("%w: %s answered %q", ErrNoDescription, node, reply.FailureReason)
	}
	model, err := modelOf(&reply.TypeDescription)
	if err != nil {
		return nil, err
	}
	if hash, _ := rihs.Hash(model); hash != all[i].typeHash {
		return nil, fmt.Errorf("%s described a type with another hash, %s", node, hash)
	}
	return model, nil
}

// TypeFinder returns what finds the messages of a service or an action by asking the node of one of its
// servers or clients, for [DynamicService] and [DynamicAction].
func (g *Graph) TypeFinder(ctx context.Context, of Endpoint) TypeFinder {
	found := map[string]*xtypes.Struct{}
	return func(name string) (xtypes.Type, error) {
		carrier, _ := DDSType(carrierOf(name))
		var guid dds.GUID
		_, err := g.Wait(ctx, func(Snapshot) bool {
			for _, e := range endpointsOf(g.participant) {
				if e.GUID.Prefix == of.GUID.Prefix && e.TypeName == carrier {
					guid = e.GUID
				}
			}
			return guid != dds.GUID{}
		})
		if err == nil && found[carrier] == nil {
			found[carrier], err = g.FetchType(ctx, guid)
		}
		if err != nil {
			return nil, err
		}
		model := found[carrier]
		if carrierOf(name) == name {
			return model, nil
		}
		if len(model.Members) != 2 {
			return nil, fmt.Errorf("%s does not hold it", carrierOf(name))
		}
		return model.Members[1].Type, nil
	}
}

// carrierOf returns the message that a type travels in, after a goal's id or status, or else the type itself.
func carrierOf(name string) string {
	carriers := map[string]string{"_Goal": "_SendGoal_Request", "_Result": "_GetResult_Response", "_Feedback": "_FeedbackMessage"}
	for part, carrier := range carriers {
		if action, ok := strings.CutSuffix(name, part); ok {
			return action + carrier
		}
	}
	return name
}
