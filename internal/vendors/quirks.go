package vendors

import "github.com/zdds-go/zdds/runtime/qos"

// Quirks are a peer's departures from the specifications, or its choices where they are silent.
// The zero value describes zdds, and any vendor of which nothing is known.
type Quirks struct {
	// Layout is how it encodes wide strings and enums.
	Layout qos.Layout
	// Representation, unless zero, is all that its default readers accept, whatever the type.
	Representation qos.Representation
	// Lacks is what it has no encoding for. Its generator passes over the annotations.
	Lacks Features
	// MayOmitCollectionHeaders means that by default its XCDR2 has no DHEADER before a collection, and that it does not say whether it has.
	MayOmitCollectionHeaders bool
	// RefusesOurTypes means that it describes the same IDL otherwise and refuses our description, so it is shown none.
	RefusesOurTypes bool
	// MayRefuse is what some of its builds describe otherwise than we do. It is shown no type that has any of it.
	MayRefuse Features
	// KnowsRecentTypes means that it is shown most of the types that are kept from Cyclone DDS 0.10.
	KnowsRecentTypes bool
	// BareKeys means that its key-only payloads hold the keys in id order, with no DHEADER or EMHEADER.
	BareKeys bool
	// HashOnlyKeys means that it mistakes a short key-only payload for the key hash, and so must be sent none.
	HashOnlyKeys bool
	// HashesOnRequest means that it may send a value's key hash only to a reader that expects inline QoS.
	HashesOnRequest bool
	// MayNotReadXCDR2 means that its readers match an XCDR2 writer whether or not they can decode it.
	MayNotReadXCDR2 bool
	// MatchesByTypeName means that it ignores other vendors' type information.
	MatchesByTypeName bool
	// NonstandardTypeLookup means that its type information and lookup service predate XTypes 1.3.
	NonstandardTypeLookup bool
	// AsksAnyoneForTypes means that it asks one participant for a type, and counts on all that have it to answer.
	AsksAnyoneForTypes bool
	// NoRecursiveGroups means that it must be asked for each type of a recursive group.
	NoRecursiveGroups bool
	// Int8AsChar means that its TypeObjects describe int8 as char and uint8 as octet, and that it can crash on ones that do not.
	Int8AsChar bool
	// SkipsToFirstHeartbeat means that its volatile readers never ask for what the first heartbeat covers.
	SkipsToFirstHeartbeat bool
	// OffersHistoryToVolatileReaders means that our volatile readers must skip its old samples themselves.
	OffersHistoryToVolatileReaders bool
	// SharesStream means that the readers of one participant all act on a GAP for any of them.
	SharesStream bool
	// IgnoresFilters means that its writers send all, whatever content filter a reader announces.
	IgnoresFilters bool
	// UnquotedParameters means that a quote in a parameter of its content filters is part of the string.
	UnquotedParameters bool
	// SendsLegacyRelated means that it may send a related sample identity in vendor parameter 0x800f.
	SendsLegacyRelated bool
	// NeedsLegacyRelated means that it may read one only from there.
	NeedsLegacyRelated bool
	// AskedFromZero means that only an ACKNACK with base 0 draws a first heartbeat; any other puts it off.
	AskedFromZero bool
	// IgnoresFinalRequests means that its writers repair nothing for an ACKNACK with the final flag.
	IgnoresFinalRequests bool
	// AnswersLate means that its readers wait up to 500 ms before they answer a heartbeat.
	AnswersLate bool
	// RepairsSlowly means that it asks for 256 fragments every 5 ms, but can do so while a sample is still being sent.
	RepairsSlowly bool
	// NanosecondDurations means that the durations in an endpoint's QoS are seconds and nanoseconds, both ways.
	NanosecondDurations bool
	// SeparateSPDPPort means that it reads announcements only at the port that its own come from.
	SeparateSPDPPort bool
	// AnswersOnlyFromOne means that a durable reader that has nothing yet cannot answer a heartbeat for no change, unless that starts at 1.
	AnswersOnlyFromOne bool
	// AsksForNextFragment means that it asks for only the first of the fragments that it lacks at a sample's end.
	AsksForNextFragment bool
	// MiscountsFragments means that it cannot repair a sample that came with several fragments in a submessage.
	MiscountsFragments bool
	// NeverAsksForHandshake means that, having forgotten us, it waits in silence for us to start again.
	NeverAsksForHandshake bool
	// KeepsEarlyKeys means that it keeps an endpoint's keys that come before its own match, even
	// through a new handshake, and then uses them in place of any later ones.
	KeepsEarlyKeys bool
	// SendsFinalOnce means that it takes a handshake for finished whether or not its last message arrives.
	SendsFinalOnce bool
	// PlainBuiltinMessages means that it leaves plain SEDP, liveliness and TypeLookup out of RTPS protection.
	PlainBuiltinMessages bool
	// PlainAssertions means that it never writes the secure liveliness topic, and uses the plain one for protected writers too.
	PlainAssertions bool
	// CountsRequestReaders means that its ROS 2 clients find no server while a service's requests have a reader that is not one.
	CountsRequestReaders bool
	// ParsesUserData means that its ROS 2 nodes pair a server's endpoints by USER_DATA, and from Jazzy on warn of any endpoint with none.
	ParsesUserData bool
}

