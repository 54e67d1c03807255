package discovery

import (
	"time"

	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// departure keeps an announcement that its goodbye overtook from reviving a participant.
type departure struct {
	seq wire.SequenceNumber
	at  clock.Time
}

const (
	departureMemory = 2 * time.Second
	// A participant that restarts under the same GUID waits until its last run's packets,
	// which nothing tells from the new ones, have left the network.
	quarantine = 500 * time.Millisecond
)

func (d departure) bars(seq wire.SequenceNumber, now clock.Time) bool {
	return now.Sub(d.at) < quarantine || now.Sub(d.at) < departureMemory && seq <= d.seq
}

// heard takes an announcement or a goodbye.
func (s *Service) heard(a *engine.Announcement) {
	switch {
	case a.Header.Prefix == s.engine.Header.Prefix:
	case a.Status != 0:
		s.heardGoodbye(a)
	default:
		s.Do(func() { s.heardAnnouncement(a) })
	}
}

func (s *Service) heardGoodbye(a *engine.Announcement) {
	known := false
	s.Do(func() { known = s.participants[a.Header.Prefix] != nil })
	if guid, ok := subject(a.Payload, a.KeyHash); !known || !ok || guid.Prefix != a.Header.Prefix {
		return
	}
	s.engine.Drain()
	s.Do(func() {
		p := s.participants[a.Header.Prefix]
		switch {
		case p == nil:
		case p.Authenticated:
			s.engine.Drops.Add(DropPlainAnnouncement, 1)
		case incarnation(p.Data, a.Seq) == p.incarnation():
			s.leave(p, a.Seq)
		}
	})
}

func (s *Service) leave(p *Participant, seq wire.SequenceNumber) {
	s.config.Log.Debug("participant left", "guid", p.Data.GUID())
	s.Evict(p, false)
	s.noteDeparture(p, max(seq, p.seq))
}

func (s *Service) noteDeparture(p *Participant, seq wire.SequenceNumber) {
	if len(s.departed) < s.config.MaxParticipants {
		s.departed[p.Data.Prefix] = departure{seq, s.engine.Now()}
	}
}

// subject returns whom a goodbye is about. Vendors send the key, its hash or both.
func subject(payload []byte, hash wire.KeyHash) (wire.GUID, bool) {
	if hash != (wire.KeyHash{}) {
		return wire.GUIDFrom(hash), true
	}
	guid, err := builtin.ParseKey(payload)
	return guid, err == nil
}

func (s *Service) heardAnnouncement(a *engine.Announcement) {
	p := s.participants[a.Header.Prefix]
	if p != nil && (a.Seq == p.seq || p.Authenticated) {
		s.followSource(p, a.From)
		return // the engine has renewed its lease
	}
	data, err := builtin.ParseParticipant(a.Payload, a.Header, s.self.Data)
	if err != nil {
		s.drop(DropMalformed, "a participant's announcement cannot be read", "from", a.From, "error", err)
		return
	}
	if data.Domain != s.self.Data.Domain || data.DomainTag != s.self.Data.DomainTag {
		s.engine.Drops.Add(DropOtherDomain, 1)
		return
	}
	s.checkLocators(data.GUID(), data.DiscoveryUnicast, data.DataUnicast)
	if s.departed[data.Prefix].bars(a.Seq, s.engine.Now()) || s.ignored[data.GUID()] {
		return
	}
	switch p = s.participants[data.Prefix]; {
	case p == nil:
		s.found(data, a)
	case p.Local || data.Prefix != a.Header.Prefix: // only a participant itself changes its data
	case data.ZDDS != p.Data.ZDDS || s.restarted(p, incarnation(data, a.Seq)):
		s.Evict(p, true) // the new run may have heard of our endpoints already
		s.noteDeparture(p, 0)
	case a.Seq > p.seq:
		p.seq, p.HeardFrom = a.Seq, a.From
		s.update(p, data)
	}
}

// restarted reports whether an announcement comes from a new run of p. One that seems older
// does too, as when the clock was set back, once p is too old for it to have been overtaken.
func (s *Service) restarted(p *Participant, incarnation int64) bool {
	return incarnation > p.incarnation() || incarnation < p.incarnation() && s.engine.Now().Sub(p.foundAt) > departureMemory
}

func (s *Service) update(p *Participant, data *builtin.Participant) {
	p.Data = data
	p.Routes = s.routesTo(p, nil)
	s.changed(p)
	s.tend(p, s.engine.Now())
}

// followSource routes anew to a participant with several links, once its announcements
// have for a while come only by others than the one in use.
func (s *Service) followSource(p *Participant, from wire.Locator) {
	switch now := s.engine.Now(); {
	case p.Local || from.Address == p.HeardFrom.Address:
		p.elsewhere = 0
	case p.elsewhere == 0:
		p.elsewhere = now
	case now.Sub(p.elsewhere) > min(p.Data.Lease/4, maxAnnouncePeriod):
		p.HeardFrom, p.elsewhere = from, 0
		if routes := s.routesTo(p, nil); routes != p.Routes {
			p.Routes = routes
			s.changed(p)
		}
	}
}

func (s *Service) found(data *builtin.Participant, a *engine.Announcement) {
	if p := (&Participant{Data: data, HeardFrom: a.From, seq: a.Seq}); s.hasRoom() && s.guard.Admit(p) {
		s.welcome(p)
	}
}

// welcome adds a participant, if it can be reached.
func (s *Service) welcome(p *Participant) bool {
	if p.Routes = s.routesTo(p, nil); !p.Routes.Discovery.Exists() {
		s.engine.Conn.Forget(p.Data.Prefix)
		s.drop(DropUnreachable, "a participant announces no address that can be reached from here",
			"guid", p.Data.GUID(), "from", p.HeardFrom, "addresses", p.Data.DiscoveryUnicast)
		return false
	}
	s.add(p)
	return true
}
