package typeobject

import (
	"cmp"
	"math"
	"slices"

	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/typeobject/internal/xt"
)

// identifier returns the reference to t, which may be nil.
func (w *writer) identifier(t xtypes.Type) xt.Identifier {
	switch t := t.(type) {
	case nil:
	case xtypes.Primitive:
		return labelled(xt.Identifier{}, xt.Kind(t))
	case xtypes.Named:
		w.err = cmp.Or(w.err, w.built[t].err)
		return w.built[t].ids[w.k].wire()
	case *xtypes.String:
		return plainString(t)
	case *xtypes.Sequence:
		small, large := w.sequence(t, t.Elem, t.Bound)
		if t.Bound <= math.MaxUint8 {
			return xt.NewIdentifierSmallSequence(small)
		}
		return xt.NewIdentifierLargeSequence(large)
	case *xtypes.Map:
		small, large := w.sequence(t, t.Elem, t.Bound)
		flags, key := elementFlags(t.Key), new(w.identifier(t.Key.Type))
		if t.Bound <= math.MaxUint8 {
			return xt.NewIdentifierSmallMap(xt.SmallMap{Values: small, KeyFlags: flags, Key: key})
		}
		return xt.NewIdentifierLargeMap(xt.LargeMap{Values: large, KeyFlags: flags, Key: key})
	case *xtypes.Array:
		s, _ := w.sequence(t, t.Elem, 0)
		if slices.Max(t.Dims) <= math.MaxUint8 {
			return xt.NewIdentifierSmallArray(xt.SmallArray{Equiv: s.Equiv, Flags: s.Flags, Dims: convert[byte](t.Dims), Element: s.Element})
		}
		return xt.NewIdentifierLargeArray(xt.LargeArray{Equiv: s.Equiv, Flags: s.Flags, Dims: t.Dims, Element: s.Element})
	default:
		w.fail("a %v", t)
	}
	return xt.Identifier{}
}

func convert[To, From byte | uint32](from []From) []To {
	to := make([]To, len(from))
	for i, n := range from {
		to[i] = To(n)
	}
	return to
}

func plainString(t *xtypes.String) xt.Identifier {
	id := xt.NewIdentifierLargeString(t.Bound)
	if t.Bound <= math.MaxUint8 {
		id.SetSmallString(byte(t.Bound))
	}
	if t.Wide {
		id.SetDiscriminator(id.Discriminator() + xt.PlainSmallString16 - xt.PlainSmallString8)
	}
	return id
}

func elementFlags(e xtypes.Element) xt.Flags {
	return tryFlags(e.TryConstruct) | flag(e.External, xt.IsExternal)
}

// sequence returns both forms of what all the collections t have in common.
func (w *writer) sequence(t xtypes.Type, elem xtypes.Element, bound uint32) (xt.SmallSequence, xt.LargeSequence) {
	equiv, flags, id := xt.EquivBoth, elementFlags(elem), new(w.identifier(elem.Type))
	if len(xtypes.Uses(t)) > 0 {
		equiv = xt.Kind(kinds[w.k])
	}
	return xt.SmallSequence{Equiv: equiv, Flags: flags, Bound: byte(bound), Element: id},
		xt.LargeSequence{Equiv: equiv, Flags: flags, Bound: bound, Element: id}
}
