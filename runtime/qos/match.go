package qos

import (
	"fmt"
	"time"
)

// Mismatch is a policy in which a writer offers less than a reader requests.
type Mismatch struct {
	Policy             Policy
	Offered, Requested string
	// Mend says what to change so that the two match.
	Mend string
}

// Cause names the policy and both values.
func (m Mismatch) Cause() string {
	return fmt.Sprintf("%v: the writer offers %s and the reader requests %s", m.Policy, m.Offered, m.Requested)
}

func (m Mismatch) String() string { return m.Cause() + "; " + m.Mend }

// Mismatches lists, in order of id, the policies in which w offers less than r requests.
// It leaves out partitions, since DDS does not count being apart as incompatible.
// A zero Representation, which only a type can settle, suits any other.
func Mismatches(w Writer, r Reader) []Mismatch {
	var found []Mismatch
	add := func(policy Policy, field string, offered, requested fmt.Stringer) {
		found = append(found, Mismatch{policy, offered.String(), requested.String(),
			fmt.Sprintf("set the writer's %s to %v, or the reader's to %v", field, requested, offered)})
	}
	if w.Durability < r.Durability {
		add(PolicyDurability, "Durability", w.Durability, r.Durability)
	}
	if !w.Presentation.satisfies(r.Presentation) {
		add(PolicyPresentation, "Presentation", w.Presentation, r.Presentation)
	}
	if period(w.Deadline).exceeds(r.Deadline) {
		add(PolicyDeadline, "Deadline", period(w.Deadline), period(r.Deadline))
	}
	if w.LatencyBudget > r.LatencyBudget {
		add(PolicyLatencyBudget, "LatencyBudget", w.LatencyBudget, r.LatencyBudget)
	}
	if w.Ownership != r.Ownership {
		add(PolicyOwnership, "Ownership", w.Ownership, r.Ownership)
	}
	if w.Liveliness < r.Liveliness || period(w.Lease).exceeds(r.Lease) {
		add(PolicyLiveliness, "Liveliness", leased{w.Liveliness, w.Lease}, leased{r.Liveliness, r.Lease})
	}
	if w.Reliability == BestEffort && r.Reliability == Reliable {
		add(PolicyReliability, "Reliability", w.Reliability, r.Reliability)
	}
	if w.DestinationOrder < r.DestinationOrder {
		add(PolicyDestinationOrder, "DestinationOrder", w.DestinationOrder, r.DestinationOrder)
	}
	if w.Representation != 0 && r.Representation != 0 && w.Representation&r.Representation == 0 {
		add(PolicyDataRepresentation, "Representation", w.Representation, r.Representation)
	}
	return found
}

func (p Presentation) satisfies(request Presentation) bool {
	return p.Scope >= request.Scope && (p.Coherent || !request.Coherent) && (p.Ordered || !request.Ordered)
}

// period is a duration in which zero means for ever.
type period time.Duration

func (p period) exceeds(limit time.Duration) bool {
	return limit != 0 && (p == 0 || time.Duration(p) > limit)
}

func (p period) String() string {
	if p == 0 {
		return "none"
	}
	return time.Duration(p).String()
}

// leased is the two fields that make up the liveliness policy.
type leased struct {
	kind  Liveliness
	lease time.Duration
}

func (l leased) String() string { return fmt.Sprintf("%v with Lease %v", l.kind, period(l.lease)) }
