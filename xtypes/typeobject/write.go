package typeobject

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/typeobject/internal/xt"
)

// A writer makes one object of one type. It keeps the first error.
type writer struct {
	*Builder
	k     int // which of kinds
	owner xtypes.Named
	err   error
}

func (w *writer) fail(format string, args ...any) {
	w.err = cmp.Or(w.err, fmt.Errorf("%q has %s, which a TypeObject cannot describe", w.owner, fmt.Sprintf(format, args...)))
}

// object fills in both forms of t, with references of the wanted kind, and returns that one.
func (w *writer) object(t xtypes.Named) xt.TypeObject {
	var minimal xt.Minimal
	var complete xt.Complete
	detail := xt.TypeDetail{Name: t.Declaration().Name}
	switch t := t.(type) {
	case *xtypes.Alias:
		target := xt.Use{Type: w.identifier(t.Target)}
		minimal.SetAliasType(xt.MinimalAlias{Body: xt.MinimalUse{Common: target}})
		complete.SetAliasType(xt.CompleteAlias{Header: xt.CompleteHeader{Detail: detail}, Body: xt.CompleteUse{Common: target}})
	case *xtypes.Struct:
		minimal, complete = w.structure(t, detail)
	case *xtypes.Union:
		minimal, complete = w.union(t, detail)
	case *xtypes.Enum:
		minimal, complete = enum(t, detail)
	case *xtypes.Bitmask:
		minimal, complete = bitmask(t, detail)
	case *xtypes.Bitset:
		minimal, complete = bitset(t, detail)
	}
	if kinds[w.k] == Minimal {
		return xt.NewTypeObjectMinimal(minimal)
	}
	return xt.NewTypeObjectComplete(complete)
}

func flag(set bool, f xt.Flags) xt.Flags {
	if set {
		return f
	}
	return 0
}

func tryFlags(t xtypes.TryConstruct) xt.Flags { return xt.TryDiscard + xt.Flags(t) }

func aggregateFlags(d xtypes.Decl, a xtypes.Aggregate) xt.Flags {
	return xt.IsFinal<<d.Extensibility | flag(d.Nested, xt.IsNested) | flag(a.AutoIDHash, xt.IsAutoidHash)
}

func enumeratedFlags(d xtypes.Decl) xt.Flags {
	return xt.IsFinal << min(d.Extensibility, xtypes.Appendable)
}

func (w *writer) member(m *xtypes.Member) xt.Member {
	flags := tryFlags(m.TryConstruct) | flag(m.External, xt.IsExternal) | flag(m.Optional, xt.IsOptional) |
		flag(m.MustUnderstand, xt.IsMustUnderstand) | flag(m.Key, xt.IsKey)
	return xt.Member{Id: m.ID, Flags: flags, Type: w.identifier(w.memberType(m))}
}

// memberDetail gives the annotations that Cyclone DDS gives, so that hashes agree.
func memberDetail(m *xtypes.Member) xt.MemberDetail {
	builtin := xt.MemberAnnotations{Min: constant(m.Type, m.Min), Max: constant(m.Type, m.Max)}
	if m.Unit != "" {
		builtin.Unit = &m.Unit
	}
	if m.HasHashID {
		builtin.HashId = &m.HashID
	}
	if builtin == (xt.MemberAnnotations{}) {
		return xt.MemberDetail{Name: m.Name}
	}
	return xt.MemberDetail{Name: m.Name, Builtin: &builtin}
}

func (w *writer) structure(t *xtypes.Struct, detail xt.TypeDetail) (xt.Minimal, xt.Complete) {
	flags, base := aggregateFlags(t.Decl, t.Aggregate), w.identifier(t.Base)
	minimal := xt.MinimalStruct{Flags: flags, Header: xt.MinimalStructHeader{Base: base}}
	complete := xt.CompleteStruct{Flags: flags, Header: xt.CompleteStructHeader{Base: base, Detail: detail}}
	for _, m := range t.Members {
		if common := w.member(m); kinds[w.k] == Minimal {
			minimal.Members = append(minimal.Members, xt.MinimalMember{Common: common, Name: m.NameHash})
		} else {
			complete.Members = append(complete.Members, xt.CompleteMember{Common: common, Detail: memberDetail(m)})
		}
	}
	return xt.NewMinimalStructType(minimal), xt.NewCompleteStructType(complete)
}

