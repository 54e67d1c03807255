// Package rihs computes the ROS Interface Hashing Standard's type hash (REP 2011),
// which ROS 2 nodes announce from Iron on.
package rihs

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zdds-go/zdds/xtypes"
)

// Hash returns the hash of a ROS message type: "RIHS01_" and 64 hex digits.
// Types may be named as in IDL (pkg::msg::T) or as on the wire (pkg::msg::dds_::T_).
// It fails for a type that ROS cannot describe, such as one that holds a union.
func Hash(t xtypes.Type) (string, error) {
	root, ok := xtypes.Resolve(t).(*xtypes.Struct)
	if !ok {
		return "", fmt.Errorf("rihs: %q is not a struct", t)
	}
	descriptions := map[string]string{}
	for queue := []*xtypes.Struct{root}; len(queue) > 0; queue = queue[1:] {
		if name := rosName(queue[0]); descriptions[name] == "" {
			text, nested, err := describe(queue[0])
			if err != nil {
				return "", err
			}
			descriptions[name], queue = text, append(queue, nested...)
		}
	}
	var referenced []string
	for _, name := range slices.Sorted(maps.Keys(descriptions)) {
		if name != rosName(root) {
			referenced = append(referenced, descriptions[name])
		}
	}
	// The hash is of this exact text, which no JSON encoder of Go's spaces the same way.
	text := fmt.Sprintf(`{"type_description": %s, "referenced_type_descriptions": [%s]}`,
		descriptions[rosName(root)], strings.Join(referenced, ", "))
	return fmt.Sprintf("RIHS01_%x", sha256.Sum256([]byte(text))), nil
}

func rosName(t *xtypes.Struct) string {
	name := t.Name
	if scope, local, onWire := strings.Cut(name, "::dds_::"); onWire {
		name = xtypes.JoinName(scope, strings.TrimSuffix(local, "_"))
	}
	return strings.Join(xtypes.SplitName(name), "/")
}

// The numbers of type_description_interfaces/msg/FieldType.
var typeIDs = map[xtypes.Kind]int{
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
func describe(t *xtypes.Struct) (text string, nested []*xtypes.Struct, err error) {
	var fields []string
	for _, m := range t.AllMembers() {
		elem, id, capacity := collection(xtypes.Resolve(m.Type))
		if typeIDs[elem.Kind()] == 0 {
			return "", nil, fmt.Errorf("rihs: member %q of %q has type %q, which ROS lacks", m.Name, t.Name, m.Type)
		}
		id += typeIDs[elem.Kind()]
		stringCapacity, nestedName := uint32(0), ""
		switch elem := elem.(type) {
		case *xtypes.String:
			if stringCapacity = elem.Bound; stringCapacity != 0 {
				id += boundedString
			}
		case *xtypes.Struct:
			nestedName, nested = rosName(elem), append(nested, elem)
		}
		fields = append(fields, fmt.Sprintf(
			`{"name": %q, "type": {"type_id": %d, "capacity": %d, "string_capacity": %d, "nested_type_name": %q}}`,
			m.Name, id, capacity, stringCapacity, nestedName))
	}
	return fmt.Sprintf(`{"type_name": %q, "fields": [%s]}`, rosName(t), strings.Join(fields, ", ")), nested, nil
}

// collection splits t into its element, or itself, and what a collection adds to that.
func collection(t xtypes.Type) (elem xtypes.Type, id int, capacity uint32) {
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
