package typeobject

import (
	"slices"

	"github.com/zdds-go/zdds/xtypes"
)

// OldCycloneProblem says why the objects of t must be kept from Cyclone DDS 0.10,
// or returns "". Without them that version matches by type name, and data flows.
func OldCycloneProblem(t xtypes.Named) string {
	for part := range xtypes.Reachable(t) {
		switch part.Kind() {
		case xtypes.KindInt8, xtypes.KindUint8, xtypes.KindString16, xtypes.KindBitset, xtypes.KindMap:
			return "it does not know " + part.Kind().String()
		case xtypes.KindStruct, xtypes.KindUnion:
			if len(xtypes.Parts(part)) == 0 {
				return "it refuses an empty struct"
			}
			if part != t && part.(xtypes.Named).Declaration().Extensibility == xtypes.Final && hashedOtherwise(part) {
				return "it compares nested final types by hash, and hashes keys and enums in its own way"
			}
		}
	}
	if slices.ContainsFunc(xtypes.Components(t, xtypes.Uses), xtypes.IsRecursive) {
		return "it does not know recursive types"
	}
	return ""
}

// hashedOtherwise reports whether Cyclone DDS 0.10 has another hash for t.
func hashedOtherwise(t xtypes.Type) bool {
	for part := range xtypes.Reachable(t) {
		if st, ok := part.(*xtypes.Struct); part.Kind() == xtypes.KindEnum || ok && xtypes.HasKey(st) {
			return true
		}
	}
	return false
}
