package cdr

import "errors"

// SupportsZddsgenV1 is named by every generated file. It goes away when this
// package can no longer run such files, which then fail to build.
const SupportsZddsgenV1 = true

// MaxDepth is how deeply the values of a recursive type may nest.
const MaxDepth = 1000

var (
	// ErrMalformed is wrapped by the error for a payload that breaks the rules of its encoding.
	ErrMalformed = errors.New("malformed payload")
	// ErrValue is wrapped by the error for a value that its type does not allow,
	// such as a string over its bound, whether it is being written or read.
	ErrValue = errors.New("invalid value")
	// ErrLimit is the error of [Format.AppendWithin] for a payload that is too large.
	ErrLimit = errors.New("the payload is past its limit")
)

// Encoding is a version of the extended CDR encoding.
type Encoding uint8

// The encodings. The zero value is neither.
const (
	XCDR1 Encoding = 1 + iota
	XCDR2
)

func (e Encoding) String() string {
	switch e {
	case XCDR1:
		return "XCDR1"
	case XCDR2:
		return "XCDR2"
	}
	return "no encoding"
}

// Dialect chooses among the layouts of the few types on which vendors disagree.
type Dialect uint8

const (
	// Standard is the layout of the specification and of Cyclone DDS.
	Standard Dialect = iota
	// FastDDS2 is the layout of Fast-CDR 1 and of ROS 2. Every enum and wide
	// character takes four bytes, and a wstring counts characters.
	FastDDS2
	// FastDDS3 is the layout of Fast-CDR 2. Every enum takes four bytes, a
	// wstring counts characters, collections of enums and bitmasks have no
	// DHEADER, and alignment stays restarted after an XCDR1 member header.
	FastDDS3
)

// Extensibility is the framing of a struct or union. It has the values of the
// model's, which generated code would otherwise have to link.
type Extensibility uint8

// The kinds of extensibility.
const (
	Final Extensibility = iota
	Appendable
	Mutable
)

func (x Extensibility) String() string {
	switch x {
	case Appendable:
		return "appendable"
	case Mutable:
		return "mutable"
	}
	return "final"
}

// Type describes a struct or union. It is static data and must not be changed.
type Type struct {
	// Name is the scoped IDL name.
	Name          string
	Extensibility Extensibility
	// Keyed is set if topics of the type have instances.
	Keyed bool
	// ShortKey is set if every possible key fits in a key hash.
	ShortKey bool
	// Encoding is what writers use unless told otherwise.
	Encoding Encoding
	// XCDR1 and XCDR2 say which encodings topics of the type may use.
	XCDR1, XCDR2 bool
	// NestsAppendable is set if the type holds or extends an appendable one, other
	// than as an optional. Cyclone DDS has no XCDR1 for such a type, so in every
	// dialect its XCDR1 is aligned as [FastDDS3] is.
	NestsAppendable bool
	// OptionalTail is how many bytes at the end of a final type an older ROS leaves out. They are read as zeros.
	OptionalTail int
	// TypeObjects and Uses are read by package typeobject. Uses holds nil
	// pointers to the structs, unions and enums that TypeObjects refers to.
	TypeObjects string
	Uses        []Described
}

// Described is a pointer to a type that has a description. A generated type
// answers on a nil pointer too. That of an enum has only a name and TypeObjects.
type Described interface{ CDRType() *Type }

// Message is a pointer to a generated struct or union, or a dynamic value.
// Its methods are for this package to call, and for zddsgen to write.
type Message interface {
	Described
	// SizeCDR bounds the size of the encoded value, less the payload's header and padding.
	SizeCDR(f Format) int
	// MarshalCDR runs an [Encoder] over the value or its key, as m says.
	MarshalCDR(dst []byte, m Mode) ([]byte, error)
	// UnmarshalCDR runs a [Decoder] over the value or its key, as m says.
	UnmarshalCDR(payload []byte, m Mode) error
}

// Mode carries a request through a [Message] to its [Encoder] or [Decoder].
type Mode struct {
	format Format
	form   form
	options
	// limit is the most bytes that an Encoder may write, or zero. With inPlace, it is instead
	// the room at the start of the buffer, before the sequence that already lies there.
	limit uint32
}

type options struct {
	tailAdded bool // the payload is a copy, with zeros for its type's OptionalTail
	inPlace   bool // sequences of numbers are left where they lie, and not copied
}

// form is what a payload holds, and how.
type form uint8

const (
	wholeSample  form = iota
	keysOfSample      // a whole sample, of which only the key is wanted
	declaredKeys      // key members in declaration order, framed as their types are
	bareKeys          // key members in id order, with no struct or member framed
	identity          // bare keys with no encapsulation header or padding
)

// KeyOnly reports whether only the key is wanted.
func (m Mode) KeyOnly() bool { return m.form != wholeSample }

// KeyOfSample reports whether the key is to be read out of a whole sample.
func (m Mode) KeyOfSample() bool { return m.form == keysOfSample }

// Marshal returns m as a little-endian payload, with its header and padding.
func Marshal(m Message, e Encoding) ([]byte, error) {
	f := Format{Encoding: e}
	return f.Append(make([]byte, 0, f.Size(m)), m)
}

// Unmarshal decodes a payload of any encoding and byte order into m. It reuses
// m's memory, leaves nothing of m's old value and keeps no part of payload.
// After an error m holds an unspecified value.
func Unmarshal(payload []byte, m Message) error { return Standard.Unmarshal(payload, m) }
