package xtypes

import (
	"slices"
	"strings"
)

// Named is a declared type: an [Alias], [Enum], [Bitmask], [Bitset], [Struct] or [Union].
type Named interface {
	Type
	Declaration() *Decl
}

// Decl is what all declared types have.
type Decl struct {
	// Name is scoped, with no leading "::". A type built from a minimal
	// TypeObject has none.
	Name          string
	Extensibility Extensibility
	Nested        bool // @nested, or under @default_nested: not meant as a topic
	Notes
}

// Declaration implements [Named].
func (d *Decl) Declaration() *Decl { return d }

func (d *Decl) String() string { return d.Name }

// Alias is a typedef.
type Alias struct {
	Decl
	Target Type
	Constraints
}

// Enum is an enumeration.
type Enum struct {
	Decl
	BitBound uint16     // 1 to 32
	Literals []*Literal // in declaration order
	// IgnoreLiteralNames is set by @ignore_literal_names: only values count
	// when the enum is compared with another that has it too.
	IgnoreLiteralNames bool
}

// Literal is one value of an [Enum].
type Literal struct {
	Name      string // unscoped
	NameHash  NameHash
	Value     int32
	IsDefault bool // @default_literal
	Notes
}

// Bitmask is a set of named flags.
type Bitmask struct {
	Decl
	BitBound uint16  // 1 to 64
	Flags    []*Flag // in declaration order
}

// Flag is one bit of a [Bitmask].
type Flag struct {
	Name     string // unscoped
	NameHash NameHash
	Position uint16
	Notes
}

// Bitset is a run of small integers packed into one, the first in the lowest bits.
type Bitset struct {
	Decl
	Base   *Bitset
	Fields []*Bitfield // without the base's
}

// Bitfield is one field of a [Bitset].
type Bitfield struct {
	Name     string // empty, with a zero NameHash, for padding
	NameHash NameHash
	Position uint16 // of the lowest bit, counting the base's bits
	Bits     uint8
	Holder   Primitive // Bool, Byte or an integer
	Default  Value     // @default, or nil
	Notes
}

// Kind implements [Type].
func (*Alias) Kind() Kind { return KindAlias }

// Kind implements [Type].
func (*Enum) Kind() Kind { return KindEnum }

// Kind implements [Type].
func (*Bitmask) Kind() Kind { return KindBitmask }

// Kind implements [Type].
func (*Bitset) Kind() Kind { return KindBitset }

// Holder returns the signed integer that encodes the enum.
func (t *Enum) Holder() Primitive {
	switch {
	case t.BitBound <= 8:
		return Int8
	case t.BitBound <= 16:
		return Int16
	}
	return Int32
}

// Default returns the literal marked as the default, or else the first.
// It is nil only if there are no literals.
func (t *Enum) Default() *Literal {
	for _, l := range t.Literals {
		if l.IsDefault {
			return l
		}
	}
	if len(t.Literals) == 0 {
		return nil
	}
	return t.Literals[0]
}

// Literal returns the literal with the given value, or nil.
func (t *Enum) Literal(value int32) *Literal {
	for _, l := range t.Literals {
		if l.Value == value {
			return l
		}
	}
	return nil
}

// Holder returns the unsigned integer that encodes the bitmask.
func (t *Bitmask) Holder() Primitive { return UnsignedHolder(int(t.BitBound)) }

// AllFields returns the fields of t's bases and then its own.
func (t *Bitset) AllFields() []*Bitfield {
	if t.Base == nil {
		return t.Fields[:len(t.Fields):len(t.Fields)]
	}
	return append(t.Base.AllFields(), t.Fields...)
}

// NamedFields is [Bitset.AllFields] without the padding.
func (t *Bitset) NamedFields() []*Bitfield {
	return slices.DeleteFunc(slices.Clone(t.AllFields()), func(f *Bitfield) bool { return f.NameHash == NameHash{} })
}

// Bits returns the width of all fields, padding and the bases' included.
func (t *Bitset) Bits() int {
	bits := 0
	for _, f := range t.AllFields() {
		bits = max(bits, int(f.Position)+int(f.Bits))
	}
	return bits
}

// Holder returns the unsigned integer that encodes the bitset.
func (t *Bitset) Holder() Primitive { return UnsignedHolder(t.Bits()) }

const scopeSeparator = "::"

// SplitName returns the parts of a scoped name, outermost first.
func SplitName(scoped string) []string { return strings.Split(scoped, scopeSeparator) }

// JoinName returns name within scope, which may be empty.
func JoinName(scope, name string) string {
	if scope == "" {
		return name
	}
	return scope + scopeSeparator + name
}

// ScopeOf returns all but the last part of a scoped name.
func ScopeOf(scoped string) string {
	return scoped[:max(0, strings.LastIndex(scoped, scopeSeparator))]
}

// LocalName returns the last part of a scoped name.
func LocalName(scoped string) string { return scoped[strings.LastIndexByte(scoped, ':')+1:] }
