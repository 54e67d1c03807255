package roundtrip

import (
	"bytes"
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/layout"
)

// RandomJSON returns the JSON form of a valid value of t.
func RandomJSON(t xtypes.Type, seed uint64) []byte {
	doc, err := cdr.AppendJSON(nil, &random{root: t, Rand: rand.New(rand.NewPCG(seed, 0)), fuel: 300})
	if err != nil {
		panic(err) // only Enter can fail, and random does not call it
	}
	return doc
}

type random struct {
	*rand.Rand
	root xtypes.Type
	w    *cdr.JSONWriter
	// fuel is how many more values to write before choosing the smallest of everything.
	fuel  int
	sizes layout.MinSizes
}

func (r *random) EncodeJSON(w *cdr.JSONWriter) {
	r.w = w
	r.value(r.root)
}

func (*random) DecodeJSON(*cdr.JSONReader) {}

func (r *random) length(bound uint32) int {
	if r.fuel <= 0 {
		return 0
	}
	if bound == 0 || bound > 5 {
		bound = 5
	}
	return r.IntN(int(bound) + 1)
}

func (r *random) value(t xtypes.Type) {
	r.fuel--
	if r.limited(&xtypes.Member{Type: t}) {
		return
	}
	switch t := xtypes.Resolve(t).(type) {
	case xtypes.Primitive:
		r.primitive(t, 8*t.Size())
	case *xtypes.Fixed:
		r.bytes(t.Size())
	case *xtypes.String:
		r.text(t)
	case *xtypes.Enum:
		r.w.String(t.Literals[r.IntN(len(t.Literals))].Name)
	case *xtypes.Bitmask:
		r.primitive(t.Holder(), int(t.BitBound))
	case *xtypes.Bitset:
		r.w.BeginObject()
		for _, f := range t.NamedFields() {
			r.w.Name(f.Name)
			r.primitive(f.Holder, int(f.Bits))
		}
		r.w.EndObject()
	case *xtypes.Sequence:
		r.list(r.length(t.Bound), t.Elem)
	case *xtypes.Array:
		elem := t.Elem
		if len(t.Dims) > 1 {
			elem = xtypes.Element{Type: &xtypes.Array{Elem: t.Elem, Dims: t.Dims[1:]}}
		}
		r.list(int(t.Dims[0]), elem)
	case *xtypes.Map:
		r.entries(t)
	case *xtypes.Struct:
		r.w.BeginObject()
		for _, m := range t.AllMembers() {
			r.member(m, m.Optional)
		}
		r.w.EndObject()
	case *xtypes.Union:
		r.union(t)
	}
}

func (r *random) member(m *xtypes.Member, optional bool) {
	r.w.Name(m.Name)
	if optional && r.length(1) == 0 || m.External && r.fuel < -300 && holdsItself(m.Type) {
		r.w.Null()
	} else if !r.limited(m) {
		r.value(m.Type)
	}
}

// holdsItself reports whether t is a struct or union of which an unset external is null.
func holdsItself(t xtypes.Type) bool {
	t = xtypes.Resolve(t)
	_, named := t.(xtypes.Named)
	return named && slices.ContainsFunc(xtypes.Parts(t), func(part xtypes.Type) bool {
		return slices.Contains(slices.Collect(xtypes.Reachable(part)), t)
	})
}

// limit returns one end of m's range, or nil if it has none.
func (r *random) limit(m *xtypes.Member) xtypes.Value {
	limits := layout.RangeOf(m)
	if limits.Limited() && r.IntN(2) == 0 {
		return cmp.Or(limits.Min, limits.Max)
	}
	return cmp.Or(limits.Max, limits.Min)
}

// limited writes one end of m's range, if it has a range.
func (r *random) limited(m *xtypes.Member) bool {
	switch x := r.limit(m).(type) {
	case xtypes.IntValue:
		r.w.Int(int64(x))
	case xtypes.UintValue:
		r.w.Uint(uint64(x))
	case xtypes.FloatValue:
		if xtypes.Resolve(m.Type) == xtypes.Float32 {
			r.w.Float32(float32(x))
		} else {
			r.w.Float64(float64(x))
		}
	default:
		return false
	}
	return true
}

