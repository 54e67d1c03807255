package discovery

import (
	"errors"

	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// ErrDenied is wrapped by the error for a local endpoint that the guard does not permit.
var ErrDenied = errors.New("denied by security")

// Protection is what the rest of the runtime has to know of how an endpoint is secured.
type Protection struct {
	// Discovery and Liveliness say that it uses the secure built-in topics for those.
	Discovery, Liveliness bool
	// Keys says that its key hashes are always MD5, so that they do not show short keys.
	Keys bool
}

// Guard decides who takes part, and in what. It is called with the lock held.
type Guard interface {
	// Admit is asked at each announcement of a participant that is not known. After
	// saying no, it may let the participant in with [Service.Admit].
	Admit(*Participant) bool
	// Connect reports whether a local built-in endpoint may match p's counterpart. After
	// saying no, it may call [Service.MatchBuiltins].
	Connect(p *Participant, t *BuiltinTopic, local, remote wire.EntityID) bool
	// Describe permits a local endpoint, and adds to its description.
	Describe(Description) (Protection, error)
	// Examine reports whether to believe a remote endpoint's description, which it may amend.
	Examine(owner *Participant, d Description, secureTopic bool) (Protection, bool)
	// Judge has the last word on a pair. otherwise gives the verdict without security.
	Judge(local, other *Endpoint, otherwise func() Verdict) Verdict
}

// unguarded lets everything pass.
type unguarded struct{}

func (unguarded) Admit(*Participant) bool                                                { return true }
func (unguarded) Connect(*Participant, *BuiltinTopic, wire.EntityID, wire.EntityID) bool { return true }
func (unguarded) Describe(Description) (Protection, error)                               { return Protection{}, nil }
func (unguarded) Examine(*Participant, Description, bool) (Protection, bool) {
	return Protection{}, true
}
func (unguarded) Judge(_, _ *Endpoint, otherwise func() Verdict) Verdict { return otherwise() }

// Session is the security of one participant.
type Session interface {
	Guard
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

// Secure puts the service under a session's guard. It is called before Start.
func (s *Service) Secure(session Session) {
	s.guard, s.session, s.refusals = session, session, make(map[wire.GUIDPrefix]Refusal)
	session.Attach(s.engine, s)
	s.secureSPDP = s.AddBuiltin(BuiltinTopic{
		WriterID: wire.EntitySecureSPDPWriter, ReaderID: wire.EntitySecureSPDPReader,
		WriterBit: builtin.SecureParticipantWriter, ReaderBit: builtin.SecureParticipantReader, State: true, Secure: true,
	})
	s.secureSPDP.Reader.OnPayload(s.heardSecurely)
	s.secureSEDP = s.newSEDP(BuiltinTopic{
		WriterID: wire.EntitySecurePublicationsWriter, ReaderID: wire.EntitySecurePublicationsReader,
		WriterBit: builtin.SecurePublicationsWriter, ReaderBit: builtin.SecurePublicationsReader, State: true, Secure: true,
	}, BuiltinTopic{
		WriterID: wire.EntitySecureSubscriptionsWriter, ReaderID: wire.EntitySecureSubscriptionsReader,
		WriterBit: builtin.SecureSubscriptionsWriter, ReaderBit: builtin.SecureSubscriptionsReader, State: true, Secure: true,
	})
}

// Admit lets in a participant that the guard has authenticated, under the data that it
// signed. No other may have its prefix. It returns nil if it cannot. Locked.
func (s *Service) Admit(data *builtin.Participant, heardFrom wire.Locator) *Participant {
	p := &Participant{Data: data, HeardFrom: heardFrom, Authenticated: true}
	if s.ignored[data.GUID()] || !s.hasRoom() || !s.welcome(p) {
		return nil
	}
	return p
}

// Greet sends our announcement to a participant that the guard keeps waiting. Locked.
func (s *Service) Greet(route transport.Route, to wire.GUIDPrefix) {
	s.announceTo([]transport.Route{route}, to)
}
