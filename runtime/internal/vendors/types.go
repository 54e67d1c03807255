package vendors

import "github.com/zdds-go/zdds/runtime/internal/wire"

// TypeQuirks are a peer's ways with TypeObjects and the TypeLookup service.
// The zero value describes zdds, and any vendor of which nothing is known.
type TypeQuirks struct {
	// AsksAnyone means that it asks one participant for a type, and counts on all that have it to answer.
	AsksAnyone bool
	// NoRecursiveGroups means that it must be asked for each type of a recursive group.
	NoRecursiveGroups bool
	// OldObjects means that it describes int8 as char and uint8 as octet, and can crash on objects that do not.
	OldObjects bool
}

// TypeQuirksOf returns the type quirks of a participant, from what it announces.
func TypeQuirksOf(id wire.VendorID, protocol wire.ProtocolVersion) TypeQuirks {
	if id != Cyclone {
		return TypeQuirks{}
	}
	return TypeQuirks{AsksAnyone: true, NoRecursiveGroups: true, OldObjects: protocol.Minor < 5}
}
