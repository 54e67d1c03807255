package transform

import (
	"crypto/aes"
	"crypto/cipher"
	"slices"
	"sync/atomic"
)

// sessionID is opaque: vendors count it in different byte orders.
type sessionID [4]byte

type session struct {
	id sessionID
	cipher.AEAD
}

// masterKey derives session keys, and remembers the one in use.
type masterKey struct {
	key, context []byte
	current      atomic.Pointer[session]
}

func (m *Material) commonKey() *masterKey {
	return &masterKey{key: m.Key, context: slices.Concat([]byte("SessionKey"), m.Salt)}
}

// receiverKey returns nil if m has none.
func (m *Material) receiverKey() *masterKey {
	if m.ReceiverID == 0 {
		return nil
	}
	return &masterKey{key: m.ReceiverKey, context: slices.Concat([]byte("SessionReceiverKey"), m.Salt)}
}

// session returns the key for a nonce, which starts with the session's id.
func (k *masterKey) session(nonce []byte) *session {
	if s := k.current.Load(); s != nil && s.id == sessionID(nonce) {
		return s
	}
	return k.derive(sessionID(nonce))
}

func (k *masterKey) derive(id sessionID) *session {
	block, err := aes.NewCipher(mac(k.key, slices.Concat(k.context, id[:]))[:len(k.key)])
	if err != nil {
		panic(err) // key sizes are checked when material is parsed
	}
	aead, err := cipher.NewGCM(block)
	if err != nil {
		panic(err)
	}
	return &session{id, aead}
}

func (k *masterKey) keep(s *session) {
	if k.current.Load() != s {
		k.current.Store(s)
	}
}

func (k *masterKey) protect(dst, nonce, plaintext, signed []byte) []byte {
	s := k.session(nonce)
	k.keep(s)
	return s.Seal(dst, nonce, plaintext, signed)
}

// open decrypts in place. Only a genuine message can change the remembered session.
func (k *masterKey) open(nonce, ciphertextAndTag, signed []byte) bool {
	s := k.session(nonce)
	if _, err := s.Open(ciphertextAndTag[:0], nonce, ciphertextAndTag, signed); err != nil {
		return false
	}
	k.keep(s)
	return true
}
