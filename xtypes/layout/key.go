package layout

import (
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// MaxKeySize returns the largest size of t's key as it is serialized for a key
// hash: XCDR2 in which structs and unions have no DHEADER or EMHEADER, though
// collections keep theirs. It fails if that is over 16 bytes, where only
// the fact matters: the hash is then an MD5.
//
// A union in a key counts with its discriminator alone if that is a key, and
// otherwise with its largest branch as well.
func MaxKeySize(t xtypes.Type) (size int, fits bool) {
	sizer := keySizer{ends: map[keyStart]int{}}
	switch t := xtypes.Resolve(t).(type) {
	case *xtypes.Struct:
		size = sizer.members(0, t.Keys())
	case *xtypes.Union:
		if t.Discriminator.Key {
			size = sizer.value(0, t, nil)
		}
	}
	return min(size, tooLong), size < tooLong
}

const tooLong = 16 + 1 // one over the size of a key hash

// keySizer finds the offset at which the largest value of a type ends.
type keySizer struct {
	ends map[keyStart]int
}

type keyStart struct {
	t      xtypes.Type
	offset int
}

func (s keySizer) members(offset int, members []*xtypes.Member) int {
	for _, m := range members {
		if m.Optional {
			offset++
		}
		offset = s.value(offset, m.Type, m.KeyPaths)
	}
	return offset
}

func (s keySizer) value(offset int, t xtypes.Type, paths [][]string) int {
	t = xtypes.Resolve(t)
	if offset >= tooLong {
		return tooLong
	}
	if st, ok := t.(*xtypes.Struct); ok && len(paths) > 0 {
		return s.members(offset, st.NestedKeys(paths))
	}
	start := keyStart{t, offset}
	if _, known := s.ends[start]; !known {
		s.ends[start] = tooLong // what a type that holds itself will find
		s.ends[start] = min(s.measure(offset, t), tooLong)
	}
	return s.ends[start]
}

func (s keySizer) measure(offset int, t xtypes.Type) int {
	if p, ok := xtypes.Holder(t); ok {
		align := max(1, min(p.Size(), 4))
		return (offset+align-1)/align*align + p.Size()
	}
	if Framing(t) != cdr.Plain {
		offset = s.value(offset, xtypes.Uint32, nil)
	}
	switch t := t.(type) {
	case *xtypes.Fixed:
		return offset + t.Size()
	case *xtypes.String:
		if t.Wide {
			return s.counted(offset, t.Bound, xtypes.Char16)
		}
		return s.counted(offset, t.Bound, xtypes.Char8) + 1
	case *xtypes.Sequence:
		return s.counted(offset, t.Bound, t.Elem.Type)
	case *xtypes.Map:
		return s.counted(offset, t.Bound, t.Key.Type, t.Elem.Type)
	case *xtypes.Array:
		dims, elem := t.Flatten()
		count := uint64(1)
		for _, n := range dims {
			count = min(count*uint64(n), tooLong)
		}
		return s.repeat(offset, count, elem.Type)
	case *xtypes.Struct:
		return s.members(offset, t.NestedKeys(nil))
	case *xtypes.Union:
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

func (s keySizer) counted(offset int, bound uint32, entry ...xtypes.Type) int {
	if bound == 0 {
		return tooLong
	}
	return s.repeat(s.value(offset, xtypes.Uint32, nil), uint64(bound), entry...)
}

func (s keySizer) repeat(offset int, count uint64, entry ...xtypes.Type) int {
	for range min(count, tooLong) {
		for _, t := range entry {
			offset = s.value(offset, t, nil)
		}
	}
	return offset
}
