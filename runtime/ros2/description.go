package ros2

import (
	"errors"
	"sync"

	tdi "github.com/zdds-go/zdds/runtime/ros2/msgs/type_description_interfaces"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/rihs"
	"github.com/zdds-go/zdds/xtypes/typeobject"
)

const descriptionService = "/get_type_description"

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
