package typeobject

import (
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/typeobject/internal/xt"
)

func each[From, To any](from []From, convert func(*From) To) []To {
	to := make([]To, len(from))
	for i := range from {
		to[i] = convert(&from[i])
	}
	return to
}

// selected returns a union's branch, for a caller that has looked at the discriminator.
func selected[T any](branch T, _ bool) *T { return &branch }

func (r *reader) minimal(o *xt.Minimal) xtypes.Type {
	switch o.Discriminator() {
	case xt.KindAlias:
		return r.alias("", &selected(o.AliasType()).Body.Common.Type)
	case xt.KindStruct:
		t := selected(o.StructType())
		return r.structure("", t.Flags, &t.Header.Base, len(t.Members), func(i int) xtypes.Member {
			return r.member(&t.Members[i].Common, naming{hash: t.Members[i].Name})
		})
	case xt.KindUnion:
		t := selected(o.UnionType())
		return r.union("", t.Flags, &t.Selector.Common, len(t.Branches), func(i int) (*xt.Member, []int32, naming) {
			return &t.Branches[i].Common, t.Branches[i].Labels, naming{hash: t.Branches[i].Name}
		})
	case xt.KindEnum:
		t := selected(o.EnumType())
		literals := each(t.Literals, func(l *xt.MinimalLiteral) *xtypes.Literal { return literal(l.Common, naming{hash: l.Name}) })
		return &xtypes.Enum{Decl: declaration("", t.Flags), BitBound: t.Header.BitBound, Literals: literals}
	case xt.KindBitmask:
		t := selected(o.BitmaskType())
		flags := each(t.Bits, func(b *xt.MinimalBit) *xtypes.Flag { return bit(b.Common, naming{hash: b.Name}) })
		return &xtypes.Bitmask{Decl: declaration("", t.Flags), BitBound: t.Header.BitBound, Flags: flags}
	case xt.KindBitset:
		t := selected(o.BitsetType())
		return r.bitset("", each(t.Fields, func(f *xt.MinimalField) *xtypes.Bitfield { return field(f.Common, naming{hash: f.Name}) }))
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

func (r *reader) complete(o *xt.Complete) xtypes.Type {
	switch o.Discriminator() {
	case xt.KindAlias:
		t := selected(o.AliasType())
		return r.alias(t.Header.Detail.Name, &t.Body.Common.Type)
	case xt.KindStruct:
		t := selected(o.StructType())
		return r.structure(t.Header.Detail.Name, t.Flags, &t.Header.Base, len(t.Members), func(i int) xtypes.Member {
			return r.member(&t.Members[i].Common, named(&t.Members[i].Detail))
		})
	case xt.KindUnion:
		t := selected(o.UnionType())
		return r.union(t.Header.Detail.Name, t.Flags, &t.Selector.Common, len(t.Branches), func(i int) (*xt.Member, []int32, naming) {
			return &t.Branches[i].Common, t.Branches[i].Labels, named(&t.Branches[i].Detail)
		})
	case xt.KindEnum:
		t := selected(o.EnumType())
		literals := each(t.Literals, func(l *xt.CompleteLiteral) *xtypes.Literal { return literal(l.Common, named(&l.Detail)) })
		return &xtypes.Enum{Decl: declaration(t.Header.Detail.Name, t.Flags), BitBound: t.Header.BitBound, Literals: literals}
	case xt.KindBitmask:
		t := selected(o.BitmaskType())
		flags := each(t.Bits, func(b *xt.CompleteBit) *xtypes.Flag { return bit(b.Common, named(&b.Detail)) })
		return &xtypes.Bitmask{Decl: declaration(t.Header.Detail.Name, t.Flags), BitBound: t.Header.BitBound, Flags: flags}
	case xt.KindBitset:
		t := selected(o.BitsetType())
		fields := each(t.Fields, func(f *xt.CompleteField) *xtypes.Bitfield { return field(f.Common, named(&f.Detail)) })
		return r.bitset(t.Header.Detail.Name, fields)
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

// Uses returns the identifiers that o refers to, perhaps more than once.
func (o Object) Uses() ([]ID, error) {
	var object xt.TypeObject
	if err := decode(o, false, &object); err != nil {
		return nil, err
	}
	var uses []ID
	r := reader{find: func(id ID) *xt.TypeObject {
		uses = append(uses, id)
		return nil
	}}
	r.object(&object)
	r.finish()
	return uses, r.err
}

// model returns the declared type with the given identifier.
func (s Set) model(id ID) (xtypes.Named, error) {
	decoded := map[ID]*xt.TypeObject{}
	r := reader{named: map[ID]xtypes.Named{}}
	r.find = func(id ID) *xt.TypeObject {
		if decoded[id] == nil {
			decoded[id] = new(xt.TypeObject)
			if s[id] == nil {
				r.fail("the object %v is missing", id)
			} else if err := decode(s[id], false, decoded[id]); err != nil {
				r.fail("the object %v: %w", id, err)
			}
		}
		return decoded[id]
	}
	t, declared := r.hashed(id).(xtypes.Named)
	if r.finish(); !declared {
		r.fail("the object %v is of an anonymous type", id)
	}
	if r.err == nil {
		r.validate(t)
	}
	if r.err != nil {
		return nil, r.err
	}
	return t, nil
}
