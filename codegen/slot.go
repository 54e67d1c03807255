package codegen

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/layout"
)

// A slot is one use of a type: a member, a branch, an element or a discriminator.
type slot struct {
	name               string // for error messages
	typ                xtypes.Type
	optional, external bool
	try                xtypes.TryConstruct
	initial            xtypes.Value // @default
	limits             layout.Range
	keyPaths           [][]string
	// boxed is set for a branch that is external only inside its union; see branchSlots.
	boxed bool
}

func memberSlot(m *xtypes.Member) slot {
	return slot{
		name: m.Name, typ: m.Type, optional: m.Optional, external: m.External || isHuge(m.Type),
		try: m.TryConstruct, initial: m.EffectiveConstraints().Default, limits: layout.RangeOf(m), keyPaths: m.KeyPaths,
	}
}

// isHuge reports whether t is an array of primitives too large to pass by value,
// which is therefore held as if it were external.
func isHuge(t xtypes.Type) bool {
	array, ok := xtypes.Resolve(t).(*xtypes.Array)
	if !ok {
		return false
	}
	dims, elem := array.Flatten()
	p, _ := xtypes.Resolve(elem.Type).(xtypes.Primitive)
	return (&xtypes.Array{Dims: dims}).Len()*uint64(p.Size()) > maxTypeSize
}

func branchSlot(b *xtypes.Branch) slot {
	s := memberSlot(&b.Member)
	s.optional = false // the discriminator already says whether it is there
	return s
}

func elementSlot(name string, e xtypes.Element) slot {
	return memberSlot(&xtypes.Member{Name: name, Type: e.Type, External: e.External, TryConstruct: e.TryConstruct})
}

func discriminatorSlot(u *xtypes.Union) slot {
	d := u.Discriminator
	return memberSlot(&xtypes.Member{
		Name: "the discriminator", Type: d.Type, TryConstruct: d.TryConstruct,
		Constraints: xtypes.Constraints{Default: d.Default},
	})
}

func (s slot) pointer() bool { return s.optional || s.external }

// target returns the slot that a pointer slot points to.
func (s slot) target() slot {
	s.optional, s.external, s.boxed = false, false, false
	return s
}

// unboxed returns the slot as a union's users see it.
func (s slot) unboxed() slot {
	if s.boxed {
		return s.target()
	}
	return s
}

// element returns the slot of one element of a sequence, a map or an array's first dimension.
func (s slot) element() slot {
	switch t := xtypes.Resolve(s.typ).(type) {
	case *xtypes.Sequence:
		return elementSlot(s.name+"[]", t.Elem)
	case *xtypes.Map:
		return elementSlot(s.name+"[]", t.Elem)
	case *xtypes.Array:
		if len(t.Dims) == 1 {
			return elementSlot(s.name+"[]", t.Elem)
		}
		return slot{name: s.name + "[]", typ: &xtypes.Array{Elem: t.Elem, Dims: t.Dims[1:]}}
	}
	panic("codegen: " + s.typ.String() + " has no elements")
}

// key returns the slot of a map's key.
func (s slot) key() slot {
	return elementSlot("a key of "+s.name, xtypes.Resolve(s.typ).(*xtypes.Map).Key).target()
}

// bound returns the bound of a string, sequence or map, or 0.
func (s slot) bound() uint32 {
	switch t := xtypes.Resolve(s.typ).(type) {
	case *xtypes.String:
		return t.Bound
	case *xtypes.Sequence:
		return t.Bound
	case *xtypes.Map:
		return t.Bound
	}
	return 0
}

// is reports whether the slot holds, directly, a value of the given kind.
func (s slot) is(kind xtypes.Kind) bool { return !s.pointer() && xtypes.Resolve(s.typ).Kind() == kind }

// isNumber reports whether collections of the slot are copied in bulk.
func (s slot) isNumber() bool {
	p, ok := xtypes.Resolve(s.typ).(xtypes.Primitive)
	return ok && !s.pointer() && !s.limits.Limited() && p != xtypes.Bool && p != xtypes.Char16 && p != xtypes.Float128
}

// A place is an addressable Go value, given by an expression for it or for a pointer to it.
type place struct {
	code    jen.Code
	pointer bool
	// undeclared is set for a variable that the one assignment to it declares.
	undeclared bool
}

func variable(name string) place { return place{code: jen.Id(name)} }

// pointedTo returns the place that an expression points to.
func pointedTo(code jen.Code) place { return place{code: code, pointer: true} }

func pointerVariable(name string) place { return pointedTo(jen.Id(name)) }

// pointee returns the place that p's value points to.
func (p place) pointee() place { return pointedTo(p.value()) }

func (p place) value() *jen.Statement {
	if p.pointer {
		return jen.Op("*").Add(p.code)
	}
	return jen.Add(p.code)
}

func (p place) address() *jen.Statement {
	if p.pointer {
		return jen.Add(p.code)
	}
	return jen.Op("&").Add(p.code)
}

// operand returns the value in a form that can be indexed.
func (p place) operand() *jen.Statement {
	if p.pointer {
		return jen.Parens(p.value())
	}
	return p.value()
}

func (p place) whole() *jen.Statement { return p.operand().Index(jen.Op(":")) }

func (p place) index(i jen.Code) place { return place{code: p.operand().Index(i)} }

func (p place) field(path ...string) place {
	code := jen.Add(p.code)
	for _, name := range path {
		code.Dot(name)
	}
	return place{code: code}
}

func (p place) call(method string, args ...jen.Code) *jen.Statement {
	return jen.Add(p.code).Dot(method).Call(args...)
}

func (p place) set(value jen.Code) *jen.Statement {
	if p.undeclared {
		return p.value().Op(":=").Add(value)
	}
	return p.value().Op("=").Add(value)
}

// A member is a serialized member of a struct, and where it lies.
type member struct {
	slot
	at    place
	model *xtypes.Member
}

// members returns the serialized members of the struct at v, in declaration order.
func (p *plan) members(t *xtypes.Struct, v place) []member {
	var members []member
	for _, f := range p.fields(t) {
		if f.serialized {
			members = append(members, member{memberSlot(f.Member), v.field(f.path...), f.Member})
		}
	}
	return members
}

// keyMembers returns those of them that count in a key; see [xtypes.Struct.NestedKeys].
func (p *plan) keyMembers(t *xtypes.Struct, v place, paths [][]string) []member {
	keys := map[uint32]*xtypes.Member{}
	for _, key := range t.NestedKeys(paths) {
		keys[key.ID] = key
	}
	members := slices.DeleteFunc(p.members(t, v), func(m member) bool { return keys[m.model.ID] == nil })
	for i, m := range members {
		members[i].keyPaths = keys[m.model.ID].KeyPaths
	}
	return members
}
