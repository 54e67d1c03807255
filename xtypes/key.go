package xtypes

import (
	"cmp"
	"slices"
)

// HasKey reports whether topics of type t have a key.
func HasKey(t Type) bool {
	switch t := Resolve(t).(type) {
	case *Struct:
		return len(t.Keys()) > 0
	case *Union:
		return t.Discriminator.Key
	}
	return false
}

// Keys returns the members that are the key of a topic of t, the bases'
// included, in member-id order.
func (t *Struct) Keys() []*Member {
	return byID(slices.DeleteFunc(t.AllMembers(), func(m *Member) bool { return !m.Key }))
}

// NestedKeys returns the members that count when t is part of another type's
// key, in member-id order: its keys, or all its members if it has none.
//
// paths is the KeyPaths of the member that holds t. If there are any they
// choose the members instead, and the results are copies that carry the rest of
// each path as their own KeyPaths.
func (t *Struct) NestedKeys(paths [][]string) []*Member {
	if len(paths) == 0 {
		if keys := t.Keys(); len(keys) > 0 {
			return keys
		}
		return byID(t.AllMembers())
	}
	var keys []*Member
	for _, m := range t.AllMembers() {
		if key := narrowKey(m, paths); key != nil {
			keys = append(keys, key)
		}
	}
	return byID(keys)
}

// NarrowedType returns m's type as XTypes would say it. With KeyPaths that is a
// new copy of the type, and of its aliases and bases, whose keys are the chosen members.
func (m *Member) NarrowedType() Type {
	if len(m.KeyPaths) == 0 {
		return m.Type
	}
	return narrowType(m.Type, m.KeyPaths)
}

func narrowType(t Type, paths [][]string) Type {
	switch t := t.(type) {
	case *Alias:
		alias := *t
		alias.Target = narrowType(t.Target, paths)
		return &alias
	case *Struct:
		st := *t
		st.Base, st.Members = narrowType(t.Base, paths), nil
		for _, m := range t.Members {
			member := *m
			member.Key, member.KeyPaths = false, nil
			if key := narrowKey(m, paths); key != nil {
				member.Key, member.KeyPaths = true, key.KeyPaths
			}
			st.Members = append(st.Members, &member)
		}
		return &st
	}
	return t
}

// narrowKey returns a copy of m that keeps the paths through it, or nil if there are none.
func narrowKey(m *Member, paths [][]string) *Member {
	key := *m
	key.KeyPaths = nil
	for _, path := range paths {
		switch {
		case path[0] != m.Name:
		case len(path) == 1:
			key.KeyPaths = nil
			return &key
		default:
			key.KeyPaths = append(key.KeyPaths, path[1:])
		}
	}
	if key.KeyPaths == nil {
		return nil
	}
	return &key
}

func byID(members []*Member) []*Member {
	slices.SortStableFunc(members, func(a, b *Member) int { return cmp.Compare(a.ID, b.ID) })
	return members
}
