// Package token holds the messages and tokens that secured participants exchange.
package token

import (
	"bytes"

	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

//go:generate go tool zddsgen -codecs-only token.idl

// The classes of message.
const (
	AuthRequest     = "dds.sec.auth_request"
	Auth            = "dds.sec.auth"
	ParticipantKeys = "dds.sec.participant_crypto_tokens"
	WriterKeys      = "dds.sec.datawriter_crypto_tokens"
	ReaderKeys      = "dds.sec.datareader_crypto_tokens"
	// Renewal is zdds's own, and the class of its token too.
	Renewal = "zdds.sec.renewal:1"
)

// The classes of token. They are version 1.1's, since Cyclone DDS refuses later ones.
const (
	IdentityClass    = "DDS:Auth:PKI-DH:1.0"
	PermissionsClass = "DDS:Access:Permissions:1.0"
	KeyClass         = "DDS:Crypto:AES_GCM_GMAC"
)

// Value returns the first binary property of that name, or nil.
func (h *DataHolder) Value(name string) []byte {
	for _, p := range h.BinaryProperties {
		if p.Name == name {
			return p.Value
		}
	}
	return nil
}

// Text is like Value, for a string, which some vendors end with a NUL.
func (h *DataHolder) Text(name string) string { return string(bytes.TrimRight(h.Value(name), "\x00")) }

const payloadHeaderSize = 4

// Bare returns m in XCDR1 with no payload header and no final padding, as it is hashed,
// signed, or put in a discovery parameter.
func Bare(m cdr.Message, order wire.ByteOrder) ([]byte, error) {
	b, err := cdr.Format{Encoding: cdr.XCDR1, BigEndian: order == wire.BigEndian}.Append(nil, m)
	if err != nil {
		return nil, err
	}
	padding := int(b[payloadHeaderSize-1] & 3)
	return b[payloadHeaderSize : len(b)-padding], nil
}

// ParseBare is the reverse of Bare.
func ParseBare(b []byte, order wire.ByteOrder, m cdr.Message) error {
	header := make([]byte, payloadHeaderSize)
	if order == wire.LittleEndian {
		header[1] = 1
	}
	return cdr.Unmarshal(append(header, b...), m)
}
