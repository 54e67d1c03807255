package shown

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/zdds-go/zdds/runtime/qos"
)

// Policies is an endpoint's announced QoS, as listings give it. Times are in seconds.
type Policies struct {
	Reliability      qos.Reliability      `json:"reliability"`
	Durability       qos.Durability       `json:"durability"`
	History          qos.History          `json:"history,omitzero"`
	Deadline         float64              `json:"deadline_s,omitzero"`
	Lifespan         float64              `json:"lifespan_s,omitzero"`
	LatencyBudget    float64              `json:"latency_budget_s,omitzero"`
	Liveliness       qos.Liveliness       `json:"liveliness"`
	Lease            float64              `json:"lease_s,omitzero"`
	Ownership        qos.Ownership        `json:"ownership"`
	Strength         int32                `json:"strength,omitzero"`
	DestinationOrder qos.DestinationOrder `json:"destination_order"`
	Presentation     string               `json:"presentation"`
	Partitions       []string             `json:"partitions,omitempty"`
	Representation   qos.Representation   `json:"representation"`
	UserData         string               `json:"user_data,omitempty"`
	Role             qos.Role             `json:"role,omitzero"`
}

// Offered returns a writer's policies.
func Offered(q qos.Writer) Policies {
	return Policies{
		q.Reliability, q.Durability, q.History, q.Deadline.Seconds(), q.Lifespan.Seconds(), q.LatencyBudget.Seconds(),
		q.Liveliness, q.Lease.Seconds(), q.Ownership, q.Strength, q.DestinationOrder, q.Presentation.String(),
		q.Partitions, q.Representation, string(q.UserData), qos.Consumer,
	}
}

// Requested returns a reader's policies.
func Requested(q qos.Reader) Policies {
	p := Offered(qos.Writer{
		Reliability: q.Reliability, Durability: q.Durability, History: q.History, Deadline: q.Deadline,
		LatencyBudget: q.LatencyBudget, Liveliness: q.Liveliness, Lease: q.Lease, Ownership: q.Ownership,
		DestinationOrder: q.DestinationOrder, Presentation: q.Presentation,
		Partitions: q.Partitions, Representation: q.Representation, UserData: q.UserData,
	})
	p.Role = q.Role
	return p
}

// phrases is a list that leaves out what is usual.
type phrases []string

func (p *phrases) add(unusual bool, words ...any) {
	if unusual {
		*p = append(*p, strings.TrimSpace(fmt.Sprintln(words...)))
	}
}

func (p *phrases) addTime(name string, seconds float64) {
	p.add(seconds != 0, name, time.Duration(seconds*float64(time.Second)).Round(time.Microsecond))
}

// Summary gives the policies that take part in matching.
func (q Policies) Summary() string {
	p := phrases{q.Reliability.String()}
	p.add(q.Durability != qos.Volatile, q.Durability)
	p.addTime("Deadline", q.Deadline)
	p.addTime("LatencyBudget", q.LatencyBudget)
	p.add(q.Liveliness != qos.Automatic, q.Liveliness)
	p.addTime("Lease", q.Lease)
	p.add(q.Ownership != qos.Shared, q.Ownership)
	p.add(q.DestinationOrder != qos.ByReception, q.DestinationOrder)
	p.add(q.Presentation != qos.Presentation{}.String(), q.Presentation)
	p.add(cmp.Or(q.Partitions...) != "", "in", fmt.Sprintf("%q", q.Partitions))
	p.add(q.Role.Watches(), q.Role)
	return strings.Join(p, ", ")
}

// Detail adds the policies that take no part in matching, and the encodings.
func (q Policies) Detail() string {
	p := phrases{q.Summary()}
	p.add(q.History != 0, q.History)
	p.addTime("Lifespan", q.Lifespan)
	p.add(q.Ownership == qos.Exclusive && q.Strength != 0, "Strength", q.Strength)
	p.add(true, q.Representation)
	return strings.Join(p, ", ")
}
