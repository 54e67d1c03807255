package filter

import (
	"math"
	"slices"
	"unicode/utf8"

	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// Sample is a payload that filters of one type are applied to. It keeps the members that they
// have read, so that many filters cost little more than one. The zero Sample is ready for Reset.
type Sample struct {
	payload []byte
	mode    cdr.Mode
	cached  []cachedField
	spare   value  // a member that is not cached
	scratch []byte // characters, in UTF-8
	decoder cdr.Decoder

	// The state of one filter's test.
	typ     *cdr.Type
	work    int64 // that is left
	foreign bool
	failed  bool // the payload is malformed or lacks a member, or the work has run out
}

type cachedField struct {
	name string
	value
}

// Reset starts on a payload, which must not change until the next call.
func (s *Sample) Reset(payload []byte, dialect cdr.Dialect) {
	clear(s.cached)
	s.payload, s.mode, s.cached, s.spare, s.scratch = payload, dialect.Mode(), s.cached[:0], value{}, s.scratch[:0]
	s.decoder = cdr.Decoder{}
}

func (s *Sample) begin(t *cdr.Type, work int64, foreign bool) {
	s.typ, s.work, s.foreign, s.failed = t, work, foreign, false
}

// spend reports whether the test may go on.
func (s *Sample) spend(steps int) bool {
	s.work -= int64(steps)
	s.failed = s.failed || s.work < 0
	return !s.failed
}

// valueOf returns a value that is good until the next call.
func (s *Sample) valueOf(o *operand) *value {
	f := o.field
	if f == nil {
		return &o.value
	}
	for i := range s.cached {
		if s.cached[i].name == f.name {
			return &s.cached[i].value
		}
	}
	s.decoder = cdr.Decoder{}
	s.decoder.Begin(s.payload, s.mode, s.typ)
	s.decoder.Skim(true)
	s.spare = s.read(f)
	s.failed = s.failed || s.decoder.Broken()
	if !s.failed && len(s.cached) < maxCached {
		s.cached = append(s.cached, cachedField{f.name, s.spare})
	}
	return &s.spare
}

func (s *Sample) read(f *field) value {
	t := f.root
	for _, index := range f.path {
		var found bool
		switch {
		case t.element != nil:
			t, found = t.element, s.seekElement(t, index)
		case t.union != nil:
			t, found = t.members[index].shape, s.seekBranch(t, index)
		default:
			t, found = t.members[index].shape, s.seekMember(t, index)
		}
		if !found {
			return value{}
		}
	}
	return s.readLeaf(t)
}

// The seek methods move the decoder to an element, a member or a branch, and report whether the sample has it.

func (s *Sample) seekElement(t *shape, index int) bool {
	_, length := s.beginCollection(t)
	if index >= length {
		return false
	}
	s.skipElements(t, index)
	return true
}

func (s *Sample) beginCollection(t *shape) (f cdr.Frame, length int) {
	f = s.decoder.BeginCollection(t.framing)
	if t.dims != nil {
		return f, t.count
	}
	return f, s.decoder.Length(t.element.size)
}

func (s *Sample) seekMember(t *shape, index int) bool {
	d, m := &s.decoder, &t.members[index]
	if t.extensibility == xtypes.Mutable {
		var found cdr.Members
		d.BeginMutable(&found)
		for s.spend(1) && d.NextMember(&found) {
			if found.ID == m.ID {
				return true
			}
		}
		return s.lacks(m)
	}
	frame := s.beginOrdered(t)
	s.skipMembers(frame, t.members[:index])
	if !d.More(frame, m.align) {
		return s.lacks(m)
	}
	if m.Optional {
		_, present := d.BeginOptional()
		return present
	}
	return true
}

// lacks notes that the payload does not have a member. Unless that is optional, the test fails,
// because the member then has a default that only the type's codec knows.
func (s *Sample) lacks(m *member) (found bool) {
	s.failed = s.failed || !m.Optional
	return false
}

func (s *Sample) beginOrdered(t *shape) cdr.Frame {
	if t.extensibility == xtypes.Appendable {
		return s.decoder.BeginAppendable()
	}
	return cdr.Frame{}
}

func (s *Sample) seekBranch(t *shape, index int) bool {
	d, mutable := &s.decoder, t.extensibility == xtypes.Mutable
	var found cdr.Members
	if mutable {
		d.BeginMutable(&found)
	}
	frame := s.beginOrdered(t)
	follows := func(m *member) bool { return (!mutable || d.NextMember(&found)) && d.More(frame, m.align) }
	switch {
	case !follows(&t.members[0]):
		return s.lacks(&t.members[0])
	case index == 0:
		return true
	case s.selectBranch(t) != index:
		return false
	}
	return follows(&t.members[index]) || s.lacks(&t.members[index])
}

// selectBranch reads a discriminator, and returns the index of the member that it selects, or 0.
func (s *Sample) selectBranch(t *shape) int {
	s.spend(len(t.members) / bytesPerStep)
	return 1 + slices.Index(t.union.Branches, t.union.Select(int64(s.readBits(t.members[0].shape))))
}

func (s *Sample) readLeaf(t *shape) value {
	d, start := &s.decoder, len(s.scratch)
	switch {
	case t.element != nil:
		_, length := s.beginCollection(t)
		return value{kind: octets, text: d.Octets(length)}
	case t.model.Kind() == xtypes.KindString8:
		characters := d.Text()
		s.spend(len(characters) / bytesPerStep)
		return value{kind: text, text: characters}
	case t.isString:
		s.scratch = d.AppendWString(s.scratch)
		s.spend(len(s.scratch) - start)
		return value{kind: text, text: s.scratch[start:]}
	}
	switch bits := s.readBits(t); {
	case t.holder == xtypes.Char8 || t.holder == xtypes.Char16:
		if bits != 0 {
			s.scratch = utf8.AppendRune(s.scratch, rune(bits))
		}
		return value{kind: text, text: s.scratch[start:]}
	case t.holder == xtypes.Float32:
		return floatValue(float64(math.Float32frombits(uint32(bits))))
	case t.holder == xtypes.Float64:
		return floatValue(math.Float64frombits(bits))
	case t.signed:
		return signedValue(int64(bits))
	default:
		return value{kind: natural, bits: bits}
	}
}

// readBits reads a type that has a holder, and extends its sign.
func (s *Sample) readBits(t *shape) (bits uint64) {
	switch d := &s.decoder; {
	case t.isEnum:
		return uint64(d.Enum(t.holder.Size(), t.signed))
	case t.holder == xtypes.Char16:
		return uint64(d.WChar())
	case t.holder == xtypes.Bool:
		return uint64(min(d.Uint8(), 1))
	case t.size == 1:
		bits = uint64(d.Uint8())
	case t.size == 2:
		bits = uint64(d.Uint16())
	case t.size == 4:
		bits = uint64(d.Uint32())
	default:
		return d.Uint64()
	}
	if unused := 64 - 8*t.size; t.signed {
		return uint64(int64(bits) << unused >> unused)
	}
	return bits
}
