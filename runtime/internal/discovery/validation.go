package discovery

import (
	"slices"

	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// A participant is unvalidated until it has shown that it receives at its address, as in QUIC
// (RFC 9000, 8). Anyone can invent one, so it is believed only briefly, and gives way to newcomers.

// challenger is the writer that has a participant show where it receives. A challenge holds its
// topic up for a round trip, so it keeps off SEDP where it can.
func challenger(data *builtin.Participant) wire.EntityID {
	switch {
	case data.Endpoints.Has(builtin.LivelinessReader) && !data.BestEffortLiveliness():
		return wire.EntityLivelinessWriter
	case data.Endpoints.Has(builtin.PublicationsReader):
		return wire.EntityPublicationsWriter
	}
	return wire.EntitySubscriptionsWriter
}

func (s *spdp) isUnvalidated(p *Participant) bool {
	return s.db.has(p) && !p.Peer.Answered() && !p.Authenticated
}

func (s *spdp) noteUnvalidated(p *Participant) {
	if len(s.unvalidated) > 2*len(s.db.participants) {
		s.unvalidated = slices.DeleteFunc(s.unvalidated, func(p *Participant) bool { return !s.isUnvalidated(p) })
	}
	s.unvalidated = append(s.unvalidated, p)
}

// full reports whether the remote participants have reached their limit.
func (s *spdp) full() bool { return len(s.db.participants)-1 >= s.config.MaxParticipants }

// makeRoom removes the oldest unvalidated participant, if there is one and no room for another.
func (s *spdp) makeRoom() {
	if !s.full() {
		return
	}
	s.drop(DropParticipantLimit, "too many participants; raise Config.Limits.Participants", "limit", s.config.MaxParticipants)
	for s.full() && len(s.unvalidated) != 0 {
		p := s.unvalidated[0]
		s.unvalidated[0] = nil
		s.unvalidated = s.unvalidated[1:]
		if s.isUnvalidated(p) {
			s.remove(p, engine.Lost)
		}
	}
}
