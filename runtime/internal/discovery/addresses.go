package discovery

import (
	"maps"
	"slices"

	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// These follow changes of address: the host's own, and the link by which a peer is heard.

// ownAddresses is where another vendor's participant believes that we are. It keeps the
// addresses that it first learnt for as long as it hears from us.
type ownAddresses struct {
	firstAnnounced    []wire.Locator
	holdsStaleAddress bool // it may still hold one that we have lost
}

func (s *spdp) noteOwnAddresses(p *Participant) {
	if p.Data.ZDDS {
		return
	}
	route := p.Routes.Discovery
	p.firstAnnounced = slices.DeleteFunc(s.engine.Conn.AddressesVia(route.Via).DiscoveryUnicast, func(l wire.Locator) bool {
		return l.Kind != route.Locator.Kind || l.AddrPort().Addr().IsLoopback()
	})
}

func (s *spdp) networkChanged() {
	self := s.db.self
	seq := self.seq
	if err := s.announcer.describe(); err != nil {
		s.Log().Error("cannot announce the participant's new addresses", "error", err)
	}
	moved := seq != self.seq
	for _, p := range s.db.participants {
		if routes := s.engine.Conn.Routes(p.address()); routes != p.Routes || p.Local && moved {
			p.Routes = routes
			s.changed(p)
		}
	}
	if moved || !slices.Equal(s.announcer.routes, s.engine.Conn.AnnounceRoutes()) {
		s.announcer.restart(s.engine.Now())
	}
	s.replaceStaleAddresses()
}

// replaceStaleAddresses begins anew with other vendors' participants that know us by an address that has gone.
func (s *spdp) replaceStaleAddresses() {
	gone := func(l wire.Locator) bool { return !slices.Contains(s.db.self.Data.DiscoveryUnicast, l) }
	for _, p := range slices.Collect(maps.Values(s.db.participants)) {
		if !p.Routes.Discovery.Exists() || !slices.ContainsFunc(p.firstAnnounced, gone) {
			continue
		}
		s.Log().Info("our address has changed; matching anew with another vendor's participant", "guid", p.Data.GUID())
		s.remove(p, engine.Lost)
		again := &Participant{Data: p.Data, HeardFrom: p.HeardFrom, seq: p.seq}
		again.holdsStaleAddress = true
		s.admit(again)
	}
}

// followSource routes anew to a participant with several links, once its announcements
// have for a while come only by others than the one in use. A router that translates
// addresses may change the port alone.
func (s *spdp) followSource(p *Participant, a *engine.Announcement) {
	now, from := s.engine.Now(), a.From
	switch {
	case p.Local || from == p.HeardFrom || from.Address == p.HeardFrom.Address && !p.Routes.Translated:
		p.otherLinkSince = 0
	case p.otherLinkSince == 0:
		p.otherLinkSince = now
	case now.Sub(p.otherLinkSince) > min(p.Data.Lease/linkChangesPerLease, maxAnnouncePeriod):
		p.HeardFrom, p.otherLinkSince = from, 0
		s.takeAddresses(p, a)
		if routes := s.engine.Conn.Routes(p.address()); routes != p.Routes {
			p.Routes = routes
			s.changed(p)
		}
	}
}

// takeAddresses reads a zdds participant's addresses anew, since they differ with the way that an announcement takes.
func (s *spdp) takeAddresses(p *Participant, a *engine.Announcement) {
	if !p.Data.ZDDS || p.Authenticated {
		return
	}
	if heard, err := builtin.ParseParticipant(a.Payload, a.Header, s.db.self.Data); err == nil {
		data := *p.Data
		data.Addresses = heard.Addresses
		p.Data = &data
	}
}
