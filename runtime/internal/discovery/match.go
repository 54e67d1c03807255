package discovery

import (
	"strings"

	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/qos"
)

// MatchState says whether a writer and a reader of one topic match.
type MatchState uint8

// The states of a pair. All but the first two come with a reason.
const (
	// Unrelated is for endpoints that are no pair: one has gone, is in another partition, or ignores the other.
	Unrelated MatchState = iota
	Matched
	Pending // a type or a key is awaited
	IncompatibleQoS
	InconsistentType
	Forbidden // by security
)

// MatchResult is a MatchState with its reason.
type MatchResult struct {
	State MatchState
	// Reason says what differs and how to mend it.
	Reason string
	// Policies are those at fault, for IncompatibleQoS.
	Policies []qos.Mismatch
	// OneSided says that the other endpoint has matched all the same. A reader then acknowledges
	// what it is sent, since the writer would wait for ever.
	OneSided bool
	// OtherVersion says, for Matched, that the writer's type is assignable to the reader's but not the same.
	OtherVersion bool
}

// Pair is a local endpoint's record of another. It may be kept.
type Pair struct {
	MatchResult
	Other       Description
	Participant *builtin.Participant // the other's
	Route       transport.Route      // to the other, if they match
	// Sends is the encoding of a local writer's samples for the other.
	Sends qos.Representation
}

// TypeChecker decides whether a reader can take a writer's type. After answering Pending,
// it calls [Service.Rematch] when it knows.
type TypeChecker interface {
	CheckTypes(writer, reader *Endpoint) MatchResult
}

// matcher keeps the engine's matches in step with the database.
type matcher struct {
	*common
	db       *database
	types    TypeChecker
	builtins []*Builtin
	// announceTwin is SEDP's.
	announceTwin func(*twin) error
}

// Rematch checks anew each pair that an endpoint is in, unless it has gone. Locked.
func (s *Service) Rematch(e *Endpoint) {
	if s.db.endpoint(e.Common().GUID) == e {
		s.matcher.rematch(e)
	}
}

// put adds or changes an endpoint, and matches it. local is nil for a remote one.
func (m *matcher) put(owner *Participant, d Description, protection Protection, local *Local) {
	e := owner.endpoints[d.Common().GUID.Entity]
	switch {
	case e == nil:
	case e.Common().Topic == d.Common().Topic:
		m.update(e, d, protection)
		return
	default: // the GUID has passed to another endpoint
		m.remove(e, engine.Left)
	}
	if local != nil {
		local.pairs = make(map[*Endpoint]Pair)
	}
	e = &Endpoint{Description: d, Protection: protection, Owner: owner, Local: local}
	m.db.addEndpoint(e)
	m.rematch(e)
}

func (m *matcher) update(e *Endpoint, d Description, protection Protection) {
	parted := m.db.counterparts(e)
	m.db.updateEndpoint(e, d, protection)
	counterparts := m.db.counterparts(e)
	for other := range counterparts {
		delete(parted, other)
	}
	eachSide(e, parted, func(local, other *Endpoint) {
		// The authorizer is asked so that it drops the pair's keys. Its answer no longer matters.
		m.authorizer.CheckMatch(facing(local, other), other, func() MatchResult { return MatchResult{} })
		m.apply(local, other, MatchResult{}, engine.Unmatched)
	})
	eachSide(e, counterparts, m.check)
}

func (m *matcher) remove(e *Endpoint, why engine.Departure) {
	m.unmatch(e, why)
	m.db.removeEndpoint(e)
}

// participantChanged applies a participant's new data or routes to all its matches.
func (m *matcher) participantChanged(p *Participant) {
	m.matchBuiltins(p)
	for _, e := range p.endpoints {
		m.rematch(e)
	}
}

