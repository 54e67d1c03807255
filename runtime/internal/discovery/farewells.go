package discovery

import (
	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// farewells remembers endpoints' goodbyes for participants that we gave up on. One that kept
// hearing us never gave up on us, and would otherwise believe in those endpoints for ever.
type farewells struct {
	said []farewell                     // the latest, oldest first
	lost map[wire.GUIDPrefix]clock.Time // since when each may have missed one
}

type farewell struct {
	guid wire.GUID
	on   *sedp
	at   clock.Time
}

const maxFarewells = 4096

func (f *farewell) say() error {
	return f.on.write(f.guid, builtin.AppendKey(nil, f.guid), wire.Disposed|wire.Unregistered)
}

func (s *Service) sayFarewell(guid wire.GUID, on *sedp) error {
	f := farewell{guid, on, s.engine.Now()}
	s.said = append(s.said[max(len(s.said)+1-maxFarewells, 0):], f)
	return f.say()
}

func (s *Service) noteLost(p *Participant) {
	if s.lost == nil || len(s.lost) >= s.config.MaxParticipants {
		s.lost = make(map[wire.GUIDPrefix]clock.Time)
	}
	// Our messages may have stopped reaching it up to a lease before its own stopped.
	since := p.Peer.Heard() - clock.Time(s.config.Local.Lease)
	if earlier := p.missedSince; earlier != 0 {
		since = min(since, earlier)
	}
	s.lost[p.Data.Prefix] = since
}

func (s *Service) repeatFarewells(p *Participant) {
	since, ok := s.lost[p.Data.Prefix]
	if !ok {
		return
	}
	delete(s.lost, p.Data.Prefix)
	p.missedSince = since
	for _, f := range s.said {
		if f.at >= since {
			_ = f.say() // it was said once, and only a closed writer refuses
		}
	}
}
