package dynamic

import (
	"cmp"
	"fmt"
	"math"

	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/layout"
)

// A scalar is a primitive of up to 64 bits, an enum, a bitmask or a bitset.
type scalar struct {
	holder  xtypes.Primitive
	size    int
	signed  bool
	initial uint64 // the default value
	enum    *enum
	limits  layout.Range
	ranged  bool
	bitset  []*xtypes.Bitfield // not nil for a bitset: its named fields
}

type enum struct {
	names  map[int32]string
	values map[string]int32
	dense  uint32 // every value below this is a literal
}

func newScalar(t xtypes.Type, holder xtypes.Primitive, limits layout.Range) *scalar {
	s := &scalar{holder: holder, size: holder.Size(), signed: holder.IsSigned(), limits: limits, ranged: limits.Limited()}
	switch t := t.(type) {
	case *xtypes.Enum:
		s.signed = layout.SignedEnum(t)
		s.enum = &enum{names: map[int32]string{}, values: map[string]int32{}}
		for _, l := range t.Literals {
			s.enum.names[l.Value] = l.Name
			if l.Name != "" {
				s.enum.values[l.Name] = l.Value
			}
		}
		for s.enum.has(uint64(s.enum.dense)) {
			s.enum.dense++
		}
		if l := t.Default(); l != nil {
			s.initial = uint64(l.Value)
		}
	case *xtypes.Bitset:
		s.bitset = []*xtypes.Bitfield{}
		for _, f := range t.NamedFields() {
			field := *f
			field.Name = cmp.Or(f.Name, fmt.Sprint("field_", f.Position)) // a minimal TypeObject has no names
			s.bitset = append(s.bitset, &field)
			s.initial = withField(s.initial, f, s.constant(f.Default))
		}
	}
	return s
}

func (e *enum) has(bits uint64) bool {
	if uint32(bits) < e.dense {
		return true
	}
	_, ok := e.names[int32(bits)]
	return ok
}

func (e *enum) lookup(name string) (int32, bool) {
	value, ok := e.values[name]
	return value, ok
}

// widen returns the node bits of a plain scalar's encoded ones.
func (s *scalar) widen(bits uint64) uint64 {
	switch {
	case s.signed:
		return signExtend(bits, 8*s.size)
	case s.holder == xtypes.Bool:
		return min(bits, 1)
	}
	return bits
}

func signExtend(bits uint64, width int) uint64 {
	return uint64(int64(bits) << (64 - width) >> (64 - width))
}

