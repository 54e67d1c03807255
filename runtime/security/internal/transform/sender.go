package transform

import (
	"encoding/binary"
	"sync/atomic"

	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// sessionBits makes a session end after about a million uses, or 64 GiB at most.
const sessionBits = 20

// nonces never repeat, because each holds a 64-bit count of the key's uses. The random
// start keeps apart the two participants that share a key-exchange key.
type nonces struct {
	firstSession uint32
	firstSuffix  uint64
	used         atomic.Uint64
}

func (n *nonces) session(use uint64) uint32 { return n.firstSession + uint32(use>>sessionBits) }

func (n *nonces) appendNext(b []byte) []byte {
	use := n.used.Add(1) - 1
	return be.AppendUint64(be.AppendUint32(b, n.session(use)), n.firstSuffix+use)
}

// Sender protects with one key. It is safe for concurrent use.
type Sender struct {
	material         Material
	nonces           *nonces
	common, receiver *masterKey
}

// NewSender starts to use m, which no other Sender of this participant may use.
func NewSender(m Material) *Sender {
	start := random(nonceSize)
	n := &nonces{firstSession: be.Uint32(start), firstSuffix: be.Uint64(start[4:])}
	return &Sender{material: m, nonces: n, common: m.commonKey(), receiver: m.receiverKey()}
}

// WithOrigin returns a Sender of the same key that also proves its origin to one receiver.
func (s *Sender) WithOrigin(id KeyID) *Sender {
	one := *s
	one.material.ReceiverID, one.material.ReceiverKey = id, random(len(s.material.Key))
	one.receiver = one.material.receiverKey()
	return &one
}

// Material returns what a receiver needs.
func (s *Sender) Material() Material { return s.material }

// Made reports whether e bears one of this Sender's nonces. Under a key that two
// participants share, that tells a reflected message from the other's.
func (s *Sender) Made(e *Envelope) bool {
	use := e.Counter() - s.nonces.firstSuffix
	return use < s.nonces.used.Load() && be.Uint32(e.nonce) == s.nonces.session(use)
}

// Open is an envelope that is being filled.
type Open struct {
	level          Level
	nonce, content int // offsets
}

// Begin appends the start of an envelope. The caller appends the content, a multiple of
// four bytes, and calls End. Envelopes nest.
func (s *Sender) Begin(b []byte, level Level) ([]byte, Open) {
	if level != Payload {
		b = wire.AppendSubmessageHeader(b, wire.SubmessageKind(level), 0, headerSize)
	}
	b = be.AppendUint32(be.AppendUint32(b, uint32(s.material.Kind)), uint32(s.material.ID))
	nonce := len(b)
	b = s.nonces.appendNext(b)
	if s.material.Kind.Encrypts() {
		if level != Payload {
			b = wire.AppendSubmessageHeader(b, KindBody, 0, 0)
		}
		b = be.AppendUint32(b, 0)
	}
	return b, Open{level, nonce, len(b)}
}

// End protects what has been appended since Begin.
func (s *Sender) End(b []byte, o Open) []byte {
	nonce, content := b[o.nonce:][:nonceSize], b[o.content:]
	if s.material.Kind.Encrypts() {
		be.PutUint32(b[o.content-lengthSize:], uint32(len(content)))
		if o.level != Payload {
			binary.LittleEndian.PutUint16(b[o.content-lengthSize-2:], uint16(lengthSize+len(content)))
		}
		b = s.common.protect(b[:o.content], nonce, content, nil)
	} else {
		b = s.common.protect(b, nonce, nil, content)
	}
	if o.level == Payload {
		return be.AppendUint32(b, 0)
	}

	// GCM leaves the tag where the postfix has its header.
	end := len(b) - tagSize
	tag, receivers := [tagSize]byte(b[end:]), 0
	if s.receiver != nil {
		receivers = 1
	}
	b = wire.AppendSubmessageHeader(b[:end], o.level.postfix(), 0, footerSize+receivers*receiverTagSize)
	b = be.AppendUint32(append(b, tag[:]...), uint32(receivers))
	if s.receiver != nil {
		signed := b[len(b)-footerSize:][:tagSize]
		b = s.receiver.protect(be.AppendUint32(b, uint32(s.material.ReceiverID)), nonce, nil, signed)
	}
	return b
}
