package xtypes

import (
	"cmp"
	"slices"
)

// KeyHashSize is the size of a key hash. A type whose key can be longer is hashed with MD5.
const KeyHashSize = 16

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

// MaxKeySize returns the largest size of t's key as it is serialized for a key
// hash: XCDR2 in which structs and unions have no DHEADER or EMHEADER, though
// collections keep theirs. It fails if that is over [KeyHashSize], where only
// the fact matters: the hash is then an MD5.
//
// A union in a key counts with its discriminator alone if that is a key, and
// otherwise with its largest branch as well.
func MaxKeySize(t Type) (size int, fits bool) {
	sizer := keySizer{ends: map[keyStart]int{}}
	switch t := Resolve(t).(type) {
	case *Struct:
		size = sizer.members(0, t.Keys())
	case *Union:
		if t.Discriminator.Key {
			size = sizer.value(0, t, nil)
		}
	}
	return min(size, tooLong), size < tooLong
}

const tooLong = KeyHashSize + 1

// keySizer finds the offset at which the largest value of a type ends.
type keySizer struct {
	ends map[keyStart]int
}

type keyStart struct {
	t      Type
	offset int
}

func (s keySizer) members(offset int, members []*Member) int {
	for _, m := range members {
		if m.Optional {
			offset++
		}
		offset = s.value(offset, m.Type, m.KeyPaths)
	}
	return offset
}

func (s keySizer) value(offset int, t Type, paths [][]string) int {
	t = Resolve(t)
	if offset >= tooLong {
		return tooLong
	}
	if st, ok := t.(*Struct); ok && len(paths) > 0 {
		return s.members(offset, st.NestedKeys(paths))
	}
	start := keyStart{t, offset}
	if _, known := s.ends[start]; !known {
		s.ends[start] = tooLong // what a type that holds itself will find
		s.ends[start] = min(s.measure(offset, t), tooLong)
	}
	return s.ends[start]
}

func (s keySizer) measure(offset int, t Type) int {
	if p, ok := Holder(t); ok {
		align := max(1, min(p.Size(), 4))
		return (offset+align-1)/align*align + p.Size()
	}
	switch t := t.(type) {
	case *Fixed:
		return offset + t.Size()
	case *String:
		if t.Wide {
			return s.counted(offset, t.Bound, Char16)
		}
		return s.counted(offset, t.Bound, Char8) + 1
	case *Sequence:
		return s.counted(s.header(offset, t.Elem.Type), t.Bound, t.Elem.Type)
	case *Map:
		if kind := Resolve(t.Elem.Type).Kind(); kind != KindEnum && kind != KindBitmask {
			offset = s.header(offset, t.Elem.Type)
		}
		return s.counted(offset, t.Bound, t.Key.Type, t.Elem.Type)
	case *Array:
		count := t.Len()
		// An array of arrays is one array, with one header.
		for inner, ok := Resolve(t.Elem.Type).(*Array); ok && !t.Elem.External; inner, ok = Resolve(t.Elem.Type).(*Array) {
			t, count = inner, min(count, tooLong)*inner.Len()
		}
		return s.repeat(s.header(offset, t.Elem.Type), count, t.Elem.Type)
	case *Struct:
		return s.members(offset, t.NestedKeys(nil))
	case *Union:
		offset = s.value(offset, t.Discriminator.Type, nil)
		end := offset
		if !t.Discriminator.Key {
			for _, b := range t.Branches {
				end = max(end, s.value(offset, b.Type, nil))
			}
		}
		return end
	}
	return tooLong
}

// header passes the DHEADER that a collection of elem has unless that is a primitive.
func (s keySizer) header(offset int, elem Type) int {
	if Resolve(elem).Kind().IsPrimitive() {
		return offset
	}
	return s.value(offset, Uint32, nil)
}

func (s keySizer) counted(offset int, bound uint32, entry ...Type) int {
	if bound == 0 {
		return tooLong
	}
	return s.repeat(s.value(offset, Uint32, nil), uint64(bound), entry...)
}

func (s keySizer) repeat(offset int, count uint64, entry ...Type) int {
	for range min(count, tooLong) {
		for _, t := range entry {
			offset = s.value(offset, t, nil)
		}
	}
	return offset
}