func (r *random) union(t *xtypes.Union) {
	r.w.BeginObject()
	unused, hasUnused := t.UnusedLabel()
	label := unused
	if i := r.IntN(len(t.Branches) + 1); i < len(t.Branches) && len(t.Branches[i].Labels) > 0 {
		label = t.Branches[i].Labels[r.IntN(len(t.Branches[i].Labels))]
	} else if !hasUnused {
		label = t.Branches[0].Labels[0]
	}
	if b := t.Select(label); b != nil && r.sizes.Of(b.Type) > 64<<20 {
		label = unused // the corpus has a branch of 1.6 GB
	}
	r.w.Name(cdr.DiscriminatorName)
	switch holder, _ := xtypes.Holder(t.Discriminator.Type); {
	case xtypes.Resolve(t.Discriminator.Type).Kind() == xtypes.KindEnum:
		r.w.String(xtypes.Resolve(t.Discriminator.Type).(*xtypes.Enum).Literal(int32(label)).Name)
	case holder == xtypes.Bool:
		r.w.Bool(label != 0)
	case holder.IsChar():
		r.w.Char(uint16(label))
	case holder.IsSigned():
		r.w.Int(label)
	default:
		r.w.Uint(uint64(label))
	}
	if b := t.Select(label); b != nil {
		r.member(&b.Member, false)
	}
	r.w.EndObject()
}

func (r *random) list(n int, elem xtypes.Element) {
	if layout.IsOctet(elem.Type) && !elem.External {
		if x, ok := r.limit(&xtypes.Member{Type: elem.Type}).(xtypes.UintValue); ok {
			r.w.Bytes(bytes.Repeat([]byte{byte(x)}, n))
		} else {
			r.bytes(n)
		}
		return
	}
	r.w.BeginList()
	for range n {
		r.value(elem.Type)
	}
	r.w.EndList()
}

func (r *random) entries(t *xtypes.Map) {
	r.w.BeginObject()
	for range r.length(t.Bound) {
		r.w.BeginKey()
		if holder, _ := xtypes.Holder(t.Key.Type); holder.IsFloat() {
			r.w.Int(r.Int64N(100)) // no map can find a NaN
		} else {
			r.value(t.Key.Type)
		}
		r.w.EndKey()
		r.value(t.Elem.Type)
	}
	r.w.EndObject()
}

func (r *random) bytes(n int) {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(r.Uint32())
	}
	r.w.Bytes(b)
}

func (r *random) text(t *xtypes.String) {
	pieces := []string{"a", "Z", " ", `"`, "\\", "\n", "é", "€", "😀", "0123456789"}
	var s strings.Builder
	for range r.length(0) {
		piece := pieces[r.IntN(len(pieces))]
		if t.Bound == 0 || uint64(s.Len()+len(piece)) <= uint64(t.Bound) {
			s.WriteString(piece)
		}
	}
	r.w.String(s.String())
}

func (r *random) primitive(p xtypes.Primitive, bits int) {
	x := r.Uint64()
	float := []float64{0, math.NaN(), math.Inf(1), math.Inf(-1), 1e-9, r.NormFloat64(), r.NormFloat64() * 1e30}[r.IntN(7)]
	switch {
	case p == xtypes.Bool:
		r.w.Bool(x&1 != 0)
	case p == xtypes.Float128:
		r.bytes(p.Size())
	case p == xtypes.Float32:
		r.w.Float32(float32(float))
	case p == xtypes.Float64:
		r.w.Float64(float)
	case p.IsChar():
		r.w.Char(uint16(x >> (64 - bits)))
	case p.IsSigned():
		r.w.Int(int64(x) >> (64 - bits))
	default:
		r.w.Uint(x >> (64 - bits))
	}
}
