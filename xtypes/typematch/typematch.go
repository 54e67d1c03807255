// Package typematch decides whether a writer and a reader agree on their type: by
// the types themselves or by their names (XTypes 1.3, 7.6.3.4.2), as far as each
// can see the other's. The runtime matches by it, and zdds doctor explains by it.
package typematch

import (
	"errors"
	"fmt"

	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/typeobject"
)

// Visibility says who is shown an endpoint's type, and not only its name.
type Visibility uint8

// The visibilities.
const (
	NameOnly Visibility = iota
	Public
	Private // shown only to zdds, since no release of Cyclone DDS may see it
	Renamed // shown only to zdds, since other vendors would disregard the name that the user chose
	Recent  // shown only to zdds and to Cyclone DDS 11, since 0.10 must not see it
)

// VisibilityOf returns how zdds shows the type of an endpoint that goes by typeName.
func VisibilityOf(typeName string, t xtypes.Named) Visibility {
	switch {
	case typeName != t.Declaration().Name:
		return Renamed
	case typeobject.OldCycloneProblem(t) == "":
		return Public
	case typeobject.SuitsRecentCyclone(t):
		return Recent
	}
	return Private
}

// Endpoint is what counts of a writer or reader, besides its type.
type Endpoint struct {
	TypeName   string
	Visibility Visibility
	Keyed      bool
	ZDDS       bool
	// MatchesByName says that its vendor ignores others' types, or is shown none.
	MatchesByName bool
	// SeesRecent says that it is shown the types whose visibility is Recent.
	SeesRecent bool
	// Int8AsChar says that its vendor describes int8 as char and uint8 as octet.
	Int8AsChar bool
}

func (e Endpoint) sees(other Endpoint) bool {
	return e.ZDDS || other.Visibility == Public && !e.MatchesByName || other.Visibility == Recent && e.SeesRecent
}

// Policy is a reader's qos.TypeConsistency, which converts to it.
type Policy struct {
	DisallowCoercion                       bool
	CheckSequenceBounds, CheckStringBounds bool
	IgnoreMemberNames                      bool
	PreventWidening                        bool
	RequireTypeInformation                 bool
}

// Pair is a writer and a reader of one topic.
type Pair struct {
	Writer, Reader Endpoint
	Policy         Policy
	XCDR2          bool // what the writer sends
	WideEnums      bool // its layout is one of Fast DDS's
}

// A Refusal says why a pair does not match.
type Refusal struct{ Cause, Mend string }

// ErrNameOnly is why types cannot be compared if one is not announced.
var ErrNameOnly = errors.New("one of the two announces only its type's name")

// Judge returns nil if the pair matches. Unless names decide, it calls compare for
// the result of [xtypes.Assignable], or any other error if a type cannot be had.
func (p Pair) Judge(compare func() error) *Refusal {
	refusal := p.judgeTypes(compare)
	if refusal == nil && p.Writer.Keyed != p.Reader.Keyed {
		return &Refusal{"one type has a key and the other has none", "mark the same members @key"}
	}
	return refusal
}

func (p Pair) judgeTypes(compare func() error) *Refusal {
	if p.namesDecide(p.Writer, p.Reader) || p.namesDecide(p.Reader, p.Writer) {
		return p.byName()
	}
	err := compare()
	mismatch, differs := errors.AsType[*xtypes.Mismatch](err)
	switch {
	case err == nil:
		return nil
	case differs:
		return &Refusal{
			fmt.Sprintf("the reader's type %q cannot be read from the writer's %q: %v", p.Reader.TypeName, p.Writer.TypeName, mismatch),
			"generate both from one definition",
		}
	case p.Policy.RequireTypeInformation:
		return &Refusal{
			fmt.Sprintf("TypeConsistency: the reader requires type information, and %v", err),
			"let both announce their types, or clear the reader's RequireTypeInformation",
		}
	}
	return p.byName()
}

// namesDecide reports whether the types do not count because e cannot see the other's.
// Then e goes by names, and a match needs both sides. The other still checks e's type,
// unless the user chose the name to match e.
func (p Pair) namesDecide(e, other Endpoint) bool {
	unchecked := !p.Policy.RequireTypeInformation && other.Visibility == Renamed
	return !e.sees(other) && (e.TypeName != other.TypeName || unchecked)
}

func (p Pair) byName() *Refusal {
	if p.Writer.TypeName == p.Reader.TypeName {
		return nil
	}
	return &Refusal{
		fmt.Sprintf("the writer's type is %q and the reader's is %q", p.Writer.TypeName, p.Reader.TypeName),
		"use one type, or set TypeName in one's QoS",
	}
}

// Consistency returns the rules by which the pair's types are compared.
func (p Pair) Consistency() xtypes.Consistency {
	q := p.Policy
	return xtypes.Consistency{
		DisallowCoercion: q.DisallowCoercion, IgnoreMemberNames: q.IgnoreMemberNames, PreventWidening: q.PreventWidening,
		CheckSequenceBounds: q.CheckSequenceBounds, CheckStringBounds: q.CheckStringBounds,
		XCDR1: !p.XCDR2, WideEnums: p.WideEnums, Int8AsChar: p.Writer.Int8AsChar || p.Reader.Int8AsChar,
	}
}
