// Package discovery finds participants (SPDP) and their endpoints (SEDP), and matches
// writers with readers.
//
// One lock guards all that it knows; the data path never takes it. It is taken before any
// endpoint's lock, and is held while observers, listeners and judges are called.
package discovery

import (
	"log/slog"
	"sync"

	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// Why discovery drops an announcement.
const (
	DropMalformed        drops.Cause = "malformed_announcement"
	DropOtherDomain      drops.Cause = "other_domain"
	DropUnreachable      drops.Cause = "unreachable_participant"
	DropParticipantLimit drops.Cause = "participant_limit"
	DropEndpointLimit    drops.Cause = "endpoint_limit"
)

// Config is what is fixed about a Service.
type Config struct {
	// Local is what this participant announces, less its addresses and built-in endpoints.
	Local builtin.Participant
	// MaxParticipants and MaxEndpoints bound the remote ones.
	MaxParticipants, MaxEndpoints int
	Log                           *slog.Logger
}

// Observer is told what comes, changes and goes, the local participant's own included.
type Observer interface {
	ParticipantChanged(p *Participant, present bool)
	EndpointChanged(e *Endpoint, present bool)
}

// Service is one participant's view of its domain.
type Service struct {
	// Types decides whether two endpoints' types agree. It is set before Start.
	Types TypeJudge

	engine    *engine.Engine
	config    Config
	observers []Observer
	builtins  []*Builtin
	sedp      sedp
	guard     Guard
	watching  sync.WaitGroup

	// These are unset without security.
	session    Session
	secureSEDP sedp
	secureSeq  wire.SequenceNumber // of the last change on secureSPDP; locked
	secureSPDP *Builtin
	refusals   map[wire.GUIDPrefix]Refusal // locked

	mu     sync.Mutex
	closed bool
	announcer
	farewells
	self         *Participant
	participants map[wire.GUIDPrefix]*Participant
	strangers    []*Participant // in order of arrival, with some that no longer are
	departed     map[wire.GUIDPrefix]departure
	topics       map[string]*topic
	remotes      int // endpoints

	ignored       map[wire.GUID]bool
	ignoredTopics map[string]bool
}

// New returns a service that announces nothing until Start.
func New(e *engine.Engine, config Config) *Service {
	s := &Service{
		guard: unguarded{}, engine: e, config: config,
		participants: make(map[wire.GUIDPrefix]*Participant), departed: make(map[wire.GUIDPrefix]departure),
		topics: make(map[string]*topic), ignored: make(map[wire.GUID]bool), ignoredTopics: make(map[string]bool),
	}
	s.config.Local.Endpoints |= builtin.ParticipantWriter | builtin.ParticipantReader
	s.timer = e.NewTimer(func(now clock.Time) { s.Do(func() { s.announce(now) }) })
	s.sedp = s.newSEDP(BuiltinTopic{
		WriterID: wire.EntityPublicationsWriter, ReaderID: wire.EntityPublicationsReader,
		WriterBit: builtin.PublicationsWriter, ReaderBit: builtin.PublicationsReader, State: true,
	}, BuiltinTopic{
		WriterID: wire.EntitySubscriptionsWriter, ReaderID: wire.EntitySubscriptionsReader,
		WriterBit: builtin.SubscriptionsWriter, ReaderBit: builtin.SubscriptionsReader, State: true,
	})
	return s
}

// Observe adds an observer. It is called before Start.
func (s *Service) Observe(o Observer) { s.observers = append(s.observers, o) }

// Start starts the engine and announces the participant.
func (s *Service) Start() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.self = &Participant{Local: true, Authenticated: s.session != nil}
	if err := s.describeSelf(); err != nil {
		return err
	}
	s.self.Routes = s.routesTo(s.self, nil)
	s.add(s.self)
	s.announceFirst(s.engine.Now())
	s.engine.Start(s.heard)
	s.watching.Go(s.watchNetwork)
	if s.session != nil {
		s.watching.Go(s.session.Run)
	}
	return nil
}

// Close says goodbye, and closes the engine.
func (s *Service) Close() error {
	s.Do(func() {
		s.closed = true
		s.sayGoodbye()
	})
	err := s.engine.Close()
	s.watching.Wait()
	return err
}

// Do calls f with the lock held, unless the service is closed. A method that is
// marked "locked" may be called only so, or from an observer, a listener or a judge.
func (s *Service) Do(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed {
		f()
	}
}

// Log returns the participant's logger.
func (s *Service) Log() *slog.Logger { return s.config.Log }

// Self returns the local participant. Its Data is locked.
func (s *Service) Self() *Participant { return s.self }

// Ignore forgets a remote participant or endpoint for good. Locked.
func (s *Service) Ignore(guid wire.GUID) {
	s.ignored[guid] = true
	switch p := s.participants[guid.Prefix]; {
	case p == nil || p.Local:
	case guid.Entity == wire.EntityParticipant:
		s.Evict(p, false)
	case p.endpoints[guid.Entity] != nil:
		s.removeEndpoint(p.endpoints[guid.Entity], false)
	}
}

// IgnoreTopic forgets a topic's remote endpoints for good. Locked.
func (s *Service) IgnoreTopic(name string) {
	s.ignoredTopics[name] = true
	if t := s.topics[name]; t != nil {
		for e := range t.all {
			if !e.Owner.Local {
				s.removeEndpoint(e, false)
			}
		}
	}
}

// drop counts something that a peer announced in vain, and logs the first of each cause.
func (s *Service) drop(cause drops.Cause, message string, attributes ...any) {
	if s.engine.Drops.Add(cause, 1) {
		s.config.Log.Warn(message, attributes...)
	}
}

func (s *Service) watchNetwork() {
	for {
		select {
		case <-s.engine.Closing():
			return
		case <-s.engine.Conn.Changed():
			s.Do(s.networkChanged)
		}
	}
}
