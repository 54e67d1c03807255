package wire

import "fmt"

// ProtocolVersion is a version of RTPS.
type ProtocolVersion struct{ Major, Minor uint8 }

// Version is the version that zdds speaks.
var Version = ProtocolVersion{2, 5}

func (v ProtocolVersion) String() string { return fmt.Sprintf("%d.%d", v.Major, v.Minor) }

// MarshalText gives the same text as String.
func (v ProtocolVersion) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// VendorID names an implementation of DDS.
type VendorID uint16

// HeaderSize is the length of a Header on the wire.
const HeaderSize = 20

// Header starts every message (9.4.4).
type Header struct {
	Version ProtocolVersion
	Vendor  VendorID
	Prefix  GUIDPrefix
}

// Parse reads the header of a message and returns its submessages.
func (h *Header) Parse(message []byte) (submessages []byte, err error) {
	if len(message) < HeaderSize || string(message[:4]) != "RTPS" {
		return nil, ErrMalformed
	}
	return message[HeaderSize:], h.parseSource(message[4:])
}

func (h *Header) parseSource(b []byte) error {
	*h = Header{ProtocolVersion{b[0], b[1]}, VendorID(BigEndian.Uint16(b[2:])), GUIDPrefix(b[4:16])}
	if h.Version.Major != Version.Major {
		return ErrMalformed
	}
	return nil
}

// Append starts a message.
func (h *Header) Append(b []byte) []byte { return h.appendSource(append(b, "RTPS"...)) }

func (h *Header) appendSource(b []byte) []byte {
	b = append(b, h.Version.Major, h.Version.Minor)
	return append(BigEndian.AppendUint16(b, uint16(h.Vendor)), h.Prefix[:]...)
}

// SubmessageKind is the first byte of a submessage.
type SubmessageKind uint8

// The kinds of submessage. Those from 0x80 mean something only under the sender's vendor id.
const (
	KindHeaderExtension SubmessageKind = 0x00
	KindPad             SubmessageKind = 0x01
	KindAckNack         SubmessageKind = 0x06
	KindHeartbeat       SubmessageKind = 0x07
	KindGap             SubmessageKind = 0x08
	KindInfoTS          SubmessageKind = 0x09
	KindInfoSrc         SubmessageKind = 0x0c
	KindInfoReplyIP4    SubmessageKind = 0x0d
	KindInfoDst         SubmessageKind = 0x0e
	KindInfoReply       SubmessageKind = 0x0f
	KindNackFrag        SubmessageKind = 0x12
	KindHeartbeatFrag   SubmessageKind = 0x13
	KindData            SubmessageKind = 0x15
	KindDataFrag        SubmessageKind = 0x16
	KindReceipt         SubmessageKind = 0xa7
)

// SubmessageHeaderSize is the length of a submessage's kind, flags and length.
const SubmessageHeaderSize = 4

const flagLittleEndian = 0x01

// Submessage is one part of a message, not yet interpreted (9.4.5.1).
type Submessage struct {
	Kind  SubmessageKind
	Flags uint8
	Body  []byte
}

// Order returns the byte order of the body.
func (s *Submessage) Order() ByteOrder { return s.Flags&flagLittleEndian == 0 }

// Parse reads the first submessage of b and returns what follows it.
func (s *Submessage) Parse(b []byte) (rest []byte, err error) {
	if len(b) < SubmessageHeaderSize {
		return nil, ErrMalformed
	}
	s.Kind, s.Flags = SubmessageKind(b[0]), b[1]
	length, b := int(s.Order().Uint16(b[2:])), b[SubmessageHeaderSize:]
	if length == 0 && s.Kind != KindPad && s.Kind != KindInfoTS {
		length = len(b)
	}
	if length > len(b) {
		return nil, ErrMalformed
	}
	s.Body = b[:length]
	return b[length:], nil
}

// AppendSubmessageHeader starts a little-endian submessage whose body has the given length.
func AppendSubmessageHeader(b []byte, kind SubmessageKind, flags uint8, length int) []byte {
	return le.AppendUint32(b, uint32(kind)|uint32(flags|flagLittleEndian)<<8|uint32(length)<<16)
}

// AppendPad appends a PAD submessage of size bytes in all, a positive multiple of four.
func AppendPad(b []byte, size int) []byte {
	size -= SubmessageHeaderSize
	return append(AppendSubmessageHeader(b, KindPad, 0, size), make([]byte, size)...)
}

// Endpoints are the reader and the writer that a submessage passes between.
// A writer may leave the reader unknown, which means each that matches.
type Endpoints struct{ Reader, Writer EntityID }

func endpoints(b []byte) Endpoints { return Endpoints{entityID(b), entityID(b[4:])} }

func (e Endpoints) appendIDs(b []byte) []byte { return e.Writer.append(e.Reader.append(b)) }

// Count orders a sender's control submessages (9.4.2.13). It wraps.
type Count int32

// After reports whether c was issued later than other.
func (c Count) After(other Count) bool { return c-other > 0 }

func flagIf(set bool, flag uint8) uint8 {
	if set {
		return flag
	}
	return 0
}
