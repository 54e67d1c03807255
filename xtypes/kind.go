package xtypes

import "strconv"

// Kind is the category of a type. Its values are XTypes' TK_* codes.
type Kind uint8

// The kinds of type.
const (
	KindNone     Kind = 0x00
	KindBool     Kind = 0x01
	KindByte     Kind = 0x02
	KindInt16    Kind = 0x03
	KindInt32    Kind = 0x04
	KindInt64    Kind = 0x05
	KindUint16   Kind = 0x06
	KindUint32   Kind = 0x07
	KindUint64   Kind = 0x08
	KindFloat32  Kind = 0x09
	KindFloat64  Kind = 0x0a
	KindFloat128 Kind = 0x0b
	KindInt8     Kind = 0x0c
	KindUint8    Kind = 0x0d
	KindChar8    Kind = 0x10
	KindChar16   Kind = 0x11
	KindString8  Kind = 0x20
	KindString16 Kind = 0x21
	KindAlias    Kind = 0x30
	KindEnum     Kind = 0x40
	KindBitmask  Kind = 0x41
	KindStruct   Kind = 0x51
	KindUnion    Kind = 0x52
	KindBitset   Kind = 0x53
	KindSequence Kind = 0x60
	KindArray    Kind = 0x61
	KindMap      Kind = 0x62

	// KindFixed is IDL's fixed-point decimal. XTypes has no code for it, so a
	// type that holds one has no TypeObject.
	KindFixed Kind = 0xff
)

var kindNames = [...]string{
	KindNone: "none", KindBool: "boolean", KindByte: "octet",
	KindInt8: "int8", KindInt16: "int16", KindInt32: "int32", KindInt64: "int64",
	KindUint8: "uint8", KindUint16: "uint16", KindUint32: "uint32", KindUint64: "uint64",
	KindFloat32: "float", KindFloat64: "double", KindFloat128: "long double",
	KindChar8: "char", KindChar16: "wchar", KindString8: "string", KindString16: "wstring",
	KindAlias: "typedef", KindEnum: "enum", KindBitmask: "bitmask",
	KindStruct: "struct", KindUnion: "union", KindBitset: "bitset",
	KindSequence: "sequence", KindArray: "array", KindMap: "map",
}

// String returns the kind's IDL keyword.
func (k Kind) String() string {
	switch {
	case k == KindFixed:
		return "fixed"
	case int(k) < len(kindNames) && kindNames[k] != "":
		return kindNames[k]
	}
	return "kind " + strconv.Itoa(int(k))
}

// IsPrimitive reports whether k is the kind of a [Primitive].
func (k Kind) IsPrimitive() bool { return Primitive(k).Size() != 0 }

// Primitive is a boolean, number or character type.
type Primitive Kind

// The primitive types.
const (
	Bool     = Primitive(KindBool)
	Byte     = Primitive(KindByte)
	Int8     = Primitive(KindInt8)
	Int16    = Primitive(KindInt16)
	Int32    = Primitive(KindInt32)
	Int64    = Primitive(KindInt64)
	Uint8    = Primitive(KindUint8)
	Uint16   = Primitive(KindUint16)
	Uint32   = Primitive(KindUint32)
	Uint64   = Primitive(KindUint64)
	Float32  = Primitive(KindFloat32)
	Float64  = Primitive(KindFloat64)
	Float128 = Primitive(KindFloat128)
	Char8    = Primitive(KindChar8)
	Char16   = Primitive(KindChar16)
)

// Kind implements [Type].
func (p Primitive) Kind() Kind { return Kind(p) }

func (p Primitive) String() string { return Kind(p).String() }

// Size returns the encoded size in bytes.
func (p Primitive) Size() int {
	switch p {
	case Bool, Byte, Int8, Uint8, Char8:
		return 1
	case Int16, Uint16, Char16:
		return 2
	case Int32, Uint32, Float32:
		return 4
	case Int64, Uint64, Float64:
		return 8
	case Float128:
		return 16
	}
	return 0
}

// IsSigned reports whether p is a signed integer.
func (p Primitive) IsSigned() bool { return p == Int8 || p == Int16 || p == Int32 || p == Int64 }

// IsUnsigned reports whether p is an unsigned integer or octet.
func (p Primitive) IsUnsigned() bool {
	return p == Byte || p == Uint8 || p == Uint16 || p == Uint32 || p == Uint64
}

// IsInteger reports whether p is a signed or unsigned integer, or octet.
func (p Primitive) IsInteger() bool { return p.IsSigned() || p.IsUnsigned() }

// IsFloat reports whether p is a floating-point type.
func (p Primitive) IsFloat() bool { return p == Float32 || p == Float64 || p == Float128 }

// IsChar reports whether p is char or wchar.
func (p Primitive) IsChar() bool { return p == Char8 || p == Char16 }

// UnsignedHolder returns the smallest unsigned integer of at least the given bits.
func UnsignedHolder(bits int) Primitive {
	switch {
	case bits <= 8:
		return Uint8
	case bits <= 16:
		return Uint16
	case bits <= 32:
		return Uint32
	}
	return Uint64
}
