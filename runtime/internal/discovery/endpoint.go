package discovery

import (
	"iter"
	"maps"

	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/internal/filter"
	"github.com/zdds-go/zdds/runtime/qos"
)

// Endpoint is a writer or a reader that discovery knows of. Its fields are locked.
type Endpoint struct {
	Description
	Protection Protection
	Owner      *Participant
	Local      *Local // nil if it is remote

	// ignored marks a remote writer that is kept only so that our readers acknowledge it.
	ignored bool
}

// Description is what an endpoint announces: one of the two is set. What they point to
// never changes, so it may be kept.
type Description struct {
	Publication  *builtin.Publication
	Subscription *builtin.Subscription
}

// Common returns what writers and readers have in common.
func (d Description) Common() *builtin.Endpoint {
	if d.Publication != nil {
		return &d.Publication.Endpoint
	}
	return &d.Subscription.Endpoint
}

// Partitions returns the endpoint's Partition policy.
func (d Description) Partitions() []string {
	if d.Publication != nil {
		return d.Publication.QoS.Partitions
	}
	return d.Subscription.QoS.Partitions
}

func (d Description) append(b []byte) ([]byte, error) {
	if d.Publication != nil {
		return d.Publication.Append(b)
	}
	return d.Subscription.Append(b)
}

// Local is what discovery acts on for a local endpoint. Writer or Reader is set.
type Local struct {
	Writer *engine.Writer
	Reader *engine.Reader
	// Changed is told the state of a pair, whenever that is checked again.
	Changed func(was, now Pair)
	// CompileFilter compiles a content filter for the endpoint's type.
	CompileFilter func(qos.Filter) (*filter.Filter, error)

	pairs map[*Endpoint]Pair
	twin  *twin // nil until a writer needs it
}

// Pairs yields the endpoint's pairs: one for each of the opposite kind that shares its topic and a partition. Locked.
func (l *Local) Pairs() iter.Seq[Pair] { return maps.Values(l.pairs) }
