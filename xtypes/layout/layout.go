// Package layout says how the types of the xtypes model are encoded, in the
// terms of package cdr. The generator and dynamic data both follow it.
package layout

import (
	"slices"

	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// Describe returns the description of a struct or union, without its TypeObjects.
func Describe(t xtypes.Named) cdr.Type {
	nests := slices.ContainsFunc(slices.Collect(xtypes.Reachable(t)), NestsAppendable)
	return DescribeAs(t, xtypes.DefaultRepresentation(t), nests)
}

// DescribeAs is [Describe] for a caller that knows t's default representation,
// and whether any part of t satisfies [NestsAppendable].
func DescribeAs(t xtypes.Named, representation xtypes.Representations, nestsAppendable bool) cdr.Type {
	allowed := xtypes.AllowedRepresentations(t)
	desc := cdr.Type{
		Name:          t.Declaration().Name,
		Extensibility: cdr.Extensibility(t.Declaration().Extensibility),
		Keyed:         xtypes.HasKey(t),
		Encoding:      cdr.XCDR2,
		XCDR1:         allowed&xtypes.XCDR1 != 0,
		XCDR2:         allowed&xtypes.XCDR2 != 0,

		NestsAppendable: nestsAppendable,
		OptionalTail:    OptionalTail(t),
	}
	if desc.Keyed {
		_, desc.ShortKey = MaxKeySize(t)
	}
	if representation == xtypes.XCDR1 {
		desc.Encoding = cdr.XCDR1
	}
	return desc
}

// NestsAppendable reports whether t itself has an appendable struct or union as its
// base, element, branch or member that is not optional.
func NestsAppendable(t xtypes.Type) bool {
	parts := xtypes.Parts(t)
	switch t := t.(type) {
	case *xtypes.Alias:
		return false
	case *xtypes.Struct:
		parts = parts[:len(parts)-len(t.Members)]
		for _, m := range t.Members {
			if !m.Optional {
				parts = append(parts, m.Type)
			}
		}
	}
	return slices.ContainsFunc(parts, func(part xtypes.Type) bool {
		part = xtypes.Resolve(part)
		isAggregate := part.Kind() == xtypes.KindStruct || part.Kind() == xtypes.KindUnion
		return isAggregate && part.(xtypes.Named).Declaration().Extensibility == xtypes.Appendable
	})
}

// Framing returns whether a sequence, array or map has a DHEADER. An array of
// arrays is one array, so the caller must not frame the inner ones: see [xtypes.Array.Flatten].
func Framing(t xtypes.Type) cdr.Framing {
	switch t := xtypes.Resolve(t).(type) {
	case *xtypes.Sequence:
		return elementFraming(t.Elem.Type)
	case *xtypes.Array:
		_, elem := t.Flatten()
		return elementFraming(elem.Type)
	case *xtypes.Map:
		// As in Fast DDS, the one peer with maps: the value type alone decides.
		if elementFraming(t.Elem.Type) == cdr.Delimited {
			return cdr.Delimited
		}
	}
	return cdr.Plain
}

func elementFraming(t xtypes.Type) cdr.Framing {
	switch xtypes.Resolve(t).(type) {
	case xtypes.Primitive:
		return cdr.Plain
	case *xtypes.Enum, *xtypes.Bitmask:
		return cdr.Enumerated
	}
	return cdr.Delimited
}

// Scalar returns the primitive that encodes t, if it has 1, 2, 4 or 8 bytes in
// every dialect. That leaves out wchar, long double and narrow enums.
func Scalar(t xtypes.Type) (xtypes.Primitive, bool) {
	p, ok := xtypes.Holder(t)
	_, isEnum := xtypes.Resolve(t).(*xtypes.Enum)
	return p, ok && p != xtypes.Char16 && p != xtypes.Float128 && (!isEnum || p == xtypes.Int32)
}

// SignedEnum reports whether t has a negative value, which decides how a narrow one is read.
func SignedEnum(t *xtypes.Enum) bool {
	return slices.ContainsFunc(t.Literals, func(l *xtypes.Literal) bool { return l.Value < 0 })
}

// LengthCode returns the length code of a mutable type's member that is no [Scalar].
func LengthCode(t xtypes.Type) cdr.LengthCode {
	if Framing(t) == cdr.Delimited {
		return cdr.ByteCount
	}
	switch t := xtypes.Resolve(t).(type) {
	case *xtypes.String:
		if !t.Wide {
			return cdr.ByteCount
		}
	case *xtypes.Sequence:
		if p, ok := xtypes.Resolve(t.Elem.Type).(xtypes.Primitive); ok {
			switch p.Size() {
			case 1:
				return cdr.ByteCount
			case 4:
				return cdr.WordCount
			case 8:
				return cdr.LongCount
			}
		}
	}
	return cdr.OwnLength
}

// MemberID returns m's id as a member header takes it.
func MemberID(m *xtypes.Member) uint32 {
	if m.MustUnderstand {
		return m.ID | cdr.MustUnderstand
	}
	return m.ID
}

// DiscriminatorID is the id of a mutable union's discriminator, as a member header takes it.
const DiscriminatorID = cdr.MustUnderstand

// IsOctet reports whether collections of t are base64 in JSON.
func IsOctet(t xtypes.Type) bool {
	t = xtypes.Resolve(t)
	return t == xtypes.Byte || t == xtypes.Uint8
}

// IsChar reports whether JSON may give collections of t as strings.
func IsChar(t xtypes.Type) bool {
	p, ok := xtypes.Resolve(t).(xtypes.Primitive)
	return ok && p.IsChar()
}

// IsEmptiable reports whether t is a sequence or map. JSON may give such a member
// as null, which is how Go and Java write one that has no elements.
func IsEmptiable(t xtypes.Type) bool {
	kind := xtypes.Resolve(t).Kind()
	return kind == xtypes.KindSequence || kind == xtypes.KindMap
}

// Align returns the alignment of the first byte of a member of an appendable
// type, or less where that depends on the format: what [cdr.Decoder.More] takes.
func Align(m *xtypes.Member) int {
	if m.Optional {
		return 1
	}
	if p, ok := Scalar(m.Type); ok {
		return p.Size()
	}
	switch xtypes.Resolve(m.Type).(type) {
	case *xtypes.String, *xtypes.Sequence, *xtypes.Map:
		return 4
	}
	return 1
}
