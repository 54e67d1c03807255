package dds

import "github.com/zdds-go/zdds/runtime/internal/wire"

// GUID names a participant, writer or reader throughout a domain. An endpoint's has its participant's Prefix.
type GUID struct {
	Prefix GUIDPrefix
	Entity EntityID
}

func guidOf(g wire.GUID) GUID { return GUID{GUIDPrefix(g.Prefix), EntityID(g.Entity)} }

func (g GUID) toWire() wire.GUID {
	return wire.GUID{Prefix: wire.GUIDPrefix(g.Prefix), Entity: wire.EntityID(g.Entity)}
}

// Participant returns the GUID of the participant that g belongs to.
func (g GUID) Participant() GUID { return guidOf(g.toWire().Participant()) }

// Bytes returns the form that RTPS sends.
func (g GUID) Bytes() [16]byte { return g.toWire().Bytes() }

// Compare orders GUIDs by their Bytes.
func (g GUID) Compare(other GUID) int { return g.toWire().Compare(other.toWire()) }

// String gives the prefix and the entity in hex, with a dot between them.
func (g GUID) String() string { return g.toWire().String() }

// MarshalText gives the same text as String.
func (g GUID) MarshalText() ([]byte, error) { return []byte(g.String()), nil }

// GUIDPrefix names a participant.
type GUIDPrefix [12]byte

// String gives the prefix in hex.
func (p GUIDPrefix) String() string { return wire.GUIDPrefix(p).String() }

// MarshalText gives the same text as String.
func (p GUIDPrefix) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// EntityID names an entity within a participant: a three-byte key, then the kind.
type EntityID uint32

// EntityKind says what sort of entity an EntityID names, by the numbers of RTPS 2.5, 9.3.1.2.
type EntityKind uint8

// Kind returns the last byte of id, less the two bits that say who defined the entity.
func (id EntityID) Kind() EntityKind { return EntityKind(wire.EntityID(id).Kind()) }

// IsUser reports whether the entity is an application's: not built in, nor a vendor's.
func (id EntityID) IsUser() bool { return wire.EntityID(id).IsUser() }

// IsWriter reports whether id names a writer.
func (id EntityID) IsWriter() bool { return wire.EntityID(id).IsWriter() }

// IsReader reports whether id names a reader.
func (id EntityID) IsReader() bool { return wire.EntityID(id).IsReader() }

// IsKeyed reports whether id names an endpoint whose type has a key.
func (id EntityID) IsKeyed() bool { return wire.EntityID(id).IsKeyed() }

// String gives the id in hex.
func (id EntityID) String() string { return wire.EntityID(id).String() }

// Instance names one key of a topic: it is the key's hash, as cdr.KeyHash gives it.
// A type without a key has the zero Instance alone.
type Instance [16]byte

// String gives the hash in hex.
func (i Instance) String() string { return wire.KeyHash(i).String() }

// MarshalText gives the same text as String.
func (i Instance) MarshalText() ([]byte, error) { return []byte(i.String()), nil }
