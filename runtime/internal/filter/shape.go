package filter

import (
	"math"

	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/layout"
)

// shape is what a filter needs to know of a type to find a member in its encoding.
type shape struct {
	model xtypes.Type

	holder         xtypes.Primitive // of a primitive of up to 64 bits, an enum, a bitmask or a bitset
	size           int              // unless zero, it has so many bytes in every dialect, and that alignment
	signed, isEnum bool
	isString       bool

	// A struct or a union, whose first member is its discriminator.
	members       []member
	extensibility xtypes.Extensibility
	union         *xtypes.Union

	// A collection.
	key, element *shape
	framing      cdr.Framing
	dims         []uint32
	count        int // of an array's elements
}

type member struct {
	*xtypes.Member
	shape *shape
	align int
}

// shapes holds the shape of each type. Making each only once also ends the recursion in a recursive type.
type shapes map[xtypes.Type]*shape

func (all shapes) of(model xtypes.Type) *shape {
	model = xtypes.Resolve(model)
	if known := all[model]; known != nil {
		return known
	}
	t := &shape{model: model}
	all[model] = t
	if holder, ok := xtypes.Holder(model); ok && holder != xtypes.Float128 {
		t.holder, t.signed = holder, holder.IsSigned()
	}
	if holder, ok := layout.Scalar(model); ok {
		t.size = holder.Size()
	}
	switch model := model.(type) {
	case *xtypes.Enum:
		t.isEnum, t.signed = true, layout.SignedEnum(model)
	case *xtypes.String:
		t.isString = true
	case *xtypes.Struct:
		t.extensibility = model.Extensibility
		for _, m := range model.AllMembers() {
			all.addMember(t, m)
		}
	case *xtypes.Union:
		t.extensibility, t.union = model.Extensibility, model
		all.addMember(t, &xtypes.Member{Name: cdr.DiscriminatorName, Type: model.Discriminator.Type})
		for _, b := range model.Branches {
			all.addMember(t, &b.Member)
		}
	case *xtypes.Sequence:
		t.element, t.framing = all.of(model.Elem.Type), layout.Framing(model)
	case *xtypes.Map:
		t.key, t.element, t.framing = all.of(model.Key.Type), all.of(model.Elem.Type), layout.Framing(model)
	case *xtypes.Array:
		dims, element := model.Flatten()
		t.element, t.framing, t.dims = all.of(element.Type), layout.Framing(model), dims
		t.count = int(min((&xtypes.Array{Dims: dims}).Len(), math.MaxInt32))
	}
	return t
}

func (all shapes) addMember(to *shape, m *xtypes.Member) {
	to.members = append(to.members, member{m, all.of(m.Type), layout.Align(m)})
}
