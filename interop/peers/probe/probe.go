// Package probe holds the Go form of the types that every peer has built in.
package probe

import "github.com/zdds-go/zdds/xtypes/cdr"

//go:generate go tool zddsgen ../probe.idl

// FixedSize is the encoded size of a KeyedSeq or KeylessSeq without baggage.
const FixedSize = 12

// Pointer is a pointer to one of the types, all of which begin with the same members.
type Pointer[T any] interface {
	*T
	cdr.Message
	Members() (seq, key *uint32, baggage *[]byte)
}

// Members returns the members that the types have in common.
func (v *KeyedSeq) Members() (seq, key *uint32, baggage *[]byte) {
	return &v.Seq, &v.Keyval, &v.Baggage
}

// Members returns the members that the types have in common.
func (v *KeylessSeq) Members() (seq, key *uint32, baggage *[]byte) {
	return &v.Seq, &v.Keyval, &v.Baggage
}

// Members returns the members that the types have in common.
func (v *Route) Members() (seq, key *uint32, baggage *[]byte) { return &v.Seq, &v.Keyval, &v.Baggage }
