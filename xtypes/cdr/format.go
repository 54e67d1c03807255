package cdr

import "sync"

// Format is how a payload is written.
type Format struct {
	Encoding  Encoding
	Dialect   Dialect
	BigEndian bool
}

const (
	headerSize = 4
	maxPadding = 3
)

// Size returns an upper bound on the size of m's payload: it allows for the most
// padding and the longest member headers that the value could need.
func (f Format) Size(m Message) int { return headerSize + m.SizeCDR(f) + maxPadding }

// Append appends m's payload, with its header and padding, to dst. It allocates
// only if dst is too small. After an error it returns dst at its old length.
func (f Format) Append(dst []byte, m Message) ([]byte, error) {
	return m.MarshalCDR(dst, Mode{format: f})
}

// AppendWithin is like Append, but fails with [ErrLimit] if the payload takes more than limit
// bytes. It does not copy a string or an array that would pass the limit.
func (f Format) AppendWithin(dst []byte, m Message, limit uint32) ([]byte, error) {
	b, err := m.MarshalCDR(dst, Mode{format: f, limit: limit})
	if err == nil && uint64(len(b)-len(dst)) > uint64(limit) {
		return b[:len(dst)], ErrLimit
	}
	return b, err
}

// Produces reports whether a payload has the header and the padding that Append gives a value of a type.
// It cannot tell the dialect, which a payload does not show.
func (f Format) Produces(payload []byte, t *Type) bool {
	return len(payload) >= headerSize && len(payload)%4 == 0 && payload[0] == 0 && payload[1] == f.identifier(t) && payload[2] == 0
}

// identifier is the second byte of a payload's header.
func (f Format) identifier(t *Type) byte {
	id := encapsulation(f.Encoding, t.Extensibility)
	if !f.BigEndian {
		id++
	}
	return id
}

// Unmarshal is like the function [Unmarshal], for a payload in dialect d.
func (d Dialect) Unmarshal(payload []byte, m Message) error {
	return m.UnmarshalCDR(payload, Mode{format: Format{Dialect: d}})
}

var scratch = sync.Pool{New: func() any { return new([]byte) }}

// Measure implements SizeCDR by encoding m, for types whose size is no simple sum.
func (f Format) Measure(m Message) int {
	buf := scratch.Get().(*[]byte)
	defer scratch.Put(buf)
	*buf, _ = f.Append((*buf)[:0], m) // the error comes again when m is written
	return max(0, len(*buf)-headerSize)
}

// encapsulation returns the second byte of a big-endian payload's header.
// Little endian adds 1.
func encapsulation(e Encoding, x Extensibility) byte {
	if e == XCDR2 {
		return 6 + 2*byte(x)
	}
	return byte(x) & 2
}

// Framing says whether a collection has a DHEADER in XCDR2.
type Framing uint8

const (
	// Plain collections, those of primitives, have none.
	Plain Framing = iota
	// Enumerated collections, of enums or bitmasks, have one except in [FastDDS3].
	Enumerated
	// Delimited collections, all the others, have one.
	Delimited
)

// LengthCode says how an XCDR2 member header gives the member's length.
type LengthCode uint8

// The length codes of members that are not primitives. With all but the first,
// the member's own first word serves as the length.
const (
	OwnLength LengthCode = 4 + iota // a length follows the header
	ByteCount                       // the member starts with a count of its further bytes
	WordCount                       // ... of 4-byte elements
	LongCount                       // ... of 8-byte elements
)

// MustUnderstand is added to the id of a member that no reader may skip.
const MustUnderstand = 1 << 31

// FirstLongID is the least member id that needs XCDR1's long member header.
const FirstLongID = 0x3f00

const (
	idMask = 0x0fffffff

	pidMask           = 0x3fff
	pidMustUnderstand = 0x4000
	pidVendor         = 0x8000
	pidExtended       = 0x3f01
	pidSentinel       = 0x0001
	pidListEnd        = 0x3f02
	pidIgnore         = 0x3f03
)

// layout is the state that encoding and decoding have in common.
type layout struct {
	buf       []byte
	pos       int
	origin    int // what alignment counts from
	alignMask int // 7 in XCDR1, 3 in XCDR2
	depth     int
	typ       *Type
	err       error
	dialect   Dialect
	big       bool
	xcdr2     bool
	bare      bool
}

func (l *layout) setFormat(f Format, form form) {
	l.dialect, l.big, l.xcdr2 = f.Dialect, f.BigEndian, f.Encoding == XCDR2
	l.bare = form >= bareKeys
	mask := 7
	if f.Encoding == XCDR2 {
		mask = 3
	}
	l.alignMask = mask
}

// aligned returns the next position at which a value of the given alignment can start.
func (l *layout) aligned(align int) int {
	return l.pos + (l.origin-l.pos)&(align-1)&l.alignMask
}

func (l *layout) hasHeader(f Framing) bool {
	return l.xcdr2 && (f == Delimited || f == Enumerated && l.dialect != FastDDS3)
}

// keepsOrigin reports whether alignment stays restarted after an XCDR1 member that has a header.
func (l *layout) keepsOrigin() bool { return l.dialect == FastDDS3 || l.typ.NestsAppendable }

// Bare reports whether a key's members come in id order and unframed, rather
// than in declaration order. The calls that frame structs and members then do nothing.
func (l *layout) Bare() bool { return l.bare }

// Leave ends a successful Enter.
func (l *layout) Leave() { l.depth-- }

// enumSize returns the size of an enum whose bit bound asks for size bytes.
func (l *layout) enumSize(size int) int {
	if l.dialect != Standard {
		return 4
	}
	return size
}

// wideSize returns the size of a wide character.
func (l *layout) wideSize() int {
	if l.dialect == FastDDS2 {
		return 4
	}
	return 2
}
