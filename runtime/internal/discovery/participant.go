package discovery

import (
	"iter"
	"maps"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// Participant is one that discovery knows of. Its fields are locked.
type Participant struct {
	// Data is replaced, never changed, so it may be kept.
	Data  *builtin.Participant
	Local bool
	// Authenticated says that it has proved who it is.
	Authenticated bool
	Peer          *engine.Peer
	Routes        transport.Routes
	HeardFrom     wire.Locator

	seq         wire.SequenceNumber // of its latest announcement
	endpoints   map[wire.EntityID]*Endpoint
	timer       *clock.Timer
	greetGap    time.Duration // between announcements sent to it alone, for want of an answer
	greetAt     clock.Time
	foundAt     clock.Time
	missedSince clock.Time // when it was last lost, if it was
	elsewhere   clock.Time // since when it has been heard, but not from HeardFrom
	ourAddresses
}

// Participants yields every participant, the local one too. Locked.
func (s *Service) Participants() iter.Seq[*Participant] { return maps.Values(s.participants) }

// Participant returns the participant with a prefix, or nil. Locked.
func (s *Service) Participant(prefix wire.GUIDPrefix) *Participant { return s.participants[prefix] }

// Endpoints yields the participant's writers and readers. Locked.
func (p *Participant) Endpoints() iter.Seq[*Endpoint] { return maps.Values(p.endpoints) }

// routesTo chooses routes to a participant, or to an endpoint of its that has its own locators.
func (s *Service) routesTo(p *Participant, e *builtin.Endpoint) transport.Routes {
	peer := transport.Peer{Prefix: p.Data.Prefix, Addresses: p.Data.Addresses, HeardFrom: p.HeardFrom}
	if e != nil {
		if len(e.Unicast)+len(e.Multicast) == 0 {
			return p.Routes
		}
		if peer.DataMulticast = e.Multicast; len(e.Unicast) != 0 {
			peer.DataUnicast = e.Unicast
		}
	}
	return s.engine.Conn.Routes(peer)
}

func (s *Service) add(p *Participant) {
	s.participants[p.Data.Prefix], p.endpoints = p, make(map[wire.EntityID]*Endpoint)
	delete(s.refusals, p.Data.Prefix)
	p.Peer, p.foundAt = s.engine.AddPeer(p.Data.Prefix, p.Data.ZDDS), s.engine.Now()
	if !p.Local {
		s.config.Log.Debug("participant found", "guid", p.Data.GUID(), "address", p.Routes.Discovery.Locator)
		p.timer = s.engine.NewTimer(func(now clock.Time) { s.Do(func() { s.tend(p, now) }) })
		s.noteStranger(p)
		s.noteTold(p)
		s.greet(p, s.engine.Now())
		p.timer.FireBy(p.greetAt)
	}
	s.changed(p)
	s.repeatFarewells(p)
}

// changed applies a participant's new data or routes.
func (s *Service) changed(p *Participant) {
	if p.Peer.Expect(p.Routes.Discovery); p.Authenticated {
		p.Peer.Vouch()
	}
	for _, o := range s.observers {
		o.ParticipantChanged(p, true)
	}
	s.MatchBuiltins(p)
	for _, e := range p.endpoints {
		s.Rematch(e)
	}
}

const firstGreetGap = 40 * time.Millisecond

func (s *Service) greet(p *Participant, now clock.Time) {
	if !s.dislodge(p) {
		s.Greet(p.Routes.Discovery, p.Data.Prefix)
	}
	p.greetGap = min(max(2*p.greetGap, firstGreetGap), s.steadyPeriod())
	p.greetAt = now.Add(p.greetGap)
}

// tend watches a participant's lease, and repeats our announcement until it answers.
func (s *Service) tend(p *Participant, now clock.Time) {
	if s.participants[p.Data.Prefix] != p {
		return
	}
	end := p.Peer.Heard().Add(p.lease())
	if now >= end {
		s.config.Log.Info("participant lost: its lease ran out", "guid", p.Data.GUID(), "lease", p.Data.Lease)
		s.Evict(p, true)
		return
	}
	if !p.Peer.Receives(p.Routes.Discovery) {
		if now >= p.greetAt {
			s.greet(p, now)
		}
		end = min(end, p.greetAt)
	}
	p.timer.FireBy(end)
}

// Evict forgets a remote participant until it next announces itself. mayReturn says that
// it may still be running. Locked.
func (s *Service) Evict(p *Participant, mayReturn bool) {
	if mayReturn && (p.Peer.Answered() || p.missedSince != 0) {
		s.noteLost(p)
	}
	for _, e := range p.endpoints {
		s.removeEndpoint(e, mayReturn)
	}
	for _, b := range s.builtins {
		b.unmatch(p)
	}
	for _, o := range s.observers {
		o.ParticipantChanged(p, false)
	}
	p.timer.Stop()
	p.Peer.Remove()
	delete(s.participants, p.Data.Prefix)
	s.engine.Conn.Forget(p.Data.Prefix)
}
