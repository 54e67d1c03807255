package filter

import (
	"math"

	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/layout"
)

// shape is what it takes to find one's way through the encoding of a type.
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

// compiler makes each type's shape once, which also ends a recursive type.
type compiler map[xtypes.Type]*shape

func (c *compiler) shape(model xtypes.Type) *shape {
	model = xtypes.Resolve(model)
	if known := (*c)[model]; known != nil {
		return known
	}
	if *c == nil {
		*c = compiler{}
	}
	t := &shape{model: model}
	(*c)[model] = t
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
			c.addMember(t, m)
		}
	case *xtypes.Union:
		t.extensibility, t.union = model.Extensibility, model
		c.addMember(t, &xtypes.Member{Name: "_d", Type: model.Discriminator.Type})
		for _, b := range model.Branches {
			c.addMember(t, &b.Member)
		}
	case *xtypes.Sequence:
		t.element, t.framing = c.shape(model.Elem.Type), layout.Framing(model)
	case *xtypes.Map:
		t.key, t.element, t.framing = c.shape(model.Key.Type), c.shape(model.Elem.Type), layout.Framing(model)
	case *xtypes.Array:
		dims, element := model.Flatten()
		t.element, t.framing, t.dims = c.shape(element.Type), layout.Framing(model), dims
		t.count = int(min((&xtypes.Array{Dims: dims}).Len(), math.MaxInt32))
	}
	return t
}

func (c *compiler) addMember(to *shape, m *xtypes.Member) {
	to.members = append(to.members, member{m, c.shape(m.Type), layout.Align(m)})
}
