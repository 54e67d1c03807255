package rihs

import (
	"errors"
	"fmt"
	"math"
	"regexp"

	"github.com/zdds-go/zdds/xtypes"
)

// maxNesting is far beyond any real message's.
const maxNesting = 100

var (
	typeName  = regexp.MustCompile(`^\w+(/\w+)+$`)
	fieldName = regexp.MustCompile(`^\w+$`)
)

// Model is the reverse of [Describe]: it returns the first struct. The descriptions may be a peer's.
func Model(descriptions []Description) (*xtypes.Struct, error) {
	if len(descriptions) == 0 {
		return nil, errors.New("rihs: there is no description")
	}
	b := builder{described: map[string]Description{}, built: map[string]*xtypes.Struct{}, nesting: map[string]int{}}
	for _, d := range descriptions {
		b.described[d.Name] = d
	}
	model, err := b.build(descriptions[0].Name, 0)
	if err != nil {
		return nil, fmt.Errorf("rihs: %w", err)
	}
	return model, nil
}

type builder struct {
	described map[string]Description
	built     map[string]*xtypes.Struct
	nesting   map[string]int // how many levels of structs lie below each one that is built
}

func (b *builder) build(name string, depth int) (*xtypes.Struct, error) {
	d, ok := b.described[name]
	switch {
	case !ok || !typeName.MatchString(name):
		return nil, fmt.Errorf("%q is not described, or is not the name of a type", name)
	case depth+b.nesting[name] > maxNesting:
		return nil, fmt.Errorf("%s holds itself, or is nested more than %d deep", name, maxNesting)
	case b.built[name] != nil:
		return b.built[name], nil
	}
	members, named := make([]*xtypes.Member, len(d.Fields)), map[string]bool{}
	for i, f := range d.Fields {
		if named[f.Name] || !fieldName.MatchString(f.Name) {
			return nil, fmt.Errorf("%s cannot have a field %q", name, f.Name)
		}
		t, err := b.fieldType(f, depth)
		if err != nil {
			return nil, err
		}
		members[i], named[f.Name] = member(f.Name, t), true
		members[i].Default = parseDefault(f.Default, t)
		if f.TypeID%array == typeIDs[xtypes.KindStruct] {
			b.nesting[name] = max(b.nesting[name], 1+b.nesting[f.NestedTypeName])
		}
	}
	b.built[name] = newStruct(name, members...)
	return b.built[name], nil
}

func (b *builder) fieldType(f Field, depth int) (xtypes.Type, error) {
	collection := f.TypeID / array * array
	hasCapacity := collection == array || collection == boundedSequence
	if collection > unboundedSequence || hasCapacity && f.Capacity == 0 || max(f.Capacity, f.StringCapacity) > math.MaxUint32 {
		return nil, fmt.Errorf("field %s has type %d with a capacity of %d", f.Name, f.TypeID, max(f.Capacity, f.StringCapacity))
	}
	elem, err := b.element(f, f.TypeID-collection, depth)
	switch {
	case err != nil || collection == 0:
		return elem, err
	case collection == array:
		return &xtypes.Array{Elem: xtypes.Element{Type: elem}, Dims: []uint32{uint32(f.Capacity)}}, nil
	case collection == boundedSequence:
		return &xtypes.Sequence{Elem: xtypes.Element{Type: elem}, Bound: uint32(f.Capacity)}, nil
	}
	return &xtypes.Sequence{Elem: xtypes.Element{Type: elem}}, nil
}

func (b *builder) element(f Field, id uint8, depth int) (xtypes.Type, error) {
	switch narrow, wide := typeIDs[xtypes.KindString8], typeIDs[xtypes.KindString16]; id {
	case typeIDs[xtypes.KindStruct]:
		return b.build(f.NestedTypeName, depth+1)
	case narrow, wide:
		return &xtypes.String{Wide: id == wide}, nil
	case narrow + boundedString, wide + boundedString:
		return &xtypes.String{Wide: id == wide+boundedString, Bound: uint32(f.StringCapacity)}, nil
	}
	for kind, kindID := range typeIDs {
		if kindID == id {
			return xtypes.Primitive(kind), nil
		}
	}
	return nil, fmt.Errorf("field %s has the unknown type %d", f.Name, f.TypeID)
}
