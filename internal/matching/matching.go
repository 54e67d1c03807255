// Package matching says what keeps a writer and a reader of one topic apart, from what they
// announce. The runtime matches by it, and zdds doctor explains by it, so the two agree.
//
// A pair must share a partition (package partition), then agree in its policies
// ([qos.Mismatches]), and then in its types ([TypeConflict]).
package matching

import (
	"fmt"

	"github.com/zdds-go/zdds/internal/partition"
	"github.com/zdds-go/zdds/internal/vendors"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes"
	"github.com/zdds-go/zdds/xtypes/typematch"
)

// A Conflict is a reason why a writer's samples do not reach a reader.
type Conflict struct{ Cause, Mend string }

func (c Conflict) String() string { return c.Cause + "; " + c.Mend }

// PartitionConflict describes the partitions of a pair that shares none.
func PartitionConflict(writer, reader []string) Conflict {
	return Conflict{
		fmt.Sprintf("Partition: the writer is in %s and the reader in %s", partition.Describe(writer), partition.Describe(reader)),
		"give them one in common",
	}
}

// Endpoint is what counts of a writer or a reader, besides its policies and its type's members.
type Endpoint struct {
	TypeName       string
	Keyed          bool
	Visibility     typematch.Visibility
	Implementation vendors.Implementation
	// Features are those of the type of a zdds endpoint, and otherwise zero.
	Features vendors.Features
}

// Writer is the offering side of a pair.
type Writer struct {
	Endpoint
	// QoS is its [Offer] to the reader.
	QoS qos.Writer
}

// Reader is the requesting side of a pair.
type Reader struct {
	Endpoint
	QoS *qos.Reader
}

// TypeConflict returns nil if the types of a pair agree. Unless their names decide, it calls
// compare for the result of [xtypes.Assignable], or for any other error if a type cannot be had.
func TypeConflict(w Writer, r Reader, compare func(xtypes.Consistency) error) *Conflict {
	pair := typePair(w, r)
	if refusal := pair.Judge(func() error { return compare(pair.Consistency()) }); refusal != nil {
		return (*Conflict)(refusal)
	}
	return formatConflict(w, r)
}

// Consistency returns the rules by which the types of a pair are compared.
func Consistency(w Writer, r Reader) xtypes.Consistency { return typePair(w, r).Consistency() }

func typePair(w Writer, r Reader) typematch.Pair {
	return typematch.Pair{
		Writer: w.forTypes(r.Features), Reader: r.forTypes(w.Features), Policy: typematch.Policy(r.QoS.TypeConsistency),
		XCDR2: w.QoS.Representation == qos.XCDR2, WideEnums: w.QoS.Layout != qos.StandardLayout,
	}
}

func (e Endpoint) forTypes(other vendors.Features) typematch.Endpoint {
	quirks := e.Implementation.Quirks()
	return typematch.Endpoint{
		TypeName: e.TypeName, Visibility: e.Visibility, Keyed: e.Keyed, ZDDS: e.Implementation.Vendor == vendors.ZDDS,
		MatchesByName: quirks.MatchesByTypeName || quirks.IsShownNoType(other), SeesRecent: quirks.KnowsRecentTypes, Int8AsChar: quirks.Int8AsChar,
	}
}
