package discovery

import (
	"slices"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// A stranger is a participant that has never answered. Anyone can invent one, so it is
// believed only briefly, and gives way to newcomers.
const strangerLease = 35 * time.Second

// challenger is the writer that has a participant show where it receives. A challenge holds its
// topic up for a round trip, so it keeps off SEDP where it can.
func challenger(data *builtin.Participant) wire.EntityID {
	switch {
	case data.Endpoints.Has(builtin.LivelinessReader):
		return wire.EntityLivelinessWriter
	case data.Endpoints.Has(builtin.PublicationsReader):
		return wire.EntityPublicationsWriter
	}
	return wire.EntitySubscriptionsWriter
}

func (p *Participant) lease() time.Duration {
	if p.Peer.Answered() {
		return p.Data.Lease
	}
	return min(p.Data.Lease, strangerLease)
}

func (s *Service) isStranger(p *Participant) bool {
	return s.participants[p.Data.Prefix] == p && !p.Peer.Answered() && !p.Authenticated
}

func (s *Service) noteStranger(p *Participant) {
	if len(s.strangers) > 2*len(s.participants) {
		s.strangers = slices.DeleteFunc(s.strangers, func(p *Participant) bool { return !s.isStranger(p) })
	}
	s.strangers = append(s.strangers, p)
}

// hasRoom reports whether another participant fits, if need be in the oldest stranger's place.
func (s *Service) hasRoom() bool {
	if len(s.participants) <= s.config.MaxParticipants {
		return true
	}
	s.drop(DropParticipantLimit, "too many participants; raise Config.Limits.Participants", "limit", s.config.MaxParticipants)
	for len(s.strangers) != 0 {
		p := s.strangers[0]
		s.strangers[0], s.strangers = nil, s.strangers[1:]
		if s.isStranger(p) {
			s.Evict(p, false)
			return true
		}
	}
	return false
}
