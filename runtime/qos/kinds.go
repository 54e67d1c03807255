package qos

import (
	"strconv"
	"strings"

	"github.com/zdds-go/zdds/xtypes/cdr"
)

// Reliability says whether lost samples are sent again.
type Reliability uint8

// The kinds of reliability.
const (
	// BestAvailable makes a writer reliable. A reader takes each writer at its best:
	// reliably from a reliable one, and what arrives from a best-effort one.
	BestAvailable Reliability = iota
	BestEffort
	Reliable // on a reader, it refuses best-effort writers
)

// Durability says whether a reader gets samples written before it matched.
type Durability uint8

// The kinds of durability, weakest first. A writer can offer the last two only if its participant
// has a store, and keeps its history there for either.
const (
	Volatile       Durability = iota // only what is written after the match
	TransientLocal                   // for a reliable reader also the writer's history, while the writer lives
	Transient
	Persistent
)

// Liveliness says what shows that a writer is alive.
type Liveliness uint8

// The kinds of liveliness, weakest first.
const (
	Automatic           Liveliness = iota // its participant is running
	ManualByParticipant                   // a write or an assertion anywhere in its participant
	ManualByTopic                         // a write or an assertion by the writer itself
)

// Ownership says whether several writers can update one instance.
type Ownership uint8

// The kinds of ownership. A writer and a reader must agree.
const (
	Shared    Ownership = iota
	Exclusive           // readers hear only the strongest live writer of each instance
)

// DestinationOrder says which of two samples of an instance is the newer.
type DestinationOrder uint8

// The kinds of destination order, weakest first.
const (
	ByReception DestinationOrder = iota
	BySource                     // a sample stamped earlier than its instance's latest is dropped
)

// AccessScope is the span of a [Presentation].
type AccessScope uint8

// The access scopes, narrowest first.
const (
	InstanceScope AccessScope = iota
	TopicScope
	GroupScope
)

// Presentation takes part in matching only. Coherent and Ordered
// describe other vendors' endpoints, and are refused on a zdds one.
type Presentation struct {
	Scope             AccessScope
	Coherent, Ordered bool
}

// Layout is a way to encode wide strings, and enums of other than 32 bits or in collections.
type Layout uint8

// The layouts, which are the dialects of package cdr. The first is also the unset one,
// which gives way to that of each peer's vendor.
const (
	StandardLayout = Layout(cdr.Standard)
	FastDDS2Layout = Layout(cdr.FastDDS2)
	FastDDS3Layout = Layout(cdr.FastDDS3)
)

// Representation is a set of encodings, joined with |.
type Representation uint8

// The encodings, with the values of XTypes' DataRepresentationMask.
const (
	XCDR1 Representation = 1 << iota
	XML                  // seen on other vendors' endpoints only
	XCDR2
	UnknownRepresentation // any other that a peer announces
)

// TypeConsistency tightens or loosens XTypes' assignability rules. Zero is the specification's default.
type TypeConsistency struct {
	// DisallowCoercion accepts only a type equivalent to the reader's.
	DisallowCoercion bool
	// CheckSequenceBounds and CheckStringBounds refuse a writer whose bound exceeds the reader's.
	CheckSequenceBounds, CheckStringBounds bool
	// IgnoreMemberNames pairs members by id alone.
	IgnoreMemberNames bool
	// PreventWidening refuses a writer whose type lacks a non-optional member of the reader's.
	PreventWidening bool
	// RequireTypeInformation refuses a writer that announces only its type's name.
	RequireTypeInformation bool
}

// kindName gives a constant's name, or the number of a value that has none.
func kindName(value uint8, names ...string) string {
	if int(value) < len(names) {
		return names[value]
	}
	return strconv.Itoa(int(value))
}

func (k Reliability) String() string {
	return kindName(uint8(k), "BestAvailable", "BestEffort", "Reliable")
}

func (k Durability) String() string {
	return kindName(uint8(k), "Volatile", "TransientLocal", "Transient", "Persistent")
}

func (k Liveliness) String() string {
	return kindName(uint8(k), "Automatic", "ManualByParticipant", "ManualByTopic")
}

func (k Ownership) String() string { return kindName(uint8(k), "Shared", "Exclusive") }

func (k DestinationOrder) String() string { return kindName(uint8(k), "ByReception", "BySource") }

func (k AccessScope) String() string {
	return kindName(uint8(k), "InstanceScope", "TopicScope", "GroupScope")
}

func (k Layout) String() string {
	return kindName(uint8(k), "StandardLayout", "FastDDS2Layout", "FastDDS3Layout")
}

func (p Presentation) String() string {
	text := p.Scope.String()
	if p.Coherent {
		text += "+Coherent"
	}
	if p.Ordered {
		text += "+Ordered"
	}
	return text
}

func (r Representation) String() string {
	if r == 0 {
		return "default"
	}
	var names []string
	for bit, name := range []string{"XCDR1", "XML", "XCDR2"} {
		if r&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	if r >= UnknownRepresentation {
		names = append(names, "unknown")
	}
	return strings.Join(names, "|")
}
