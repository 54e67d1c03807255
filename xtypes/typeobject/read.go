package typeobject

import (
	"cmp"
	"fmt"

	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/typeobject/internal/xt"
)

// A reader turns objects into the model. It keeps the first error, and gives
// some valid type in place of each that it cannot read.
//
// The contents of a struct or union are read later, from the queue. So a type
// that leads back to itself in any other way runs into a limit on depth.
type reader struct {
	// find returns an object, or nil if there is none.
	find      func(ID) *xt.TypeObject
	named     map[ID]xtypes.Named
	queue     []func()
	aliases   int // that are being read
	anonymous int // collections that are being read, within the innermost alias
	parts     int
	err       error
}

func (r *reader) finish() {
	for i := 0; i < len(r.queue) && r.err == nil; i++ {
		r.queue[i]()
	}
}

// placeholder stands for a type that could not be read.
const placeholder = xtypes.Int32

func (r *reader) fail(format string, args ...any) xtypes.Type {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
	return placeholder
}

// count notes n more parts, and reports whether reading may go on.
func (r *reader) count(n int) bool {
	if r.parts += n; r.parts > MaxParts {
		r.fail("the type has more than %d parts", MaxParts)
	}
	return r.err == nil
}

func (r *reader) hashed(id ID) xtypes.Type {
	if t := r.named[id]; t != nil {
		return t
	}
	if !id.valid() {
		return r.fail("the identifier %v is not valid", id)
	}
	object := r.find(id)
	if object == nil || r.err != nil {
		return placeholder
	}
	if Kind(object.Discriminator()) != id.Kind {
		return r.fail("the object %v is not of its identifier's kind", id)
	}
	t := r.object(object)
	if named, ok := t.(xtypes.Named); ok {
		r.named[id] = named
	}
	return t
}

func (r *reader) object(o *xt.TypeObject) xtypes.Type {
	if minimal, ok := o.Minimal(); ok {
		return r.minimal(&minimal)
	}
	complete, _ := o.Complete()
	return r.complete(&complete)
}

// identifier returns the type that id refers to.
func (r *reader) identifier(id *xt.Identifier) xtypes.Type {
	kind := id.Discriminator()
	if hashed, ok := hashedID(id); ok {
		return r.hashed(hashed)
	} else if bound, ok := id.SmallString(); ok {
		return &xtypes.String{Wide: kind == xt.PlainSmallString16, Bound: uint32(bound)}
	} else if bound, ok := id.LargeString(); ok {
		return &xtypes.String{Wide: kind == xt.PlainLargeString16, Bound: bound}
	} else if s, ok := id.SmallSequence(); ok {
		return r.sequence(use(s.Flags, s.Element), uint32(s.Bound))
	} else if s, ok := id.LargeSequence(); ok {
		return r.sequence(use(s.Flags, s.Element), s.Bound)
	} else if a, ok := id.SmallArray(); ok {
		return r.array(use(a.Flags, a.Element), convert[uint32](a.Dims))
	} else if a, ok := id.LargeArray(); ok {
		return r.array(use(a.Flags, a.Element), a.Dims)
	} else if m, ok := id.SmallMap(); ok {
		return r.mapping(use(m.KeyFlags, m.Key), use(m.Values.Flags, m.Values.Element), uint32(m.Values.Bound))
	} else if m, ok := id.LargeMap(); ok {
		return r.mapping(use(m.KeyFlags, m.Key), use(m.Values.Flags, m.Values.Element), m.Values.Bound)
	} else if xtypes.Kind(kind).IsPrimitive() {
		return xtypes.Primitive(kind)
	}
	return r.fail("a type is of the unknown kind %#x", kind)
}

func use(flags xt.Flags, id *xt.Identifier) xt.Use { return xt.Use{Flags: flags, Type: *id} }

// tryConstruct takes flags of 0, which Fast DDS sends, for the default.
func tryConstruct(flags xt.Flags) xtypes.TryConstruct {
	return xtypes.TryConstruct(max(flags&xt.TryTrim, xt.TryDiscard) - xt.TryDiscard)
}

func (r *reader) element(u xt.Use) xtypes.Element {
	e := xtypes.Element{Type: placeholder, External: u.Flags&xt.IsExternal != 0, TryConstruct: tryConstruct(u.Flags)}
	if r.anonymous++; r.anonymous > maxAnonymous {
		r.fail("collections nest more than %d deep", maxAnonymous)
	}
	if r.count(1) {
		e.Type = r.identifier(&u.Type)
	}
	r.anonymous--
	return e
}

func (r *reader) sequence(elem xt.Use, bound uint32) xtypes.Type {
	return &xtypes.Sequence{Elem: r.element(elem), Bound: bound}
}

func (r *reader) array(elem xt.Use, dims []uint32) xtypes.Type {
	r.count(len(dims))
	return &xtypes.Array{Elem: r.element(elem), Dims: dims}
}

func (r *reader) mapping(key, elem xt.Use, bound uint32) xtypes.Type {
	return &xtypes.Map{Key: r.element(key), Elem: r.element(elem), Bound: bound}
}