// Quirks returns how the implementation departs from ours.
func (i Implementation) Quirks() Quirks {
	switch i.Vendor {
	case Cyclone:
		old := i.ProtocolMinor < 5 // 0.10 speaks RTPS 2.1, and 11 speaks 2.5
		q := Quirks{
			BareKeys:                       old,
			KnowsRecentTypes:               !old,
			Int8AsChar:                     old,
			AsksAnyoneForTypes:             true,
			NoRecursiveGroups:              true,
			SendsFinalOnce:                 true,
			PlainAssertions:                true,
			PlainBuiltinMessages:           true,
			ParsesUserData:                 true,
			IgnoresFilters:                 true,
			SharesStream:                   true,
			SkipsToFirstHeartbeat:          true,
			OffersHistoryToVolatileReaders: true,
		}
		if !old { // the release 11.0.1 numbers a union's branches from 0, and later builds of that name from 1
			q.MayRefuse = Union
		}
		return q
	case FastDDS:
		q := Quirks{Layout: qos.FastDDS3Layout, MatchesByTypeName: true, AskedFromZero: true, NeverAsksForHandshake: true, SendsLegacyRelated: true}
		q.Representation = qos.XCDR1
		if i.Product[0] < 3 {
			q.MayNotReadXCDR2, q.NonstandardTypeLookup, q.NeedsLegacyRelated = true, true, true
		}
		if i.Product.before(FastDDSOnCDR2) {
			q.Layout, q.Lacks = qos.FastDDS2Layout, Mutable|NestedMutable|Optional
		}
		q.KeepsEarlyKeys = true
		q.RepairsSlowly = true
		q.HashesOnRequest = true
		q.CountsRequestReaders = true
		q.HashOnlyKeys = i.Product.before(ProductVersion{3, 0, 2})
		return q
	case Connext:
		return Quirks{Representation: qos.XCDR1, MayOmitCollectionHeaders: true, SendsLegacyRelated: true, AnswersLate: true, AskedFromZero: true}
	case OpenDDS:
		q := Quirks{RefusesOurTypes: true, IgnoresFinalRequests: true, NanosecondDurations: true, SeparateSPDPPort: true, UnquotedParameters: true}
		if i.ProtocolMinor < 4 { // 3.13 speaks RTPS 2.3, and 3.14 speaks 2.4
			q.Representation, q.AnswersLate, q.AnswersOnlyFromOne, q.AsksForNextFragment = qos.XCDR1, true, true, true
		}
		return q
	case DustDDS:
		return Quirks{MiscountsFragments: true, IgnoresFilters: true}
	}
	return Quirks{}
}

// IsShownNoType reports whether it is told only the name of a type with some features.
func (q Quirks) IsShownNoType(f Features) bool { return q.RefusesOurTypes || q.MayRefuse&f != 0 }
