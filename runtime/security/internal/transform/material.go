// Package transform is the cryptographic plugin DDS:Crypto:AES-GCM-GMAC: key material, session
// keys, and the protection of payloads, submessages and messages.
//
// Everything is protected and verified in place, and only a change of session allocates.
// It has no goroutine and no lock, and nothing blocks. The formats are those of
// DDS-Security 1.2, section 10.5.
package transform

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"slices"
)

var be = binary.BigEndian

// Kind is a transformation.
type Kind uint32

// The transformations. GCM encrypts; GMAC only signs.
const (
	None Kind = iota
	AES128GMAC
	AES128GCM
	AES256GMAC
	AES256GCM
)

// Encrypts reports whether k hides what it protects.
func (k Kind) Encrypts() bool { return k == AES128GCM || k == AES256GCM }

func (k Kind) keySize() int {
	if k <= AES128GCM {
		return 16
	}
	return 32
}

// KeyID names a key among those of one participant.
type KeyID uint32

// ExchangeKeyID names the key that protects the exchange of all others.
const ExchangeKeyID KeyID = 0

// Material is what a receiver needs to open what one sender protects.
type Material struct {
	Kind Kind
	Salt []byte
	ID   KeyID
	Key  []byte
	// The receiver's key, known to one receiver only, proves who sent a message. Its id is 0 if there is none.
	ReceiverID  KeyID
	ReceiverKey []byte
}

// NewMaterial makes a random key.
func NewMaterial(kind Kind, id KeyID) Material {
	return Material{Kind: kind, Salt: random(kind.keySize()), ID: id, Key: random(kind.keySize())}
}

func random(size int) []byte {
	b := make([]byte, size)
	rand.Read(b)
	return b
}

// ExchangeMaterial derives the key-exchange key from the outcome of a handshake.
func ExchangeMaterial(challenge1, challenge2, secret []byte) Material {
	derive := func(first []byte, label string, second []byte) []byte {
		key := sha256.Sum256(slices.Concat(first, []byte(label), second))
		return mac(key[:], secret)
	}
	return Material{
		Kind: AES256GCM,
		ID:   ExchangeKeyID,
		Salt: derive(challenge1, "keyexchange salt", challenge2),
		Key:  derive(challenge2, "key exchange key", challenge1),
	}
}

func mac(key, data []byte) []byte {
	h := hmac.New(sha256.New, key)
	h.Write(data)
	return h.Sum(nil)
}

// Marshal returns the value of a crypto token.
func (m *Material) Marshal() []byte {
	var b []byte
	add := func(number uint32, octets []byte) {
		b = append(be.AppendUint32(be.AppendUint32(b, number), uint32(len(octets))), octets...)
	}
	add(uint32(m.Kind), m.Salt)
	add(uint32(m.ID), m.Key)
	add(uint32(m.ReceiverID), m.ReceiverKey)
	return b
}

var errMaterial = errors.New("malformed key material")

// ParseMaterial reads the value of a crypto token. Material of kind None holds no key.
func ParseMaterial(b []byte) (Material, error) {
	if len(b) < 4 || Kind(be.Uint32(b)) > AES256GCM {
		return Material{}, errMaterial
	}
	m := Material{Kind: Kind(be.Uint32(b))}
	if m.Kind == None {
		return m, nil
	}
	size := m.Kind.keySize()
	next := func() (number uint32, octets []byte) {
		if len(b) < 8 {
			return 0, nil
		}
		number = be.Uint32(b)
		if be.Uint32(b[4:]) != uint32(size) || len(b) < 8+size {
			b = nil
			return number, nil
		}
		octets, b = slices.Clone(b[8:8+size]), b[8+size:]
		return number, octets
	}
	_, m.Salt = next()
	id, key := next()
	receiverID, receiverKey := next()
	m.ID, m.Key = KeyID(id), key
	if receiverID != 0 {
		m.ReceiverID, m.ReceiverKey = KeyID(receiverID), receiverKey
	}
	if key == nil || receiverID != 0 && receiverKey == nil {
		return Material{}, errMaterial
	}
	return m, nil
}
