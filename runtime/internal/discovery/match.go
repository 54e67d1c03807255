package discovery

import (
	"fmt"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/internal/rtps"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/qos"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// Standing is how a writer and a reader of one topic stand with each other.
type Standing uint8

// The standings. All but the first two come with a reason.
const (
	Strangers Standing = iota // one has gone, is not known yet, or ignores the other
	Matched
	Undecided // a type or a key is awaited
	OtherPartition
	IncompatibleQoS
	InconsistentType
	Forbidden // by security
)

// Verdict is a Standing with its reason.
type Verdict struct {
	Standing Standing
	// Reason says what differs and how to mend it.
	Reason string
	// Policies are those at fault, for IncompatibleQoS.
	Policies []qos.Mismatch
}

// Pair is how a local endpoint stands with another. It may be kept.
type Pair struct {
	Verdict
	Other       Description
	Participant *builtin.Participant // the other's
	Route       transport.Route      // to the other, if they match
}

// TypeJudge decides whether a reader can take a writer's type. After answering Undecided,
// it calls Rematch when it knows.
type TypeJudge interface {
	JudgeTypes(writer, reader *Endpoint) Verdict
}

// Rematch judges anew each pair that an endpoint is in. Locked.
func (s *Service) Rematch(e *Endpoint) {
	if s.Endpoint(e.Common().GUID) != e {
		return
	}
	s.eachPair(e, func(local, other *Endpoint) {
		s.setPair(local, other, s.guard.Judge(local, other, func() Verdict {
			if local.Publication != nil {
				return s.judge(local, other)
			}
			return s.judge(other, local)
		}), engine.Unmatched)
	})
}

func (s *Service) judge(writer, reader *Endpoint) Verdict {
	w, r := writer.Publication, reader.Subscription
	if r.QoS.IgnoreLocal && writer.Owner == reader.Owner {
		return Verdict{}
	}
	if !qos.SharePartition(w.QoS.Partitions, r.QoS.Partitions) {
		return Verdict{Standing: OtherPartition, Reason: fmt.Sprintf(
			"Partition: the writer is in %q and the reader in %q; give them one in common", w.QoS.Partitions, r.QoS.Partitions)}
	}
	if found := qos.Mismatches(w.QoS, r.QoS); len(found) != 0 {
		reason := found[0].String()
		for _, m := range found[1:] {
			reason += ". " + m.String()
		}
		return Verdict{IncompatibleQoS, reason, found}
	}
	return s.Types.JudgeTypes(writer, reader)
}

func (s *Service) setPair(local, other *Endpoint, v Verdict, why engine.Departure) {
	l := local.Local
	was, now := l.pairs[other], Pair{Verdict: v, Other: other.Description, Participant: other.Owner.Data}
	switch guid := other.Common().GUID; {
	case v.Standing == Matched && l.Writer != nil:
		now.Route = s.matchReader(local, other)
	case v.Standing == Matched:
		now.Route = s.matchWriter(local, other)
	case was.Standing != Matched:
	case l.Writer != nil:
		l.Writer.Unmatch(guid, why)
	default:
		l.Reader.Unmatch(guid, why)
	}
	if l.pairs[other] = now; v.Standing == Strangers {
		delete(l.pairs, other)
	}
	l.Changed(was, now)
}

const longestSilence = 2 * time.Minute

func (s *Service) matchReader(local, other *Endpoint) transport.Route {
	routes, requested, quirks := s.routesTo(other.Owner, other.Common()), &other.Subscription.QoS, other.Owner.Data.Quirks()
	r := rtps.RemoteReader{
		GUID: other.Subscription.GUID, Route: routes.Data, Multicast: routes.Multicast,
		Reliable: requested.Reliability == qos.Reliable, Durable: requested.Durability != qos.Volatile,
		Encoding: rtps.Encoding{Native: other.Owner.Data.ZDDS, BareKeys: quirks.BareKeys, HashOnlyKeys: quirks.HashOnlyKeys},
	}
	// By then one side would have given up on the other, had the network been at fault.
	r.MaxSilence = max(s.config.Local.Lease, min(other.Owner.Data.Lease, longestSilence))
	r.Incarnation = other.Owner.incarnation()
	r.StartsAtHeartbeat = quirks.SkipsToFirstHeartbeat && !r.Durable
	if routes.SharedMemory.Exists() && !local.Publication.QoS.NoSharedMemory {
		r.Route, r.Multicast = routes.SharedMemory, transport.Route{}
	}
	local.Local.Writer.Match(r)
	return r.Route
}

func (s *Service) matchWriter(local, other *Endpoint) transport.Route {
	routes, requested, quirks := s.routesTo(other.Owner, other.Common()), &local.Subscription.QoS, other.Owner.Data.Quirks()
	w := engine.RemoteWriter{
		QoS: other.Publication.QoS, Address: routes.Data.Locator, Incarnation: other.Owner.incarnation(),
	}
	w.RemoteWriter = rtps.RemoteWriter{
		GUID: other.Publication.GUID, Route: routes.Data, Reliable: requested.Reliability == qos.Reliable, Native: other.Owner.Data.ZDDS,
		AskedFromZero: quirks.AskedFromZero,
		SkipHistory:   quirks.OffersHistoryToVolatileReaders && requested.Durability == qos.Volatile && w.QoS.Durability != qos.Volatile,
	}
	w.HiddenKeys = other.Protection.Keys
	if quirks.BareKeys {
		w.KeyLayout = cdr.BareKeys
	}
	if routes.SharedMemory.Exists() {
		w.Route = routes.SharedMemory
	}
	local.Local.Reader.Match(other.Owner.Peer, w)
	return w.Route
}
