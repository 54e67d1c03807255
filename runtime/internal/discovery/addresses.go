package discovery

import (
	"maps"
	"slices"

	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// payloadVia returns the announcement as it is sent by one interface.
func (s *Service) payloadVia(index int) []byte {
	if index == 0 {
		return s.payload
	}
	if s.variants[index] == nil {
		data := *s.self.Data
		data.Addresses = s.engine.Conn.AddressesVia(index)
		payload, err := data.Append(nil)
		if err != nil {
			return s.payload // describeSelf reports it
		}
		s.variants[index] = payload
	}
	return s.variants[index]
}

// ourAddresses is what another vendor's participant believes of where we are.
type ourAddresses struct {
	told      []wire.Locator // as it first learnt them
	stranded  bool           // it may still hold one that we have lost
	greetings int
}

func (s *Service) noteTold(p *Participant) {
	if route := p.Routes.Discovery; !p.Data.ZDDS {
		p.told = slices.DeleteFunc(s.engine.Conn.AddressesVia(route.Via).DiscoveryUnicast, func(l wire.Locator) bool {
			return l.Kind != route.Locator.Kind || l.AddrPort().Addr().IsLoopback()
		})
	}
}

// dislodge reports whether it sent a goodbye in place of a greeting. A stranded participant
// gets one now and then, spaced so that it has time to forget us and to answer.
func (s *Service) dislodge(p *Participant) bool {
	const goodbyeEvery = 6
	if p.greetings++; !p.stranded || p.greetings%goodbyeEvery != 1 {
		return false
	}
	s.AskToForget(p.Routes.Discovery, p.Data.Prefix)
	return true
}

// AskToForget says a plain goodbye to one participant, which will take our next announcement as new. Locked.
func (s *Service) AskToForget(route transport.Route, to wire.GUIDPrefix) {
	goodbye := s.goodbye()
	s.sendWhole([]transport.Route{route}, to, &goodbye)
	s.self.seq++
}

// goodbye takes the next number for a change that withdraws the announcement.
func (s *Service) goodbye() wire.Data {
	s.self.seq++
	d := s.spdp(builtin.AppendKey(nil, s.self.Data.GUID()))
	d.Status, d.KeyOnly = wire.Disposed|wire.Unregistered, true
	return d
}

// restartStranded begins anew with other vendors' participants that know us by an address
// that has gone. They keep the addresses that they first learnt for as long as they hear from us.
func (s *Service) restartStranded() {
	gone := func(l wire.Locator) bool { return !slices.Contains(s.self.Data.DiscoveryUnicast, l) }
	for _, p := range slices.Collect(maps.Values(s.participants)) {
		if p.Routes.Discovery.Exists() && slices.ContainsFunc(p.told, gone) {
			s.config.Log.Info("our address has changed; matching anew with another vendor's participant", "guid", p.Data.GUID())
			s.Evict(p, true)
			again := &Participant{Data: p.Data, HeardFrom: p.HeardFrom, seq: p.seq, ourAddresses: ourAddresses{stranded: true}}
			if s.guard.Admit(again) {
				s.welcome(again)
			}
		}
	}
}
