// Package xtypes is the model of DDS data types: those of IDL 4.2, with the
// properties that DDS-XTypes 1.3 gives them.
//
// A [Type] is a [Primitive] or a pointer to one of the concrete types here, so
// code that handles types is a type switch. Declared types are [Named] and are
// compared by pointer; a recursive type is a cycle of pointers. The model is the
// same whether it was compiled from IDL or received from a peer, and is not
// changed once built.
package xtypes

import (
	"fmt"
	"slices"
	"strings"
)

// Type is any data type. Only the types of this package are understood as one.
type Type interface {
	Kind() Kind
	// String returns the type as IDL refers to it: the scoped name of a
	// declared type, the spelling of any other.
	String() string
}

// String is a string or wstring.
type String struct {
	Wide  bool
	Bound uint32 // 0 is unbounded
}

// Fixed is a decimal of Digits digits, Scale of them after the point.
type Fixed struct{ Digits, Scale uint8 }

// Element is the use of a type as a collection's element or key.
type Element struct {
	Type         Type
	External     bool
	TryConstruct TryConstruct
}

// Sequence is a list of varying length.
type Sequence struct {
	Elem  Element
	Bound uint32 // 0 is unbounded
}

// Array is a list of fixed length, in one or more dimensions.
type Array struct {
	Elem Element
	Dims []uint32 // outermost first; none is 0
}

// Map is a set of keys, each with a value.
type Map struct {
	Key, Elem Element
	Bound     uint32 // 0 is unbounded
}

// Kind implements [Type].
func (t *String) Kind() Kind {
	if t.Wide {
		return KindString16
	}
	return KindString8
}

// Kind implements [Type].
func (*Fixed) Kind() Kind { return KindFixed }

// Kind implements [Type].
func (*Sequence) Kind() Kind { return KindSequence }

// Kind implements [Type].
func (*Array) Kind() Kind { return KindArray }

// Kind implements [Type].
func (*Map) Kind() Kind { return KindMap }

func (t *String) String() string {
	if t.Bound == 0 {
		return t.Kind().String()
	}
	return fmt.Sprintf("%v<%d>", t.Kind(), t.Bound)
}

func (t *Fixed) String() string { return fmt.Sprintf("fixed<%d, %d>", t.Digits, t.Scale) }

func (t *Sequence) String() string {
	return "sequence<" + t.Elem.Type.String() + closeBound(t.Bound)
}

func (t *Map) String() string {
	return "map<" + t.Key.Type.String() + ", " + t.Elem.Type.String() + closeBound(t.Bound)
}

func (t *Array) String() string {
	var b strings.Builder
	b.WriteString(t.Elem.Type.String())
	for _, n := range t.Dims {
		fmt.Fprintf(&b, "[%d]", n)
	}
	return b.String()
}

func closeBound(bound uint32) string {
	if bound == 0 {
		return ">"
	}
	return fmt.Sprintf(", %d>", bound)
}

// Size returns the encoded size in bytes: two digits a byte, and a sign.
func (t *Fixed) Size() int { return int(t.Digits)/2 + 1 }

// Len returns the number of elements in all dimensions, at most 1<<32.
func (t *Array) Len() uint64 {
	n := uint64(1)
	for _, d := range t.Dims {
		n = min(n*uint64(d), 1<<32)
	}
	return n
}

// Resolve returns t with any aliases at its top removed.
func Resolve(t Type) Type {
	for {
		a, ok := t.(*Alias)
		if !ok {
			return t
		}
		t = a.Target
	}
}

// Holder returns the primitive that encodes t, if t is a primitive, enum,
// bitmask or bitset, or an alias of one.
func Holder(t Type) (Primitive, bool) {
	switch t := Resolve(t).(type) {
	case Primitive:
		return t, true
	case *Enum:
		return t.Holder(), true
	case *Bitmask:
		return t.Holder(), true
	case *Bitset:
		return t.Holder(), true
	}
	return 0, false
}

// Flatten returns the dimensions of t and of the arrays that it is an array of,
// and the innermost element. An external element is a value of its own, and ends them.
func (t *Array) Flatten() (dims []uint32, elem Element) {
	dims, elem = t.Dims, t.Elem
	for !elem.External {
		inner, ok := Resolve(elem.Type).(*Array)
		if !ok {
			break
		}
		dims, elem = slices.Concat(dims, inner.Dims), inner.Elem
	}
	return dims, elem
}
