package samples

import (
	"strings"

	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// members indexes the members of structs and unions by their names in JSON.
type members map[xtypes.Type]map[string]xtypes.Type

// typeOf returns the type of what an object of type t holds under a name, or nil.
func (m members) typeOf(t xtypes.Type, name string) xtypes.Type {
	if entries, ok := t.(*xtypes.Map); ok {
		return xtypes.Resolve(entries.Elem.Type)
	}
	if m[t] == nil {
		m[t] = memberTypes(t)
	}
	return m[t][name]
}

func memberTypes(t xtypes.Type) map[string]xtypes.Type {
	types := map[string]xtypes.Type{}
	switch t := t.(type) {
	case *xtypes.Struct:
		for _, m := range t.AllMembers() {
			types[m.Name] = xtypes.Resolve(m.Type)
		}
	case *xtypes.Union:
		types[cdr.DiscriminatorName] = xtypes.Resolve(t.Discriminator.Type)
		for _, b := range t.Branches {
			types[b.Name] = xtypes.Resolve(b.Type)
		}
	case *xtypes.Bitset:
		for _, f := range t.AllFields() {
			types[f.Name] = f.Holder
		}
	}
	return types
}

// isTime reports whether t has the members of ROS's builtin_interfaces/Time. So has its Duration.
func (m members) isTime(t xtypes.Type) bool {
	s, ok := t.(*xtypes.Struct)
	return ok && m.typeOf(t, "sec") != nil && m.typeOf(t, "nanosec") != nil && len(m[t]) == 2 && !strings.Contains(s.Name, "Duration")
}

// isHeader reports whether t has the members of ROS's std_msgs/Header.
func (m members) isHeader(t xtypes.Type) bool {
	return m.isTime(m.typeOf(t, "stamp")) && m.typeOf(t, "frame_id") != nil
}

// elementOf returns the type of the elements in a list of type t, or nil.
func elementOf(t xtypes.Type) xtypes.Type {
	switch t := t.(type) {
	case *xtypes.Sequence:
		return xtypes.Resolve(t.Elem.Type)
	case *xtypes.Array:
		if len(t.Dims) > 1 {
			return &xtypes.Array{Elem: t.Elem, Dims: t.Dims[1:]}
		}
		return xtypes.Resolve(t.Elem.Type)
	}
	return nil
}