func (w *writer) union(t *xtypes.Union, detail xt.TypeDetail) (xt.Minimal, xt.Complete) {
	flags, d := aggregateFlags(t.Decl, t.Aggregate), t.Discriminator
	selector := xt.Use{Flags: tryFlags(d.TryConstruct) | xt.IsMustUnderstand | flag(d.Key, xt.IsKey), Type: w.identifier(d.Type)}
	minimal := xt.MinimalUnion{Flags: flags, Selector: xt.MinimalUse{Common: selector}}
	complete := xt.CompleteUnion{Flags: flags, Header: xt.CompleteHeader{Detail: detail}, Selector: xt.CompleteDiscriminator{Common: selector}}
	for _, b := range t.Branches {
		common := w.member(&b.Member)
		common.Flags = common.Flags&(xt.TryTrim|xt.IsExternal) | flag(b.IsDefault, xt.IsDefault)
		var labels []int32
		for _, label := range b.Labels {
			labels = append(labels, int32(label))
			if widenLabel(d.Type, int32(label)) != label {
				w.fail("the case label %d", label)
			}
		}
		minimal.Branches = append(minimal.Branches, xt.MinimalBranch{Common: common, Labels: labels, Name: b.NameHash})
		complete.Branches = append(complete.Branches, xt.CompleteBranch{Common: common, Labels: labels, Detail: memberDetail(&b.Member)})
	}
	return xt.NewMinimalUnionType(minimal), xt.NewCompleteUnionType(complete)
}

func enum(t *xtypes.Enum, detail xt.TypeDetail) (xt.Minimal, xt.Complete) {
	flags, fallback := enumeratedFlags(t.Decl)|flag(t.IgnoreLiteralNames, xt.IgnoresLiteralNames), t.Default()
	minimal := xt.MinimalEnum{Flags: flags, Header: xt.MinimalBits{BitBound: t.BitBound}}
	complete := xt.CompleteEnum{Flags: flags, Header: xt.CompleteBits{BitBound: t.BitBound, Detail: detail}}
	for _, l := range slices.SortedFunc(slices.Values(t.Literals), func(a, b *xtypes.Literal) int { return cmp.Compare(a.Value, b.Value) }) {
		common := xt.Literal{Value: l.Value, Flags: flag(l == fallback, xt.IsDefault)}
		minimal.Literals = append(minimal.Literals, xt.MinimalLiteral{Common: common, Name: l.NameHash})
		complete.Literals = append(complete.Literals, xt.CompleteLiteral{Common: common, Detail: xt.MemberDetail{Name: l.Name}})
	}
	return xt.NewMinimalEnumType(minimal), xt.NewCompleteEnumType(complete)
}

func bitmask(t *xtypes.Bitmask, detail xt.TypeDetail) (xt.Minimal, xt.Complete) {
	flags := enumeratedFlags(t.Decl)
	minimal := xt.MinimalBitmask{Flags: flags, Header: xt.MinimalBits{BitBound: t.BitBound}}
	complete := xt.CompleteBitmask{Flags: flags, Header: xt.CompleteBits{BitBound: t.BitBound, Detail: detail}}
	for _, f := range slices.SortedFunc(slices.Values(t.Flags), func(a, b *xtypes.Flag) int { return cmp.Compare(a.Position, b.Position) }) {
		common := xt.Bit{Position: f.Position}
		minimal.Bits = append(minimal.Bits, xt.MinimalBit{Common: common, Name: f.NameHash})
		complete.Bits = append(complete.Bits, xt.CompleteBit{Common: common, Detail: xt.MemberDetail{Name: f.Name}})
	}
	return xt.NewMinimalBitmaskType(minimal), xt.NewCompleteBitmaskType(complete)
}

// bitset leaves out padding, but for a last bit of it that decides the bitset's size.
func bitset(t *xtypes.Bitset, detail xt.TypeDetail) (xt.Minimal, xt.Complete) {
	listed := xtypes.Bitset{Fields: t.NamedFields()}
	if listed.Holder() != t.Holder() {
		listed.Fields = append(listed.Fields, &xtypes.Bitfield{Position: uint16(t.Bits() - 1), Bits: 1, Holder: xtypes.Bool})
	}
	minimal, complete := xt.MinimalBitset{}, xt.CompleteBitset{Header: xt.CompleteHeader{Detail: detail}}
	for _, f := range listed.Fields {
		common := xt.Field{Position: f.Position, Width: f.Bits, Holder: xt.Kind(f.Holder)}
		minimal.Fields = append(minimal.Fields, xt.MinimalField{Common: common, Name: f.NameHash})
		complete.Fields = append(complete.Fields, xt.CompleteField{Common: common, Detail: xt.MemberDetail{Name: f.Name}})
	}
	return xt.NewMinimalBitsetType(minimal), xt.NewCompleteBitsetType(complete)
}
