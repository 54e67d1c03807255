package xtypes

import "slices"

// Consistency says how far a writer's type may differ from a reader's. The zero
// value is the default of XTypes' type consistency policy.
type Consistency struct {
	// DisallowCoercion demands the same members, names and bounds on both
	// sides, whatever the next four fields say.
	DisallowCoercion bool
	// CheckSequenceBounds refuses a writer whose sequences or maps can be
	// longer than the reader's. Otherwise only a sample that is gets dropped.
	CheckSequenceBounds bool
	// CheckStringBounds does the same for strings.
	CheckStringBounds bool
	// IgnoreMemberNames pairs members, branches and literals by number alone.
	IgnoreMemberNames bool
	// PreventWidening refuses a writer that lacks a non-optional member of the reader.
	PreventWidening bool

	// XCDR1 says that the writer sends XCDR1. Final and appendable types are
	// then the same bytes, and only the outermost type can grow.
	XCDR1 bool
	// Int8AsChar says that one side describes int8 as char and uint8 as octet,
	// as Cyclone DDS 0.10 does.
	Int8AsChar bool
	// WideEnums says that the writer sends every enum in 4 bytes, as Fast DDS does,
	// which also leaves their bit bounds out of its TypeObjects.
	WideEnums bool
}

// Assignable returns nil if a reader of one type can take the samples of a
// writer of the other (XTypes 1.3, 7.2.4), and otherwise a [*Mismatch].
//
// Vendors describe one IDL file in slightly different ways, so nested final
// types are compared by structure and not by hash, and union branches are paired
// by label and not by id.
func Assignable(reader, writer Type, c Consistency) error {
	if c.DisallowCoercion {
		c.IgnoreMemberNames = false
	}
	a := assigner{Consistency: c, assumed: map[pairing]bool{}}
	if m := a.check(reader, writer, outermost); m != nil {
		return m
	}
	return nil
}

// place is where in a sample a type is used.
type place uint8

const (
	outermost place = iota
	inKey
	elsewhere
)

// inner returns the place of the parts that a type at p is wholly made of.
func (p place) inner() place {
	if p == inKey {
		return inKey
	}
	return elsewhere
}

type pairing struct {
	reader, writer Type
	at             place
}

type assigner struct {
	Consistency
	// assumed holds the pairs that passed or are being checked, which ends recursion.
	assumed map[pairing]bool
}

func (a *assigner) check(reader, writer Type, at place) *Mismatch {
	reader, writer = Resolve(reader), Resolve(writer)
	pair := pairing{reader, writer, at}
	if reader == writer || a.assumed[pair] {
		return nil
	}
	if reader.Kind() != writer.Kind() {
		if a.sameBits(reader, writer) || a.sameBits(writer, reader) {
			return nil
		}
		return differs("is", describe(reader), describe(writer))
	}
	a.assumed[pair] = true
	switch r := reader.(type) {
	case *Struct:
		return a.structs(r, writer.(*Struct), at)
	case *Union:
		return a.unions(r, writer.(*Union), at)
	case *Enum:
		return a.enums(r, writer.(*Enum), at)
	case *Bitmask:
		return a.bitmasks(r, writer.(*Bitmask))
	case *Bitset:
		return a.bitsets(r, writer.(*Bitset))
	case *Fixed:
		if *r != *writer.(*Fixed) {
			return differs("is", reader, writer)
		}
	case *String:
		return a.bounds(r.Bound, writer.(*String).Bound, a.CheckStringBounds || at == inKey)
	case *Sequence:
		w := writer.(*Sequence)
		if m := a.bounds(r.Bound, w.Bound, a.CheckSequenceBounds || at == inKey); m != nil {
			return m
		}
		return a.elements(r.Elem.Type, w.Elem.Type, at)
	case *Map:
		return a.maps(r, writer.(*Map), at)
	case *Array:
		readerDims, readerElem := r.Flatten()
		writerDims, writerElem := writer.(*Array).Flatten()
		if !slices.Equal(readerDims, writerDims) {
			return differs("has dimensions", readerDims, writerDims)
		}
		return a.elements(readerElem.Type, writerElem.Type, at)
	}
	return nil
}

// sameBits reports whether x may stand for y although its kind is another.
func (a *assigner) sameBits(x, y Type) bool {
	if mask, ok := x.(*Bitmask); ok && !a.DisallowCoercion {
		x = mask.Holder()
	}
	return x == y || a.Int8AsChar && (x == Int8 && y == Char8 || x == Uint8 && y == Byte)
}

func (a *assigner) bounds(reader, writer uint32, checked bool) *Mismatch {
	shorter := reader != 0 && (writer == 0 || writer > reader)
	if checked && shorter || a.DisallowCoercion && reader != writer {
		return differs("is", describeBound(reader), describeBound(writer))
	}
	return nil
}

func (a *assigner) elements(reader, writer Type, at place) *Mismatch {
	reader, writer = Resolve(reader), Resolve(writer)
	// XCDR2 puts a header before a collection of bitmasks, and none before integers.
	if !a.XCDR1 && reader.Kind().IsPrimitive() != writer.Kind().IsPrimitive() {
		return differs("is", describe(reader), describe(writer)).within("[]")
	}
	return a.check(reader, writer, at.inner()).within("[]")
}

func (a *assigner) maps(r, w *Map, at place) *Mismatch {
	if m := a.bounds(r.Bound, w.Bound, a.CheckSequenceBounds || at == inKey); m != nil {
		return m
	}
	if m := a.check(r.Key.Type, w.Key.Type, at.inner()); m != nil {
		return m.within("[key]")
	}
	return a.elements(r.Elem.Type, w.Elem.Type, at)
}

// rules returns the extensibility by whose rules two aggregates are compared.
// If that is Final, why explains it.
func (a *assigner) rules(r, w Extensibility, at place) (rules Extensibility, why string, m *Mismatch) {
	switch {
	case r == w && r == Appendable && a.XCDR1 && at != outermost:
		return Final, "a nested type cannot grow in XCDR1", nil
	case r == w:
		return r, "the type is final", nil
	case a.XCDR1 && r != Mutable && w != Mutable:
		return Final, "the type is final on one side", nil
	}
	return 0, "", differs("is", r, w)
}
