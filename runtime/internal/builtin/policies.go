package builtin

import (
	"math"
	"time"

	"github.com/zdds-go/zdds/runtime/qos"
)

// The rows for the policies that writers and readers share. A policy at the wire's default
// is left out, but for reliability and durability, whose defaults vendors have confused.

// sharedPolicies points to them in a qos.Writer or a qos.Reader.
type sharedPolicies struct {
	reliability                    *qos.Reliability
	maxBlockingTime                *time.Duration
	durability                     *qos.Durability
	history                        *qos.History
	deadline, latencyBudget        *time.Duration
	liveliness                     *qos.Liveliness
	lease                          *time.Duration
	ownership                      *qos.Ownership
	destinationOrder               *qos.DestinationOrder
	presentation                   *qos.Presentation
	partitions                     *[]string
	userData, topicData, groupData *[]byte
}

func (q *sharedPolicies) table() []parameter {
	return []parameter{
		reliability(q.reliability, q.maxBlockingTime),
		durability(q.durability),
		history(q.history),
		period(pidDeadline, "Deadline", q.deadline),
		duration(pidLatencyBudget, "LatencyBudget", q.latencyBudget),
		liveliness(q.liveliness, q.lease),
		ownership(q.ownership),
		destinationOrder(q.destinationOrder),
		presentation(q.presentation),
		partitions(q.partitions),
		octets(pidUserData, "UserData", q.userData),
		octets(0x002e, "TopicData", q.topicData),
		octets(0x002d, "GroupData", q.groupData),
	}
}

func reliability(kind *qos.Reliability, maxBlockingTime *time.Duration) parameter {
	const bestEffort, reliable = 1, 2
	return parameter{pidReliability, "Reliability", always, func(c *codec) {
		n := uint32(reliable)
		if *kind == qos.BestEffort {
			n = bestEffort
		}
		word(c, &n)
		switch n {
		case bestEffort:
			store(c, kind, qos.BestEffort)
		case reliable:
			store(c, kind, qos.Reliable)
		default:
			c.failed = true
		}
		c.period(maxBlockingTime)
	}}
}

func durability(kind *qos.Durability) parameter {
	return parameter{0x001d, "Durability", always, func(c *codec) { enum(c, kind, qos.Persistent) }}
}

// history only informs, so a peer's depth of zero or less is no reason to refuse its endpoint.
func history(h *qos.History) parameter {
	const keepLast, keepAll = 0, 1
	return parameter{0x0040, "History", when(*h != 0), func(c *codec) {
		kind, depth := uint32(keepLast), int32(min(h.Depth(), math.MaxInt32))
		if *h == qos.KeepAll {
			kind, depth = keepAll, 1
		}
		word(c, &kind)
		word(c, &depth)
		if kind == keepAll {
			store(c, h, qos.KeepAll)
		} else if depth > 0 {
			store(c, h, qos.KeepLast(int(depth)))
		}
	}}
}

func liveliness(kind *qos.Liveliness, lease *time.Duration) parameter {
	return parameter{pidLiveliness, "Liveliness", when(*kind != qos.Automatic || *lease != 0), func(c *codec) {
		enum(c, kind, qos.ManualByTopic)
		c.period(lease)
	}}
}

func ownership(kind *qos.Ownership) parameter {
	return parameter{0x001f, "Ownership", when(*kind != qos.Shared), func(c *codec) { enum(c, kind, qos.Exclusive) }}
}

func destinationOrder(kind *qos.DestinationOrder) parameter {
	return parameter{0x0025, "DestinationOrder", when(*kind != qos.ByReception), func(c *codec) { enum(c, kind, qos.BySource) }}
}

func presentation(p *qos.Presentation) parameter {
	return parameter{0x0021, "Presentation", when(*p != qos.Presentation{}), func(c *codec) {
		enum(c, &p.Scope, qos.GroupScope)
		c.flag(&p.Coherent, true)
		c.flag(&p.Ordered, true)
	}}
}

func partitions(names *[]string) parameter {
	return parameter{0x0029, "Partitions", when(len(*names) > 0), func(c *codec) { sequence(c, names, 4, (*codec).string) }}
}

// representation travels as a list of bit numbers. Of a writer's list only the first counts.
func representation(set *qos.Representation, ofWriter bool) parameter {
	const unknownID = 3
	return parameter{0x0073, "Representation", when(*set != 0), func(c *codec) {
		var ids []uint16
		for id := range uint16(unknownID + 1) {
			if *set&(1<<id) != 0 {
				ids = append(ids, id)
			}
		}
		sequence(c, &ids, 2, (*codec).uint16)
		if c.writing || len(ids) == 0 {
			return
		}
		if ofWriter {
			ids = ids[:1]
		}
		*set = 0
		for _, id := range ids {
			*set |= 1 << min(id, unknownID)
		}
	}}
}

func typeConsistency(t *qos.TypeConsistency) parameter {
	const disallow, allow, flagCount = 0, 1, 5
	return parameter{0x0074, "TypeConsistency", when(*t != qos.TypeConsistency{}), func(c *codec) {
		kind := uint16(allow)
		if t.DisallowCoercion {
			kind = disallow
		}
		c.uint16(&kind)
		c.require(kind <= allow)
		store(c, &t.DisallowCoercion, kind == disallow)
		if !c.writing && c.remaining() < flagCount { // XTypes 1.1 had the kind alone
			return
		}
		c.flag(&t.CheckSequenceBounds, false)
		c.flag(&t.CheckStringBounds, false)
		c.flag(&t.IgnoreMemberNames, true)
		c.flag(&t.PreventWidening, true)
		c.flag(&t.RequireTypeInformation, true)
	}}
}
