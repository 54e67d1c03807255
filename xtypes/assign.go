package xtypes

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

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
}

// Mismatch says why a reader's type is not assignable from a writer's.
type Mismatch struct {
	// Member is the path to the member that differs, such as "route[].speed".
	// It is empty if the types differ as a whole.
	Member string
	Reason string
}

// Error returns the member and the reason, with a peer's control characters escaped.
func (m *Mismatch) Error() string {
	text := "the type " + m.Reason
	if m.Member != "" {
		text = "member " + m.Member + " " + m.Reason
	}
	quoted := strconv.QuoteToGraphic(text)
	return quoted[1 : len(quoted)-1]
}

func mismatch(format string, args ...any) *Mismatch {
	return &Mismatch{Reason: fmt.Sprintf(format, args...)}
}

func differs[T any](what string, reader, writer T) *Mismatch {
	return mismatch("%s %v in the reader and %v in the writer", what, reader, writer)
}

// only reports a property that holds on one side.
func only(what string, inReader bool) *Mismatch {
	if inReader {
		return mismatch("%s in the reader only", what)
	}
	return mismatch("%s in the writer only", what)
}

// within puts a step in front of the path of m, which may be nil.
func (m *Mismatch) within(step string) *Mismatch {
	if m != nil {
		if m.Member != "" && !strings.HasPrefix(m.Member, "[") {
			step += "."
		}
		m.Member = step + m.Member
	}
	return m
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
		if w := writer.(*Bitmask); r.BitBound != w.BitBound {
			return differs("has a bit bound of", r.BitBound, w.BitBound)
		}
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
		return a.elements(readerElem, writerElem, at)
	}
	return nil
}

// Flatten returns the dimensions of t followed by those of any arrays that are
// its elements, and the innermost element with aliases resolved.
func (t *Array) Flatten() (dims []uint32, elem Type) {
	for ok := true; ok; t, ok = elem.(*Array) {
		dims, elem = append(dims, t.Dims...), Resolve(t.Elem.Type)
	}
	return dims, elem
}

// sameBits reports whether x may stand for y although its kind is another.
func (a *assigner) sameBits(x, y Type) bool {
	if mask, ok := x.(*Bitmask); ok && !a.DisallowCoercion {
		x = mask.Holder()
	}
	return x == y || a.Int8AsChar && (x == Int8 && y == Char8 || x == Uint8 && y == Byte)
}

func describe(t Type) string {
	if named, ok := t.(Named); ok {
		return strings.TrimSpace(t.Kind().String() + " " + named.Declaration().Name)
	}
	return t.String()
}

func (a *assigner) bounds(reader, writer uint32, checked bool) *Mismatch {
	shorter := reader != 0 && (writer == 0 || writer > reader)
	if checked && shorter || a.DisallowCoercion && reader != writer {
		return differs("is", describeBound(reader), describeBound(writer))
	}
	return nil
}

func describeBound(bound uint32) string {
	if bound == 0 {
		return "unbounded"
	}
	return fmt.Sprint("bounded by ", bound)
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

func (a *assigner) enums(r, w *Enum, at place) *Mismatch {
	if r.Holder() != w.Holder() {
		return differs("has a bit bound of", r.BitBound, w.BitBound)
	}
	closed := a.DisallowCoercion || r.Extensibility == Final || w.Extensibility == Final
	byValue, byName := map[int32]*Literal{}, map[NameHash]*Literal{}
	for _, l := range r.Literals {
		byValue[l.Value], byName[l.NameHash] = l, l
	}
	for _, l := range w.Literals {
		same, namesake := byValue[l.Value], byName[l.NameHash]
		switch {
		case a.IgnoreMemberNames || r.IgnoreLiteralNames || w.IgnoreLiteralNames || same == namesake:
		case same != nil:
			return differs(fmt.Sprintf("calls the value %d", l.Value), spell(same.Name, same.NameHash), spell(l.Name, l.NameHash))
		default:
			return differs("gives "+spell(namesake.Name, l.NameHash)+" the value", namesake.Value, l.Value)
		}
		if same == nil && (closed || at == inKey) {
			return only("has the literal "+spell(l.Name, l.NameHash), false)
		}
		delete(byValue, l.Value)
	}
	for _, l := range r.Literals {
		if closed && byValue[l.Value] != nil {
			return only("has the literal "+spell(l.Name, l.NameHash), true)
		}
	}
	return nil
}

func (a *assigner) bitsets(r, w *Bitset) *Mismatch {
	if r.Holder() != w.Holder() {
		return differs("is held in", r.Holder(), w.Holder())
	}
	for i, sides := range [][2]*Bitset{{r, w}, {w, r}} {
		others := sides[1].AllFields()
		for _, f := range sides[0].AllFields() {
			if f.NameHash != (NameHash{}) && !slices.ContainsFunc(others, func(o *Bitfield) bool {
				return o.Position == f.Position && o.Bits == f.Bits && (a.IgnoreMemberNames || o.NameHash == f.NameHash)
			}) {
				return only(fmt.Sprintf("has %d bits at position %d", f.Bits, f.Position), i == 0).within(spell(f.Name, f.NameHash))
			}
		}
	}
	return nil
}

// spell returns a name, or its hash if a minimal TypeObject gave no more.
func spell(name string, hash NameHash) string {
	if name == "" {
		return fmt.Sprintf("#%x", hash[:])
	}
	return name
}
