package typeobject

import (
	"slices"

	"github.com/zdds-go/zdds/xtypes"
)

// OldCycloneProblem says why the objects of t must be kept from Cyclone DDS 0.10,
// or returns "". That version crashes on some valid types, and fails to match
// others with its own description of the same IDL. Without the objects it matches
// by type name, and data flows.
func OldCycloneProblem(t xtypes.Named) string {
	if holdsRecursion(t) {
		return "it does not know recursive types"
	}
	for part := range xtypes.Reachable(t) {
		if problem := oldCycloneProblem(part); problem != "" {
			return problem
		}
	}
	return ""
}

// SuitsRecentCyclone reports whether Cyclone DDS 11 can be shown a type that is kept from 0.10. Its
// compiler has no maps, bitsets or recursion, and its builds number the branches of a union differently.
func SuitsRecentCyclone(t xtypes.Named) bool {
	for part := range xtypes.Reachable(t) {
		switch part.Kind() {
		case xtypes.KindBitset, xtypes.KindMap, xtypes.KindUnion:
			return false
		case xtypes.KindEnum:
			if part.(*xtypes.Enum).IgnoreLiteralNames {
				return false
			}
		}
	}
	return !holdsRecursion(t)
}

func holdsRecursion(t xtypes.Named) bool {
	return slices.ContainsFunc(xtypes.Components(t, xtypes.Uses), xtypes.IsRecursive)
}

func oldCycloneProblem(t xtypes.Type) string {
	switch t.Kind() {
	case xtypes.KindInt8, xtypes.KindUint8, xtypes.KindString16, xtypes.KindBitset, xtypes.KindMap:
		return "it does not know " + t.Kind().String()
	case xtypes.KindEnum:
		if t.(*xtypes.Enum).IgnoreLiteralNames {
			return "it does not know zdds's flag for @ignore_literal_names"
		}
	case xtypes.KindStruct:
		st := t.(*xtypes.Struct)
		switch {
		case st.Base != nil:
			return "it corrupts its memory when it compares derived structs"
		case len(st.Members) == 0:
			return "it refuses an empty struct"
		case slices.ContainsFunc(st.Keys(), func(m *xtypes.Member) bool { return xtypes.Resolve(m.Type).Kind() == xtypes.KindUnion }):
			return "it reads out of bounds when it compares unions that are keys"
		case st.Extensibility == xtypes.Mutable:
			return ""
		}
	case xtypes.KindUnion, xtypes.KindAlias:
		return ""
	}
	if slices.ContainsFunc(xtypes.Parts(t), comparedByOtherHash) {
		return "it compares nested final types by hash, and hashes keys and enums in its own way"
	}
	return ""
}

// comparedByOtherHash reports whether t is a final struct or union for which Cyclone DDS 0.10 has another hash.
func comparedByOtherHash(t xtypes.Type) bool {
	t = xtypes.Resolve(t)
	if t.Kind() != xtypes.KindStruct && t.Kind() != xtypes.KindUnion || t.(xtypes.Named).Declaration().Extensibility != xtypes.Final {
		return false
	}
	for part := range xtypes.Reachable(t) {
		if part.Kind() == xtypes.KindEnum || part.Kind() == xtypes.KindStruct && xtypes.HasKey(part) {
			return true
		}
	}
	return false
}
