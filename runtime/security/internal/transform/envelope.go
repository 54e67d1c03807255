package transform

import "github.com/zdds-go/zdds/runtime/internal/wire"

// The submessages that DDS-Security adds to RTPS.
const (
	KindBody           wire.SubmessageKind = 0x30
	KindPrefix         wire.SubmessageKind = 0x31
	KindPostfix        wire.SubmessageKind = 0x32
	KindMessagePrefix  wire.SubmessageKind = 0x33
	KindMessagePostfix wire.SubmessageKind = 0x34
)

// Level says what is protected. It is the kind of the submessage that opens the envelope.
type Level wire.SubmessageKind

// The levels. A payload's envelope has no submessages of its own.
const (
	Payload    Level = 0
	Submessage       = Level(KindPrefix)
	Message          = Level(KindMessagePrefix)
)

func (l Level) postfix() wire.SubmessageKind { return wire.SubmessageKind(l) + 1 }

const (
	nonceSize       = 12
	headerSize      = 8 + nonceSize // after the kind and the key id
	lengthSize      = 4
	tagSize         = 16
	footerSize      = tagSize + lengthSize
	receiverTagSize = 4 + tagSize
)

// Overhead is the most that protecting for one receiver adds at this level.
func (l Level) Overhead() int {
	const payload = headerSize + lengthSize + footerSize
	if l == Payload {
		return payload
	}
	return payload + 3*wire.SubmessageHeaderSize + receiverTagSize
}

// Envelope is something protected, taken apart but not yet verified. It aliases its input.
type Envelope struct {
	Kind Kind
	ID   KeyID

	nonce, tag, receiverTags []byte
	content                  []byte // has room for a tag after it, if encrypted
	// slack is how much earlier a signed payload may end. Fast DDS pads after the tag, and no length is given.
	slack int
}

// Counter returns the nonce's suffix, which a Sender counts up from a random start.
func (e *Envelope) Counter() uint64 { return be.Uint64(e.nonce[4:]) }

// Parse reads the envelope at the start of b and returns what follows it. A payload's fills b.
func (e *Envelope) Parse(b []byte, level Level) (rest []byte, ok bool) {
	if level == Payload {
		return nil, e.parsePayload(b)
	}
	var s wire.Submessage
	b, err := s.Parse(b)
	if err != nil || s.Kind != wire.SubmessageKind(level) || !e.parseHeader(s.Body) {
		return nil, false
	}
	content, count := b, 0
	e.slack = 0
	for ; ; count++ {
		rest, err = s.Parse(b)
		if err != nil {
			return nil, false
		}
		if s.Kind == level.postfix() {
			break
		}
		b = rest
	}
	e.content = content[:len(content)-len(b)]
	if !e.parseFooter(s.Body) || count != 1 && (level == Submessage || e.Kind.Encrypts()) {
		return nil, false
	}
	if e.Kind.Encrypts() {
		if _, err := s.Parse(e.content); err != nil || s.Kind != KindBody || !e.parseCiphertext(s.Body) {
			return nil, false
		}
	}
	return rest, true
}

func (e *Envelope) parsePayload(b []byte) bool {
	if len(b) < headerSize+footerSize || !e.parseHeader(b) {
		return false
	}
	b = b[headerSize:]
	e.content, e.receiverTags = b[:len(b)-footerSize], nil
	e.slack = min(len(e.content), 3)
	if e.Kind.Encrypts() {
		if !e.parseCiphertext(e.content) {
			return false
		}
		b = b[lengthSize:]
	}
	// The count that follows is always zero, and vendors align it differently.
	e.tag = b[len(e.content):][:tagSize]
	return true
}

func (e *Envelope) parseHeader(b []byte) bool {
	if len(b) < headerSize {
		return false
	}
	e.Kind, e.ID, e.nonce = Kind(be.Uint32(b)), KeyID(be.Uint32(b[4:])), b[8:headerSize]
	return true
}

func (e *Envelope) parseCiphertext(b []byte) bool {
	if len(b) < lengthSize || be.Uint32(b) > uint32(len(b)-lengthSize) {
		return false
	}
	e.content = b[lengthSize:][:be.Uint32(b)]
	return true
}

func (e *Envelope) parseFooter(b []byte) bool {
	if len(b) < footerSize {
		return false
	}
	count := be.Uint32(b[tagSize:])
	if count > uint32((len(b)-footerSize)/receiverTagSize) {
		return false
	}
	e.tag, e.receiverTags = b[:tagSize], b[footerSize:][:count*receiverTagSize]
	return true
}
