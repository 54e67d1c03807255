package discovery

import (
	"errors"

	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// This file is the seam with DDS-Security: first what discovery asks of it, then what it may ask of discovery.

// ErrDenied is wrapped by the error for a local endpoint that the authorizer does not permit.
var ErrDenied = errors.New("denied by security")

// Protection is what the rest of the runtime has to know of how an endpoint is secured.
type Protection struct {
	// Discovery and Liveliness say that it uses the secure built-in topics for those.
	Discovery, Liveliness bool
	// Keys says that its key hashes are always MD5, so that they do not show short keys.
	Keys bool
}

// Authorizer decides who takes part, and in what. It is called with the lock held.
type Authorizer interface {
	// CheckParticipant is asked at each announcement of a participant that is not known. After
	// saying no, it may let the participant in with [Service.Admit].
	CheckParticipant(*Participant) bool
	// CheckBuiltinMatch reports whether a local built-in endpoint may match p's counterpart. After
	// saying no, it may call [Service.MatchBuiltins].
	CheckBuiltinMatch(p *Participant, t *BuiltinTopic, local, remote wire.EntityID) bool
	// CheckLocalEndpoint permits a local endpoint, and adds to its description.
	CheckLocalEndpoint(Description) (Protection, error)
	// CheckRemoteEndpoint reports whether to believe a remote endpoint's description, which it may amend.
	CheckRemoteEndpoint(owner *Participant, d Description, secureTopic bool) (Protection, bool)
	// CheckMatch has the last word on a pair that shares a partition. otherwise gives the result
	// without security. After answering Pending, it calls [Service.Rematch] when it knows.
	CheckMatch(local, other *Endpoint, otherwise func() MatchResult) MatchResult
	// EndpointChanged is told when a reader's twin goes, of which no [Observer] hears.
	EndpointChanged(e *Endpoint, present bool)
}

// allowAll is the authorizer without security.
type allowAll struct{}

func (allowAll) CheckParticipant(*Participant) bool { return true }

func (allowAll) CheckBuiltinMatch(*Participant, *BuiltinTopic, wire.EntityID, wire.EntityID) bool {
	return true
}

func (allowAll) CheckLocalEndpoint(Description) (Protection, error) { return Protection{}, nil }

func (allowAll) CheckRemoteEndpoint(*Participant, Description, bool) (Protection, bool) {
	return Protection{}, true
}

func (allowAll) CheckMatch(_, _ *Endpoint, otherwise func() MatchResult) MatchResult {
	return otherwise()
}

func (allowAll) EndpointChanged(*Endpoint, bool) {}

// Session is the security of one participant.
type Session interface {
	Authorizer
	// Protect wraps the participant's transport.
	Protect(transport.Conn) transport.Conn
	// Attach is called by [Service.Secure], for the session to add its own topics.
	Attach(*engine.Engine, *Service)
	// Run works from the service's start until the engine closes.
	Run()
	// Awaited lists the participants whose handshakes are unfinished. Locked.
	Awaited() []Refusal
	// MayShow reports whether a participant may have the type of a local endpoint, or with nil, those of none.
	MayShow(local *Endpoint, to *Participant) bool
}

// Secure makes a session the authorizer, and adds the secure topics of SPDP and SEDP. It is called before Start.
func (s *Service) Secure(session Session) {
	s.authorizer, s.session = session, session
	s.refusals = newRefusals(s.common)
	s.Observe(s.refusals)
	session.Attach(s.engine, s)
	s.spdp.addSecureTopic()
	s.sedp.addSecureTopics()
}

// Admit lets in a participant that has been authenticated, under the data that it
// signed. No other may have its prefix. It returns nil if it cannot. Locked.
func (s *Service) Admit(data *builtin.Participant, heardFrom wire.Locator) *Participant {
	if s.spdp.barred[data.Prefix] {
		return nil
	}
	s.spdp.makeRoom()
	if s.spdp.full() {
		return nil
	}
	p := &Participant{Data: data, HeardFrom: heardFrom, Authenticated: true}
	reachable := s.spdp.add(p)
	if !reachable {
		return nil
	}
	return p
}

// Evict forgets a remote participant, which may still be running, until it next announces itself. Locked.
func (s *Service) Evict(p *Participant) { s.spdp.remove(p, engine.Lost) }

// MatchBuiltins matches those of p's built-in endpoints that can be. Locked.
func (s *Service) MatchBuiltins(p *Participant) { s.matcher.matchBuiltins(p) }

// AnnounceTo sends our announcement to a participant that the authorizer keeps waiting. Locked.
func (s *Service) AnnounceTo(route transport.Route, to wire.GUIDPrefix) {
	s.spdp.announcer.announceTo(route, to)
}

// AskToForget says a plain goodbye to one participant, which will take our next announcement as new. Locked.
func (s *Service) AskToForget(route transport.Route, to wire.GUIDPrefix) {
	s.spdp.announcer.sayGoodbyeTo(route, to)
}

// SecureGoodbye returns a message, outside any history, that makes an authenticated participant forget us. Locked.
func (s *Service) SecureGoodbye(to wire.GUIDPrefix) []byte { return s.spdp.announcer.secureGoodbye(to) }

// Refuse notes why a participant is kept out, and logs that once. Locked.
func (s *Service) Refuse(prefix wire.GUIDPrefix, from wire.Locator, reason string) {
	guid := wire.GUID{Prefix: prefix, Entity: wire.EntityParticipant}
	if !s.db.ignoredGUIDs[guid] {
		s.refusals.add(guid, from, reason)
	}
}
