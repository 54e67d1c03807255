package wire

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"fmt"
)

// GUIDPrefix names a participant. The zero prefix means "anyone".
type GUIDPrefix [12]byte

func (p GUIDPrefix) String() string { return hex.EncodeToString(p[:]) }

// MarshalText gives the prefix in hex.
func (p GUIDPrefix) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// EntityID names an entity within a participant: a three-byte key, then the kind (9.3.1.2).
// It is never byte-swapped on the wire.
type EntityID uint32

// The entities that RTPS and XTypes predefine.
const (
	EntityUnknown             EntityID = 0
	EntityParticipant         EntityID = 0x000001c1
	EntityPublicationsWriter  EntityID = 0x000003c2
	EntityPublicationsReader  EntityID = 0x000003c7
	EntitySubscriptionsWriter EntityID = 0x000004c2
	EntitySubscriptionsReader EntityID = 0x000004c7
	EntitySPDPWriter          EntityID = 0x000100c2
	EntitySPDPReader          EntityID = 0x000100c7
	EntityLivelinessWriter    EntityID = 0x000200c2
	EntityLivelinessReader    EntityID = 0x000200c7
	EntityTypeRequestWriter   EntityID = 0x000300c3
	EntityTypeRequestReader   EntityID = 0x000300c4
	EntityTypeReplyWriter     EntityID = 0x000301c3
	EntityTypeReplyReader     EntityID = 0x000301c4
)

// The entities that DDS-Security predefines for discovery and liveliness.
const (
	EntitySecurePublicationsWriter  EntityID = 0xff0003c2
	EntitySecurePublicationsReader  EntityID = 0xff0003c7
	EntitySecureSubscriptionsWriter EntityID = 0xff0004c2
	EntitySecureSubscriptionsReader EntityID = 0xff0004c7
	EntitySecureSPDPWriter          EntityID = 0xff0101c2
	EntitySecureSPDPReader          EntityID = 0xff0101c7
	EntitySecureLivelinessWriter    EntityID = 0xff0200c2
	EntitySecureLivelinessReader    EntityID = 0xff0200c7
)

// EntityKind is the last byte of an EntityID, less the two bits that say who defined it.
type EntityKind uint8

// The kinds of endpoint.
const (
	KindKeyedWriter   EntityKind = 0x02
	KindKeylessWriter EntityKind = 0x03
	KindKeylessReader EntityKind = 0x04
	KindKeyedReader   EntityKind = 0x07
)

// MaxEntityKey is the largest key of an EntityID.
const MaxEntityKey = 1<<24 - 1

// UserEntity makes the id of an entity that the application created.
func UserEntity(key uint32, kind EntityKind) EntityID { return EntityID(key<<8 | uint32(kind)) }

// Kind returns what sort of entity id names.
func (id EntityID) Kind() EntityKind { return EntityKind(id & 0x3f) }

// IsUser reports whether the entity is an application's: not built in, nor a vendor's.
func (id EntityID) IsUser() bool { return id&0xc0 == 0 }

// IsWriter reports whether id names a writer.
func (id EntityID) IsWriter() bool {
	return id.Kind() == KindKeyedWriter || id.Kind() == KindKeylessWriter
}

// IsReader reports whether id names a reader.
func (id EntityID) IsReader() bool {
	return id.Kind() == KindKeyedReader || id.Kind() == KindKeylessReader
}

// IsKeyed reports whether id names an endpoint whose type has a key.
func (id EntityID) IsKeyed() bool {
	return id.Kind() == KindKeyedWriter || id.Kind() == KindKeyedReader
}

func (id EntityID) String() string { return fmt.Sprintf("%08x", uint32(id)) }

func entityID(b []byte) EntityID { return EntityID(binary.BigEndian.Uint32(b)) }

func (id EntityID) append(b []byte) []byte { return binary.BigEndian.AppendUint32(b, uint32(id)) }

// GUID names a participant or an endpoint throughout a domain (9.3.1).
type GUID struct {
	Prefix GUIDPrefix
	Entity EntityID
}

// GUIDFrom reads a GUID from its wire form.
func GUIDFrom(b [16]byte) GUID { return GUID{GUIDPrefix(b[:12]), entityID(b[12:])} }

// Bytes returns the wire form.
func (g GUID) Bytes() (b [16]byte) {
	copy(b[:], g.Prefix[:])
	binary.BigEndian.PutUint32(b[12:], uint32(g.Entity))
	return b
}

// Compare orders GUIDs by their wire form.
func (g GUID) Compare(other GUID) int {
	return cmp.Or(bytes.Compare(g.Prefix[:], other.Prefix[:]), cmp.Compare(g.Entity, other.Entity))
}

// Participant returns the GUID of the participant that g belongs to.
func (g GUID) Participant() GUID { return GUID{g.Prefix, EntityParticipant} }

func (g GUID) String() string { return g.Prefix.String() + "." + g.Entity.String() }

// MarshalText gives the same text as String.
func (g GUID) MarshalText() ([]byte, error) { return []byte(g.String()), nil }
