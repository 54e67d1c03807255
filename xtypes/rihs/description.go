package rihs

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zdds-go/zdds/xtypes"
)

// A Description is one struct, as in type_description_interfaces/msg/IndividualTypeDescription.
type Description struct {
	Name   string // such as std_msgs/msg/Header
	Fields []Field
}

// A Field is a member and its type, as in type_description_interfaces/msg/FieldType.
type Field struct {
	Name                     string
	TypeID                   uint8
	Capacity, StringCapacity uint64
	NestedTypeName           string
	// Default is no part of the hash. Only [Model] reads it.
	Default string
}

// Describe returns the description of t, and then by name those of all the structs that it holds.
func Describe(t xtypes.Type) ([]Description, error) {
	root, ok := xtypes.Resolve(t).(*xtypes.Struct)
	if !ok {
		return nil, fmt.Errorf("rihs: %q is not a struct", t)
	}
	byName := map[string]Description{}
	for queue := []*xtypes.Struct{root}; len(queue) > 0; queue = queue[1:] {
		if _, done := byName[rosName(queue[0])]; done {
			continue
		}
		d, nested, err := describe(queue[0])
		if err != nil {
			return nil, err
		}
		byName[d.Name], queue = d, append(queue, nested...)
	}
	descriptions := []Description{byName[rosName(root)]}
	delete(byName, rosName(root))
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		descriptions = append(descriptions, byName[name])
	}
	return descriptions, nil
}

func rosName(t *xtypes.Struct) string {
	name := t.Name
	if scope, local, onWire := strings.Cut(name, "::dds_::"); onWire {
		name = xtypes.JoinName(scope, strings.TrimSuffix(local, "_"))
	}
	return strings.Join(xtypes.SplitName(name), "/")
}

// The numbers of type_description_interfaces/msg/FieldType.
var typeIDs = map[xtypes.Kind]uint8{
	xtypes.KindStruct: 1,
	xtypes.KindInt8:   2, xtypes.KindUint8: 3, xtypes.KindInt16: 4, xtypes.KindUint16: 5,
	xtypes.KindInt32: 6, xtypes.KindUint32: 7, xtypes.KindInt64: 8, xtypes.KindUint64: 9,
	xtypes.KindFloat32: 10, xtypes.KindFloat64: 11, xtypes.KindFloat128: 12,
	xtypes.KindChar8: 13, xtypes.KindChar16: 14, xtypes.KindBool: 15, xtypes.KindByte: 16,
	xtypes.KindString8: 17, xtypes.KindString16: 18,
}

// What is added to those numbers.
const (
	boundedString     = 4
	array             = 48
	boundedSequence   = 96
	unboundedSequence = 144
)

// describe returns the description of t alone, and the structs that it names.
func describe(t *xtypes.Struct) (d Description, nested []*xtypes.Struct, err error) {
	d.Name = rosName(t)
	for _, m := range t.AllMembers() {
		elem, id, capacity := collection(xtypes.Resolve(m.Type))
		if typeIDs[elem.Kind()] == 0 {
			return d, nil, fmt.Errorf("rihs: member %q of %q has type %q, which ROS lacks", m.Name, t.Name, m.Type)
		}
		f := Field{Name: m.Name, TypeID: id + typeIDs[elem.Kind()], Capacity: uint64(capacity)}
		switch elem := elem.(type) {
		case *xtypes.String:
			if elem.Bound != 0 {
				f.TypeID, f.StringCapacity = f.TypeID+boundedString, uint64(elem.Bound)
			}
		case *xtypes.Struct:
			f.NestedTypeName, nested = rosName(elem), append(nested, elem)
		}
		d.Fields = append(d.Fields, f)
	}
	return d, nested, nil
}

// collection splits t into its element, or itself, and what a collection adds to that.
func collection(t xtypes.Type) (elem xtypes.Type, id uint8, capacity uint32) {
	switch t := t.(type) {
	case *xtypes.Array:
		if len(t.Dims) == 1 {
			return xtypes.Resolve(t.Elem.Type), array, t.Dims[0]
		}
	case *xtypes.Sequence:
		if t.Bound == 0 {
			return xtypes.Resolve(t.Elem.Type), unboundedSequence, 0
		}
		return xtypes.Resolve(t.Elem.Type), boundedSequence, t.Bound
	}
	return t, 0, 0
}
