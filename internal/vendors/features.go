package vendors

import (
	"strings"

	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/layout"
)

// Features is a set of the things in a type that vendors encode differently, or not at all.
type Features uint16

// The features. They travel in announcements, so their values are fixed.
const (
	Mutable       Features = 1 << iota // the type itself, which a payload's header shows
	NestedMutable                      // a part of a type that is not mutable
	Optional                           // a member, in a type that is not mutable
	WideText
	NarrowEnum
	EnumCollection
	DelimitedCollection // of anything but primitives and enums
	Union
)

// FeaturesOf returns the features of a type.
func FeaturesOf(t xtypes.Named) (all Features) {
	for part := range xtypes.Reachable(t) {
		all |= ownFeatures(part)
	}
	if t.Declaration().Extensibility == xtypes.Mutable {
		return all&^(NestedMutable|Optional) | Mutable
	}
	return all
}

// AssumedFeatures stands in for [FeaturesOf] where a type has no model. Any layout may then matter.
func AssumedFeatures(t *cdr.Type) Features {
	if t.Extensibility == cdr.Mutable {
		return WideText | Mutable
	}
	return WideText
}

func ownFeatures(t xtypes.Type) (f Features) {
	switch t := t.(type) {
	case *xtypes.Struct:
		for _, m := range t.Members {
			if m.Optional {
				f = Optional
			}
		}
		if t.Extensibility == xtypes.Mutable {
			f = NestedMutable
		}
	case *xtypes.Union:
		f = Union
		if t.Extensibility == xtypes.Mutable {
			f |= NestedMutable
		}
	case *xtypes.Enum:
		if _, wide := layout.Scalar(t); !wide {
			f = NarrowEnum
		}
	case *xtypes.Sequence, *xtypes.Array:
		switch layout.Framing(t) {
		case cdr.Enumerated:
			f = EnumCollection
		case cdr.Delimited:
			f = DelimitedCollection
		case cdr.Plain:
		}
	default:
		if t.Kind() == xtypes.KindString16 || t.Kind() == xtypes.KindChar16 {
			f = WideText
		}
	}
	return f
}

// DependsOnLayout reports whether layouts can differ in the bytes of a type with these features.
func (f Features) DependsOnLayout(encoding qos.Representation) bool {
	if encoding == qos.XCDR2 {
		return f&(WideText|NarrowEnum|EnumCollection) != 0
	}
	return f&(Mutable|NestedMutable|Optional|WideText|NarrowEnum) != 0
}

// String names the features in the plural, as in "mutable types or optional members".
func (f Features) String() string {
	var names []string
	for _, feature := range []struct {
		Features
		name string
	}{
		{Mutable | NestedMutable, "mutable types"}, {Optional, "optional members"}, {WideText, "wide text"},
		{NarrowEnum, "enums of under 32 bits"}, {EnumCollection, "collections of enums"},
		{DelimitedCollection, "collections of strings or structured types"}, {Union, "unions"},
	} {
		if f&feature.Features != 0 {
			names = append(names, feature.name)
		}
	}
	return strings.Join(names, " or ")
}