// removeParticipant unmatches all that a participant has, and removes it from the database.
func (m *matcher) removeParticipant(p *Participant, why engine.Departure) {
	for _, e := range p.endpoints {
		m.remove(e, why)
	}
	for _, b := range m.builtins {
		b.unmatch(p)
	}
	m.db.removeParticipant(p)
}

func (m *matcher) rematch(e *Endpoint) { eachSide(e, m.db.counterparts(e), m.check) }

func (m *matcher) unmatch(e *Endpoint, why engine.Departure) {
	eachSide(e, m.db.counterparts(e), func(local, other *Endpoint) { m.apply(local, other, MatchResult{}, why) })
}

// eachSide visits the local side, or both, of e's pair with each counterpart. A reader's side comes
// first, so that it is ready for the writer's first heartbeat.
func eachSide(e *Endpoint, counterparts map[*Endpoint]bool, visit func(local, other *Endpoint)) {
	for other := range counterparts {
		writer, reader := writerFirst(e, other)
		if reader.Local != nil {
			visit(reader, writer)
		}
		if writer.Local != nil {
			visit(writer, reader)
		}
	}
}

func writerFirst(a, b *Endpoint) (writer, reader *Endpoint) {
	if a.Publication != nil {
		return a, b
	}
	return b, a
}

// check matches or unmatches one side of a pair that shares a partition.
func (m *matcher) check(local, other *Endpoint) {
	if needsTwin(local, other) {
		m.apply(local, other, m.checkWithTwin(local, other), engine.Unmatched)
		return
	}
	result := m.authorizer.CheckMatch(local, other, func() MatchResult { return m.compare(writerFirst(local, other)) })
	if passesOver(local, other, result) {
		result = MatchResult{}
	}
	why := engine.Unmatched
	if result.State == Forbidden && local.Publication != nil {
		why = engine.Lost // the reader has not chosen to part, so what it lacks is reported
	}
	m.apply(local, other, result, why)
}

func (m *matcher) compare(writer, reader *Endpoint) MatchResult {
	offered, requested := writer.OfferTo(reader), &reader.Subscription.QoS
	if requested.IgnoreLocal && writer.Owner == reader.Owner {
		return MatchResult{}
	}
	if found := qos.Mismatches(offered, *requested); len(found) != 0 {
		reasons := make([]string, len(found))
		for i, mismatch := range found {
			reasons[i] = mismatch.String()
		}
		return MatchResult{State: IncompatibleQoS, Reason: strings.Join(reasons, ". "), Policies: found}
	}
	if writer.ignored {
		return MatchResult{State: Matched} // nothing will be decoded, so its type is not fetched
	}
	return m.types.CheckTypes(writer, reader)
}

// apply tells a result to the local endpoint. why is for a match that the result ends.
func (m *matcher) apply(local, other *Endpoint, result MatchResult, why engine.Departure) {
	l, guid := local.Local, other.Common().GUID
	if other.ignored {
		if result.State == Matched {
			m.matchWriter(local, other, result)
		} else {
			l.Reader.Unmatch(guid, engine.Left)
		}
		return
	}
	was, now := l.pairs[other], Pair{MatchResult: result, Other: other.Description, Participant: other.Owner.Data}
	if l.Writer != nil {
		now.Sends = local.OfferTo(other).Representation
	}
	if l.Reader != nil && was.OneSided && !now.OneSided {
		l.Reader.Unmatch(guid, engine.Left)
	}
	switch {
	case now.State == Matched && l.Writer != nil:
		now.Route = m.matchReader(local, other, result)
	case now.State == Matched:
		now.Route = m.matchWriter(local, other, result)
	case was.State != Matched:
	case l.Writer != nil:
		l.Writer.Unmatch(guid, why)
	default:
		l.Reader.Unmatch(guid, why)
	}
	if l.Reader != nil && now.OneSided {
		m.matchWriter(local, other, result)
	}
	if now.State == Unrelated {
		delete(l.pairs, other)
	} else {
		l.pairs[other] = now
	}
	l.Changed(was, now)
}
