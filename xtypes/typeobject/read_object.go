package typeobject

import (
	"cmp"

	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/typeobject/internal/xt"
)

func (r *reader) object(either *xt.TypeObject) xtypes.Type {
	o, d := split(either)
	switch o.Discriminator() {
	case xt.KindAlias:
		return r.alias(d.name, &selected(o.AliasType()).Body.Common.Type)
	case xt.KindStruct:
		return r.structure(selected(o.StructType()), d)
	case xt.KindUnion:
		return r.union(selected(o.UnionType()), d)
	case xt.KindEnum:
		return readEnum(selected(o.EnumType()), d)
	case xt.KindBitmask:
		return readBitmask(selected(o.BitmaskType()), d)
	case xt.KindBitset:
		return r.bitset(selected(o.BitsetType()), d)
	case xt.KindSequence:
		t := selected(o.SequenceType())
		return r.sequence(t.Element.Common, t.Header.Bound)
	case xt.KindArray:
		t := selected(o.ArrayType())
		return r.array(t.Element.Common, t.Header.Dims)
	case xt.KindMap:
		t := selected(o.MapType())
		return r.mapping(t.Key.Common, t.Element.Common, t.Header.Bound)
	}
	return r.fail("an object is of the unknown kind %#x", o.Discriminator())
}

func (r *reader) alias(name string, target *xt.Identifier) xtypes.Type {
	if r.aliases >= maxDepth {
		return r.fail("%w", errTooDeep)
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

func (r *reader) member(c *xt.Member, hash xt.NameHash, detail *xt.MemberDetail) xtypes.Member {
	m := xtypes.Member{
		Name: detail.Name, NameHash: hash, ID: c.Id, Type: r.identifier(&c.Type),
		Key: c.Flags&xt.IsKey != 0, Optional: c.Flags&xt.IsOptional != 0, External: c.Flags&xt.IsExternal != 0,
		MustUnderstand: c.Flags&xt.IsMustUnderstand != 0, TryConstruct: tryConstruct(c.Flags),
	}
	if a := detail.Builtin; a != nil {
		m.Min, m.Max = limits(value(m.Type, a.Min), value(m.Type, a.Max))
		m.Unit = *cmp.Or(a.Unit, new(""))
		m.HasHashID, m.HashID = a.HashId != nil, *cmp.Or(a.HashId, new(""))
	}
	return m
}

func (r *reader) structure(o *xt.MinimalStruct, d details) xtypes.Type {
	t := &xtypes.Struct{Decl: declaration(d.name, o.Flags), Aggregate: aggregate(o.Flags)}
	r.queue = append(r.queue, func() {
		if o.Header.Base.Discriminator() != xt.KindNone {
			t.Base = r.identifier(&o.Header.Base)
		}
		for i := 0; i < len(o.Members) && r.count(1); i++ {
			t.Members = append(t.Members, new(r.member(&o.Members[i].Common, o.Members[i].Name, d.part(i))))
		}
	})
	return t
}

func (r *reader) union(o *xt.MinimalUnion, d details) xtypes.Type {
	t := &xtypes.Union{Decl: declaration(d.name, o.Flags), Aggregate: aggregate(o.Flags)}
	r.queue = append(r.queue, func() {
		selector := &o.Selector.Common
		t.Discriminator = xtypes.Discriminator{
			Type: r.identifier(&selector.Type), Key: selector.Flags&xt.IsKey != 0, TryConstruct: tryConstruct(selector.Flags),
		}
		for i := 0; i < len(o.Branches) && r.count(1); i++ {
			t.Branches = append(t.Branches, r.branch(&o.Branches[i], d.part(i), t.Discriminator.Type))
		}
	})
	return t
}

func (r *reader) branch(o *xt.MinimalBranch, detail *xt.MemberDetail, discriminator xtypes.Type) *xtypes.Branch {
	b := &xtypes.Branch{Member: r.member(&o.Common, o.Name, detail), IsDefault: o.Common.Flags&xt.IsDefault != 0}
	b.Key, b.Optional = false, false
	for i := 0; i < len(o.Labels) && r.count(1); i++ {
		b.Labels = append(b.Labels, widenLabel(discriminator, o.Labels[i]))
	}
	return b
}

func readEnum(o *xt.MinimalEnum, d details) xtypes.Type {
	literals := each(o.Literals, func(i int, l *xt.MinimalLiteral) *xtypes.Literal {
		return &xtypes.Literal{Name: d.part(i).Name, NameHash: l.Name, Value: l.Common.Value, IsDefault: l.Common.Flags&xt.IsDefault != 0}
	})
	return &xtypes.Enum{
		Decl: declaration(d.name, o.Flags), BitBound: o.Header.BitBound, Literals: literals, IgnoreLiteralNames: o.Flags&xt.IgnoresLiteralNames != 0,
	}
}

func readBitmask(o *xt.MinimalBitmask, d details) xtypes.Type {
	flags := each(o.Bits, func(i int, b *xt.MinimalBit) *xtypes.Flag {
		return &xtypes.Flag{Name: d.part(i).Name, NameHash: b.Name, Position: b.Common.Position}
	})
	return &xtypes.Bitmask{Decl: declaration(d.name, o.Flags), BitBound: o.Header.BitBound, Flags: flags}
}

func (r *reader) bitset(o *xt.MinimalBitset, d details) xtypes.Type {
	t := &xtypes.Bitset{Decl: xtypes.Decl{Name: d.name}, Fields: each(o.Fields, func(i int, f *xt.MinimalField) *xtypes.Bitfield {
		c := f.Common
		return &xtypes.Bitfield{Name: d.part(i).Name, NameHash: f.Name, Position: c.Position, Bits: c.Width, Holder: xtypes.Primitive(c.Holder)}
	})}
	if problem := bitsetProblem(t); problem != "" { // at once, since finding its size walks its fields
		return r.fail("bitset %q %s", d.name, problem)
	}
	return t
}