func (r *reader) alias(name string, target *xt.Identifier) xtypes.Type {
	if r.aliases >= MaxDepth {
		return r.fail("types nest more than %d deep", MaxDepth)
	}
	outer := r.anonymous
	r.aliases, r.anonymous = r.aliases+1, 0
	alias := &xtypes.Alias{Decl: xtypes.Decl{Name: name}, Target: r.identifier(target)}
	r.aliases, r.anonymous = r.aliases-1, outer
	for a, ok := alias, true; ok; a, ok = a.Target.(*xtypes.Alias) {
		r.count(1) // every use of it walks the whole chain
	}
	return alias
}

// declaration reads a type's flags. With no extensibility among them, as Fast DDS
// describes an enum, the type has XTypes' default.
func declaration(name string, flags xt.Flags) xtypes.Decl {
	d := xtypes.Decl{Name: name, Extensibility: xtypes.Appendable, Nested: flags&xt.IsNested != 0}
	if flags&xt.IsFinal != 0 {
		d.Extensibility = xtypes.Final
	} else if flags&xt.IsMutable != 0 {
		d.Extensibility = xtypes.Mutable
	}
	return d
}

func aggregate(flags xt.Flags) xtypes.Aggregate {
	return xtypes.Aggregate{AutoIDHash: flags&xt.IsAutoidHash != 0}
}

// A naming is what either kind of object says about a member besides its layout.
type naming struct {
	name    string
	hash    xtypes.NameHash
	builtin *xt.MemberAnnotations
}

func named(d *xt.MemberDetail) naming {
	if d.Name == "" {
		return naming{builtin: d.Builtin}
	}
	return naming{d.Name, xtypes.HashName(d.Name), d.Builtin}
}

func (r *reader) member(c *xt.Member, n naming) xtypes.Member {
	m := xtypes.Member{
		Name: n.name, NameHash: n.hash, ID: c.Id, Type: r.identifier(&c.Type),
		Key: c.Flags&xt.IsKey != 0, Optional: c.Flags&xt.IsOptional != 0, External: c.Flags&xt.IsExternal != 0,
		MustUnderstand: c.Flags&xt.IsMustUnderstand != 0, TryConstruct: tryConstruct(c.Flags),
	}
	if a := n.builtin; a != nil {
		m.Min, m.Max = limits(value(m.Type, a.Min), value(m.Type, a.Max))
		m.Unit = *cmp.Or(a.Unit, new(""))
		m.HasHashID, m.HashID = a.HashId != nil, *cmp.Or(a.HashId, new(""))
	}
	return m
}

// structure returns a struct whose n members will come from member.
func (r *reader) structure(name string, flags xt.Flags, base *xt.Identifier, n int, member func(int) xtypes.Member) xtypes.Type {
	t := &xtypes.Struct{Decl: declaration(name, flags), Aggregate: aggregate(flags)}
	r.queue = append(r.queue, func() {
		if base.Discriminator() != xt.KindNone {
			t.Base = r.identifier(base)
		}
		for i := 0; i < n && r.count(1); i++ {
			t.Members = append(t.Members, new(member(i)))
		}
	})
	return t
}

// union returns a union whose n branches will come from branch.
func (r *reader) union(name string, flags xt.Flags, selector *xt.Use, n int, branch func(int) (*xt.Member, []int32, naming)) xtypes.Type {
	t := &xtypes.Union{Decl: declaration(name, flags), Aggregate: aggregate(flags)}
	r.queue = append(r.queue, func() {
		t.Discriminator = xtypes.Discriminator{
			Type: r.identifier(&selector.Type), Key: selector.Flags&xt.IsKey != 0, TryConstruct: tryConstruct(selector.Flags),
		}
		for i := 0; i < n && r.count(1); i++ {
			common, labels, naming := branch(i)
			b := &xtypes.Branch{Member: r.member(common, naming), IsDefault: common.Flags&xt.IsDefault != 0}
			b.Key, b.Optional = false, false
			for j := 0; j < len(labels) && r.count(1); j++ {
				b.Labels = append(b.Labels, widenLabel(t.Discriminator.Type, labels[j]))
			}
			t.Branches = append(t.Branches, b)
		}
	})
	return t
}

func literal(c xt.Literal, n naming) *xtypes.Literal {
	return &xtypes.Literal{Name: n.name, NameHash: n.hash, Value: c.Value, IsDefault: c.Flags&xt.IsDefault != 0}
}

func bit(c xt.Bit, n naming) *xtypes.Flag {
	return &xtypes.Flag{Name: n.name, NameHash: n.hash, Position: c.Position}
}

func (r *reader) bitset(name string, fields []*xtypes.Bitfield) xtypes.Type {
	t := &xtypes.Bitset{Decl: xtypes.Decl{Name: name}, Fields: fields}
	if problem := bitsetProblem(t); problem != "" { // at once, since finding its size walks its fields
		return r.fail("bitset %q %s", name, problem)
	}
	return t
}

func field(c xt.Field, n naming) *xtypes.Bitfield {
	return &xtypes.Bitfield{Name: n.name, NameHash: n.hash, Position: c.Position, Bits: c.Width, Holder: xtypes.Primitive(c.Holder)}
}
