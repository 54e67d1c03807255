package discovery

import (
	"log/slog"
	"sync"

	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// Why discovery drops an announcement.
const (
	DropMalformed        drops.Cause = "malformed_announcement"
	DropOtherDomain      drops.Cause = "other_domain"
	DropUnreachable      drops.Cause = "unreachable_participant"
	DropParticipantLimit drops.Cause = "participant_limit"
	DropEndpointLimit    drops.Cause = "endpoint_limit"
	// DropPlainAnnouncement counts goodbyes and endpoints that had to come by a secure topic and did not.
	DropPlainAnnouncement drops.Cause = "security_plain_announcement"
	// dropLocatorLimit counts the lists of addresses that were too long to be considered whole.
	dropLocatorLimit drops.Cause = "locator_limit"
)

// Config is what is fixed about a Service.
type Config struct {
	// Local is what this participant announces at first, less its addresses and built-in endpoints.
	Local builtin.Participant
	// MaxParticipants and MaxEndpoints bound the remote ones.
	MaxParticipants, MaxEndpoints int
	Log                           *slog.Logger
}

// Service is one participant's discovery.
type Service struct {
	*common
	db      *database
	matcher *matcher
	sedp    *sedp
	spdp    *spdp

	// These are unset without security.
	session  Session
	refusals *refusals

	goroutines sync.WaitGroup
}

// common is what all the parts of a Service use.
type common struct {
	engine     *engine.Engine
	config     Config
	authorizer Authorizer

	mu     sync.Mutex
	closed bool
}

// New returns a service that announces nothing until Start.
func New(e *engine.Engine, config Config) *Service {
	s := &Service{common: &common{engine: e, config: config, authorizer: allowAll{}}, db: newDatabase()}
	s.matcher = &matcher{common: s.common, db: s.db}
	s.sedp = newSEDP(s.common, s.db, s.matcher)
	s.spdp = newSPDP(s.common, s.db, s.matcher, s.sedp)
	return s
}

// Start starts the engine and announces the participant. types checks each pair's types.
func (s *Service) Start(types TypeChecker) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.matcher.types = types
	if err := s.spdp.start(s.session != nil); err != nil {
		return err
	}
	s.engine.Start(s.spdp.receive)
	s.goroutines.Go(s.watchNetwork)
	if s.session != nil {
		s.goroutines.Go(s.session.Run)
	}
	return nil
}

func (s *Service) watchNetwork() {
	for {
		select {
		case <-s.engine.Closing():
			return
		case <-s.engine.Conn.Changed():
			s.Do(s.spdp.networkChanged)
		}
	}
}

// Close says goodbye, and closes the engine.
func (s *Service) Close() error {
	s.Do(func() {
		s.closed = true
		s.spdp.announcer.sayGoodbye()
	})
	err := s.engine.Close()
	s.goroutines.Wait()
	return err
}

// SetUserData changes what the participant announces. Locked.
func (s *Service) SetUserData(data []byte) error { return s.spdp.setUserData(data) }

// Do calls f with the lock held, unless the service is closed.
func (c *common) Do(f func()) {
	c.Inspect(func() {
		if !c.closed {
			f()
		}
	})
}

// Inspect is like Do, for an f that only reads. After Close, f sees what was last known.
func (c *common) Inspect(f func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	f()
}

// Log returns the participant's logger.
func (c *common) Log() *slog.Logger { return c.config.Log }

// newTimer returns a timer that calls fire with the lock held.
func (c *common) newTimer(fire func(clock.Time)) *clock.Timer {
	return c.engine.NewTimer(func(clock.Time) {
		c.Do(func() { fire(c.engine.Now()) })
	})
}

// drop counts something that a peer announced in vain, and logs the first of each cause.
func (c *common) drop(cause drops.Cause, message string, attributes ...any) {
	first := c.engine.Drops.Add(cause, 1)
	if first {
		c.Log().Warn(message, attributes...)
	}
}

func (c *common) checkLocators(of wire.GUID, lists ...[]wire.Locator) {
	for _, list := range lists {
		if len(list) > transport.MaxCandidates {
			c.drop(dropLocatorLimit, "a peer announces too many addresses, and the last are ignored; limit its interfaces",
				"guid", of, "addresses", len(list), "limit", transport.MaxCandidates)
		}
	}
}