func boolBits(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func (s *scalar) float(bits uint64) float64 {
	if s.holder == xtypes.Float32 {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

func (s *scalar) constant(v xtypes.Value) uint64 {
	switch v := v.(type) {
	case xtypes.BoolValue:
		return boolBits(bool(v))
	case xtypes.IntValue:
		return uint64(v)
	case xtypes.UintValue:
		return uint64(v)
	case xtypes.FloatValue:
		if s.holder == xtypes.Float32 {
			return uint64(math.Float32bits(float32(v)))
		}
		return math.Float64bits(float64(v))
	}
	return 0
}

func (s *scalar) reset(n *node) { n.bits = s.initial }

// less compares numbers as Go does, so NaN is within any range.
func (s *scalar) less(a, b uint64) bool {
	switch {
	case s.holder.IsFloat():
		return s.float(a) < s.float(b)
	case s.signed:
		return int64(a) < int64(b)
	}
	return a < b
}

func (s *scalar) outOfRange(bits uint64) bool {
	return s.limits.Min != nil && s.less(bits, s.constant(s.limits.Min)) ||
		s.limits.Max != nil && s.less(s.constant(s.limits.Max), bits)
}

// check fails the encoding if the type does not allow the value.
func (s *scalar) check(e *encoder, bits uint64) {
	if s.enum != nil && !s.enum.has(bits) {
		e.BadEnum(e.member, int32(bits))
	} else if s.ranged && s.outOfRange(bits) {
		e.OutOfRange(e.member, s.limits.String())
	}
}

func (s *scalar) encode(e *encoder, n *node) {
	if s.enum != nil || s.ranged {
		s.check(e, n.bits)
	}
	switch {
	case s.enum != nil:
		e.Enum(int32(n.bits), s.size)
	case s.holder == xtypes.Char16:
		e.WChar(uint16(n.bits))
	case s.size == 1:
		e.Uint8(uint8(n.bits))
	case s.size == 2:
		e.Uint16(uint16(n.bits))
	case s.size == 4:
		e.Uint32(uint32(n.bits))
	default:
		e.Uint64(n.bits)
	}
}

func (s *scalar) decode(d *decoder, n *node) {
	switch {
	case s.enum != nil:
		n.bits = uint64(d.Enum(s.size, s.signed))
		if !s.enum.has(n.bits) {
			d.BadEnum(d.member, int32(n.bits))
		}
	case s.holder == xtypes.Char16:
		n.bits = uint64(d.WChar())
	case !d.Has(s.size, s.size):
		n.bits = 0
	case s.size == 4:
		n.bits = s.widen(uint64(d.Take(4).Uint32(0)))
	case s.size == 8:
		n.bits = d.Take(8).Uint64(0)
	case s.size == 1:
		n.bits = s.widen(uint64(d.Take(1).Uint8(0)))
	default:
		n.bits = s.widen(uint64(d.Take(2).Uint16(0)))
	}
	if s.ranged && s.outOfRange(n.bits) {
		d.OutOfRange(d.member, s.limits.String())
	}
}

func (s *scalar) writeJSON(w *cdr.JSONWriter, n *node) { s.writeBits(w, n.bits) }

func (s *scalar) writeBits(w *cdr.JSONWriter, bits uint64) {
	switch {
	case s.enum != nil:
		w.Enum(s.enum.names[int32(bits)], int32(bits))
	case s.bitset != nil:
		w.BeginObject()
		for _, f := range s.bitset {
			field := bits >> f.Position & fieldMask(f)
			if f.Holder.IsSigned() {
				field = signExtend(field, int(f.Bits))
			}
			writePrimitive(w.Name(f.Name), f.Holder, field)
		}
		w.EndObject()
	default:
		writePrimitive(w, s.holder, bits)
	}
}

func fieldMask(f *xtypes.Bitfield) uint64 { return 1<<f.Bits - 1 }

func withField(bits uint64, f *xtypes.Bitfield, value uint64) uint64 {
	return bits&^(fieldMask(f)<<f.Position) | value&fieldMask(f)<<f.Position
}

func writePrimitive(w *cdr.JSONWriter, p xtypes.Primitive, bits uint64) {
	switch p {
	case xtypes.Bool:
		w.Bool(bits != 0)
	case xtypes.Float32:
		w.Float32(math.Float32frombits(uint32(bits)))
	case xtypes.Float64:
		w.Float64(math.Float64frombits(bits))
	case xtypes.Char8, xtypes.Char16:
		w.Char(uint16(bits))
	case xtypes.Int8, xtypes.Int16, xtypes.Int32, xtypes.Int64:
		w.Int(int64(bits))
	default:
		w.Uint(bits)
	}
}

func (s *scalar) readJSON(r *cdr.JSONReader, n *node) { n.bits = s.readBits(r) }

func (s *scalar) readBits(r *cdr.JSONReader) uint64 {
	switch {
	case s.enum != nil:
		return uint64(r.Enum(s.enum.lookup))
	case s.bitset == nil:
		return readPrimitive(r, s.holder, 8*s.size)
	}
	bits := s.initial
	r.BeginObject()
	for _, f := range s.bitset {
		if r.NonNull(f.Name) {
			bits = withField(bits, f, readPrimitive(r, f.Holder, int(f.Bits)))
		}
	}
	r.EndObject()
	return bits
}

func readPrimitive(r *cdr.JSONReader, p xtypes.Primitive, width int) uint64 {
	switch {
	case p == xtypes.Bool:
		return boolBits(r.Bool())
	case p == xtypes.Float32:
		return uint64(math.Float32bits(r.Float32()))
	case p == xtypes.Float64:
		return math.Float64bits(r.Float64())
	case p.IsChar():
		return uint64(r.Char(width))
	case p.IsSigned():
		return uint64(r.Int(width))
	}
	return r.Uint(width)
}
