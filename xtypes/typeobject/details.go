package typeobject

import (
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/typeobject/internal/xt"
)

// details are what a complete object says beyond the minimal one of the same type.
// The zero value suits an object that was minimal to begin with.
type details struct {
	name  string
	parts []*xt.MemberDetail // of its members, branches, literals, flags or fields
}

var noDetail xt.MemberDetail

func (d *details) part(i int) *xt.MemberDetail {
	if d.parts == nil {
		return &noDetail
	}
	return d.parts[i]
}

// add keeps the detail of the next part, and returns what a minimal object has instead.
func (d *details) add(part *xt.MemberDetail) xt.NameHash {
	d.parts = append(d.parts, part)
	if part.Name == "" {
		return xt.NameHash{}
	}
	return xtypes.HashName(part.Name)
}

// split returns either kind of object in the minimal form, so that one reader serves both.
// Its references keep their kind.
func split(o *xt.TypeObject) (minimal xt.Minimal, d details) {
	if complete, ok := o.Complete(); ok {
		minimal = d.strip(&complete)
	} else {
		minimal, _ = o.Minimal()
	}
	return minimal, d
}

// strip moves the details of o into d, and returns the rest.
func (d *details) strip(o *xt.Complete) (minimal xt.Minimal) {
	switch o.Discriminator() {
	case xt.KindAlias:
		t := selected(o.AliasType())
		d.name = t.Header.Detail.Name
		minimal.SetAliasType(xt.MinimalAlias{Body: xt.MinimalUse{Common: t.Body.Common}})
	case xt.KindStruct:
		t := selected(o.StructType())
		d.name = t.Header.Detail.Name
		members := each(t.Members, func(_ int, m *xt.CompleteMember) xt.MinimalMember {
			return xt.MinimalMember{Common: m.Common, Name: d.add(&m.Detail)}
		})
		minimal.SetStructType(xt.MinimalStruct{Flags: t.Flags, Header: xt.MinimalStructHeader{Base: t.Header.Base}, Members: members})
	case xt.KindUnion:
		t := selected(o.UnionType())
		d.name = t.Header.Detail.Name
		branches := each(t.Branches, func(_ int, b *xt.CompleteBranch) xt.MinimalBranch {
			return xt.MinimalBranch{Common: b.Common, Labels: b.Labels, Name: d.add(&b.Detail)}
		})
		minimal.SetUnionType(xt.MinimalUnion{Flags: t.Flags, Selector: xt.MinimalUse{Common: t.Selector.Common}, Branches: branches})
	case xt.KindEnum:
		t := selected(o.EnumType())
		d.name = t.Header.Detail.Name
		literals := each(t.Literals, func(_ int, l *xt.CompleteLiteral) xt.MinimalLiteral {
			return xt.MinimalLiteral{Common: l.Common, Name: d.add(&l.Detail)}
		})
		minimal.SetEnumType(xt.MinimalEnum{Flags: t.Flags, Header: xt.MinimalBits{BitBound: t.Header.BitBound}, Literals: literals})
	case xt.KindBitmask:
		t := selected(o.BitmaskType())
		d.name = t.Header.Detail.Name
		bits := each(t.Bits, func(_ int, b *xt.CompleteBit) xt.MinimalBit {
			return xt.MinimalBit{Common: b.Common, Name: d.add(&b.Detail)}
		})
		minimal.SetBitmaskType(xt.MinimalBitmask{Flags: t.Flags, Header: xt.MinimalBits{BitBound: t.Header.BitBound}, Bits: bits})
	case xt.KindBitset:
		t := selected(o.BitsetType())
		d.name = t.Header.Detail.Name
		minimal.SetBitsetType(xt.MinimalBitset{Fields: each(t.Fields, func(_ int, f *xt.CompleteField) xt.MinimalField {
			return xt.MinimalField{Common: f.Common, Name: d.add(&f.Detail)}
		})})
	case xt.KindSequence:
		t := selected(o.SequenceType())
		minimal.SetSequenceType(xt.MinimalSequence{Header: xt.MinimalBound{Bound: t.Header.Bound}, Element: xt.MinimalUse{Common: t.Element.Common}})
	case xt.KindArray:
		t := selected(o.ArrayType())
		minimal.SetArrayType(xt.MinimalArray{Header: xt.MinimalDims{Dims: t.Header.Dims}, Element: xt.MinimalUse{Common: t.Element.Common}})
	case xt.KindMap:
		t := selected(o.MapType())
		key, elem := xt.MinimalUse{Common: t.Key.Common}, xt.MinimalUse{Common: t.Element.Common}
		minimal.SetMapType(xt.MinimalMap{Header: xt.MinimalBound{Bound: t.Header.Bound}, Key: key, Element: elem})
	default:
		minimal.SetDiscriminator(o.Discriminator())
	}
	return minimal
}

func each[From, To any](from []From, convert func(int, *From) To) []To {
	to := make([]To, len(from))
	for i := range from {
		to[i] = convert(i, &from[i])
	}
	return to
}

// selected returns a union's branch, for a caller that has looked at the discriminator.
func selected[T any](branch T, _ bool) *T { return &branch }
