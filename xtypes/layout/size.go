package layout

import "github.com/zdds-go/zdds/xtypes"

// MinSizes finds lower bounds on encoded sizes, and remembers them.
// The zero value is ready to use.
type MinSizes struct{ known map[xtypes.Type]int }

// sizeCap keeps sums and products of sizes within an int32.
const sizeCap = 1 << 30

// Of returns a size that no value of t is under, in any format and from any
// version of t: what [cdr.Decoder.Length] takes.
func (s *MinSizes) Of(t xtypes.Type) int {
	t = xtypes.Resolve(t)
	if size, ok := s.known[t]; ok {
		return size
	}
	if s.known == nil {
		s.known = map[xtypes.Type]int{}
	}
	s.known[t] = 0 // what a type that holds itself finds
	s.known[t] = int(min(s.measure(t), sizeCap))
	return s.known[t]
}

func (s *MinSizes) measure(t xtypes.Type) uint64 {
	if p, ok := xtypes.Holder(t); ok {
		return uint64(p.Size())
	}
	switch t := t.(type) {
	case *xtypes.Fixed:
		return uint64(t.Size())
	case *xtypes.Array:
		return t.Len() * uint64(s.Of(t.Elem.Type))
	case *xtypes.Union:
		return uint64(min(4, s.Of(t.Discriminator.Type)))
	case *xtypes.Struct:
		var size uint64
		for _, m := range t.AllMembers() {
			if m.Optional {
				size++
			} else {
				size += uint64(s.Of(m.Type))
			}
		}
		if t.Extensibility != xtypes.Final || len(t.Keys()) > 0 {
			return min(size, 1) // another version, or the key alone, may be smaller
		}
		return size
	}
	return 4
}
