package dynamic

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// A Field is a part of a [Value], to read until the value next changes.
// A method that does not suit the part's type returns its zero result.
type Field struct {
	codec codec // nil for an absent optional
	node  *node
}

// Field returns the part of v at a path such as "pose.position.x" or "ranges[3]".
// A union has the selected branch and "_d", and a map has its keys as names.
// An array of several dimensions takes one index, which counts all its elements.
func (v *Value) Field(path string) (Field, error) {
	if v.typ == nil {
		return Field{}, ErrNoType
	}
	f := Field{v.typ.whole.codec, v.view()}
	for step := range strings.FieldsFuncSeq(path, endsStep) {
		var found bool
		f, found = f.part(step)
		if !found {
			return Field{}, fmt.Errorf("dynamic: this %q has no %q on the path %q", v.typ.desc.Name, step, path)
		}
	}
	return f, nil
}

func endsStep(r rune) bool { return r == '.' || r == '[' || r == ']' }

func (s *slot) field(n *node) Field {
	p, ok := s.codec.(*pointer)
	switch {
	case !ok:
		return Field{s.codec, n}
	case p.optional && len(n.parts) == 0:
		return Field{}
	}
	return Field{p.target.codec, p.value(n)}
}

func (f Field) part(step string) (Field, bool) {
	switch c := f.codec.(type) {
	case *structure:
		if m := c.member(step); m != nil {
			return m.field(m.node(f.node.parts)), true
		}
	case *union:
		if step == cdr.DiscriminatorName {
			return c.discriminator.field(&f.node.parts[discriminatorPart]), true
		} else if m := c.selected(f.node); m != nil && m.name == step {
			return m.field(&f.node.parts[branchPart]), true
		}
	case *list:
		if i, err := strconv.Atoi(step); err == nil && 0 <= i && i < f.Len() {
			return f.Index(i), true
		}
	case *mapping:
		for i := range f.node.parts {
			if entry := &f.node.parts[i]; c.key.field(entry).String() == step {
				return c.elem.field(&entry.parts[0]), true
			}
		}
	}
	return Field{}, false
}

// Present reports whether f has a value, which an optional member may lack.
func (f Field) Present() bool { return f.codec != nil }

// Len returns the number of elements in a sequence, array or map.
func (f Field) Len() int {
	switch c := f.codec.(type) {
	case *list:
		return c.length(f.node)
	case *mapping:
		return len(f.node.parts)
	}
	return 0
}

// Index returns an element of a sequence or array. It panics if i is out of range.
func (f Field) Index(i int) Field {
	l, ok := f.codec.(*list)
	switch {
	case !ok:
		return Field{}
	case l.plain != nil:
		return Field{l.plain, &node{bits: l.plain.widen(f.node.numbers.at(i))}}
	}
	return l.elem.field(&f.node.parts[i])
}

// Uint returns the value of an integer, character, enum, bitmask or bitset, or 1 for true.
func (f Field) Uint() uint64 {
	if s, ok := f.codec.(*scalar); ok && !s.holder.IsFloat() {
		return f.node.bits
	}
	return 0
}

// Int is [Field.Uint] for signed values.
func (f Field) Int() int64 { return int64(f.Uint()) }

// Bool returns the value of a boolean.
func (f Field) Bool() bool {
	s, ok := f.codec.(*scalar)
	return ok && s.holder == xtypes.Bool && f.node.bits != 0
}

// Float returns the value of a float, double or integer.
func (f Field) Float() float64 {
	switch s, ok := f.codec.(*scalar); {
	case ok && s.holder.IsFloat():
		return s.float(f.node.bits)
	case ok && s.signed:
		return float64(f.Int())
	}
	return float64(f.Uint())
}

// Bytes returns a sequence or array of octets, in the value's own memory.
func (f Field) Bytes() []byte {
	if l, ok := f.codec.(*list); ok && l.octets {
		return *wordsOf[uint8](f.node)
	}
	return nil
}

// String returns the text of a string, the name of an enum's literal, or the
// JSON form of anything else.
func (f Field) String() string {
	if _, ok := f.codec.(*text); ok {
		return f.node.text
	} else if s, ok := f.codec.(*scalar); ok && s.enum != nil && s.enum.names[int32(f.node.bits)] != "" {
		return s.enum.names[int32(f.node.bits)]
	}
	return jsonString(f.MarshalJSON())
}

// MarshalJSON returns f's JSON form.
func (f Field) MarshalJSON() ([]byte, error) { return cdr.AppendJSON(nil, fieldJSON(f)) }

// fieldJSON is a Field as a [cdr.JSONMessage].
type fieldJSON Field

func (f fieldJSON) DecodeJSON(r *cdr.JSONReader) { f.codec.readJSON(r, f.node) }

func (f fieldJSON) EncodeJSON(w *cdr.JSONWriter) {
	if f.codec == nil {
		w.Null()
	} else {
		f.codec.writeJSON(w, f.node)
	}
}

func jsonString(text []byte, err error) string {
	if err != nil {
		return err.Error()
	}
	return string(text)
}
