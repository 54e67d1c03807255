package ros2

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/zdds-go/zdds/runtime/dds"
	tdi "github.com/zdds-go/zdds/runtime/ros2/msgs/type_description_interfaces"
	"github.com/zdds-go/zdds/runtime/ros2/rosidl"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/rihs"
	"github.com/zdds-go/zdds/xtypes/typeobject"
)

const descriptionService = "/get_type_description"

// ErrNoDescription reports a type that no node describes. Humble's describe none.
var ErrNoDescription = errors.New("no node describes the type")

// A modelSource gives a type's model, which is loaded only if someone asks.
type modelSource func() (*xtypes.Struct, error)

func messageModel(t *cdr.Type) modelSource {
	return func() (*xtypes.Struct, error) {
		description, err := typeobject.Load(t)
		if err != nil {
			return nil, err
		}
		model, ok := xtypes.Resolve(description.Model).(*xtypes.Struct)
		if !ok {
			return nil, errors.New("it is not a struct")
		}
		return model, nil
	}
}

// typeDescriptions are those of the types that a node has used.
type typeDescriptions struct {
	mu      sync.Mutex
	offered map[typeKey]bool
	pending []modelSource
	byHash  map[string]*tdi.TypeDescription
}

// A typeKey tells apart the versions of a message. For a service or an action it has only the name.
type typeKey struct{ name, objects string }

func (d *typeDescriptions) add(key typeKey, source modelSource) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.offered == nil {
		d.offered, d.byHash = map[typeKey]bool{}, map[string]*tdi.TypeDescription{}
	}
	if !d.offered[key] {
		d.offered[key], d.pending = true, append(d.pending, source)
	}
}

func (d *typeDescriptions) serve(n *Node) error {
	return servePrivately(n, tdi.GetTypeDescription, descriptionService, d.answer)
}

// answer goes by the hash alone, as rcl does.
func (d *typeDescriptions) answer(request *tdi.SrvGetTypeDescriptionRequest) *tdi.SrvGetTypeDescriptionResponse {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, source := range d.pending {
		if hash, description, err := describeSource(source); err == nil { // a raw type has none
			d.byHash[hash] = description
		}
	}
	d.pending = nil
	description := d.byHash[request.TypeHash]
	if description == nil {
		return &tdi.SrvGetTypeDescriptionResponse{FailureReason: "the node uses no type with that hash"}
	}
	return &tdi.SrvGetTypeDescriptionResponse{Successful: true, TypeDescription: *description}
}

func describeSource(source modelSource) (hash string, _ *tdi.TypeDescription, err error) {
	model, err := source()
	if err != nil {
		return "", nil, err
	}
	hash, err = rihs.Hash(model)
	if err != nil {
		return "", nil, err
	}
	descriptions, err := rihs.Describe(model)
	if err != nil {
		return "", nil, err
	}
	all := make([]tdi.IndividualTypeDescription, len(descriptions))
	for i, d := range descriptions {
		all[i].TypeName = d.Name
		for _, f := range d.Fields {
			typ := tdi.FieldType{TypeId: f.TypeID, Capacity: f.Capacity, StringCapacity: f.StringCapacity, NestedTypeName: f.NestedTypeName}
			all[i].Fields = append(all[i].Fields, tdi.Field{Name: f.Name, Type: typ})
		}
	}
	return hash, &tdi.TypeDescription{TypeDescription: all[0], ReferencedTypeDescriptions: all[1:]}, nil
}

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

func callOnce[Request, Response any, Q dds.Message[Request], R dds.Message[Response]](
	ctx context.Context, p *dds.Participant, typ rosidl.Service[Request, Response], name string, request *Request,
) (*Response, error) {
	client, err := NewClient[Request, Response, Q, R](p, typ, name)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	return client.Call(ctx, request)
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
