package xtypes

import "iter"

// Parts returns the types that t refers to directly, in declaration order.
// Members that are not serialized are left out.
func Parts(t Type) []Type {
	var parts []Type
	switch t := t.(type) {
	case *Alias:
		parts = append(parts, t.Target)
	case *Sequence:
		parts = append(parts, t.Elem.Type)
	case *Array:
		parts = append(parts, t.Elem.Type)
	case *Map:
		parts = append(parts, t.Key.Type, t.Elem.Type)
	case *Bitset:
		if t.Base != nil {
			parts = append(parts, t.Base)
		}
	case *Struct:
		if t.Base != nil {
			parts = append(parts, t.Base)
		}
		for _, m := range t.Members {
			parts = append(parts, m.Type)
		}
	case *Union:
		parts = append(parts, t.Discriminator.Type)
		for _, b := range t.Branches {
			parts = append(parts, b.Type)
		}
	}
	return parts
}

// Reachable yields t and every type that it refers to at any depth, once each,
// nearest first.
func Reachable(t Type) iter.Seq[Type] {
	return func(yield func(Type) bool) {
		seen := map[Type]bool{t: true}
		for queue := []Type{t}; len(queue) > 0 && yield(queue[0]); queue = queue[1:] {
			for _, part := range Parts(queue[0]) {
				if !seen[part] {
					seen[part] = true
					queue = append(queue, part)
				}
			}
		}
	}
}

// DefaultRepresentation returns the encoding that a writer of t uses unless told
// otherwise. That is XCDR1, which every peer reads, if all structs and unions in
// t are final and have no optional member, and else XCDR2. A
// @data_representation that allows only one of the two decides.
func DefaultRepresentation(t Type) Representations {
	if allowed := AllowedRepresentations(t); allowed == XCDR1 || allowed == XCDR2 {
		return allowed
	}
	for part := range Reachable(t) {
		if NeedsXCDR2(part) {
			return XCDR2
		}
	}
	return XCDR1
}

// AllowedRepresentations returns which of XCDR1 and XCDR2 a topic of t may use.
func AllowedRepresentations(t Type) Representations {
	var allowed Representations
	switch t := Resolve(t).(type) {
	case *Struct:
		allowed = t.Representations
	case *Union:
		allowed = t.Representations
	}
	if allowed == 0 {
		return XCDR1 | XCDR2
	}
	return allowed &^ XML
}

// NeedsXCDR2 reports whether t itself, whatever its parts are, makes XCDR2 the
// [DefaultRepresentation] of the types that hold it.
func NeedsXCDR2(t Type) bool {
	switch t := t.(type) {
	case *Union:
		return t.Extensibility != Final
	case *Struct:
		for _, m := range t.Members {
			if m.Optional {
				return true
			}
		}
		return t.Extensibility != Final
	}
	return false
}
