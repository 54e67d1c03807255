package discovery

import (
	"bytes"
	"maps"

	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// spdp is the Simple Participant Discovery Protocol. It decides when participants come and go.
type spdp struct {
	*common
	db        *database
	matcher   *matcher
	sedp      *sedp
	announcer *announcer

	unvalidated []*Participant // in order of arrival, with some that no longer are
	departed    map[wire.GUIDPrefix]departure
	sweep       *clock.Timer             // of departed
	barred      map[wire.GUIDPrefix]bool // were ignored before they were found, and are never answered
}

// departure keeps an announcement that its goodbye overtook from reviving a participant.
type departure struct {
	seq wire.SequenceNumber
	at  clock.Time
}

func (d departure) bars(seq wire.SequenceNumber, now clock.Time) bool {
	return now.Sub(d.at) < restartDelay || now.Sub(d.at) < reorderingTime && seq <= d.seq
}

func newSPDP(c *common, db *database, m *matcher, endpoints *sedp) *spdp {
	s := &spdp{
		common: c, db: db, matcher: m, sedp: endpoints, announcer: newAnnouncer(c, db),
		departed: make(map[wire.GUIDPrefix]departure), barred: make(map[wire.GUIDPrefix]bool),
	}
	s.sweep = c.newTimer(s.forgetDepartures)
	return s
}

// start adds the local participant, and announces it.
func (s *spdp) start(authenticated bool) error {
	self := &Participant{Local: true, Authenticated: authenticated}
	s.db.self = self
	s.announcer.local.Endpoints |= builtin.ParticipantWriter | builtin.ParticipantReader | s.matcher.builtinSet()
	if err := s.announcer.describe(); err != nil {
		return err
	}
	self.Routes = s.engine.Conn.Routes(self.address())
	self.Peer = s.engine.AddPeer(self.Data.Prefix, self.Data.ZDDS)
	s.db.addParticipant(self)
	s.changed(self)
	s.announcer.announceFirst(s.engine.Now())
	return nil
}

func (s *spdp) setUserData(data []byte) error {
	a := s.announcer
	was := a.local.UserData
	a.local.UserData = bytes.Clone(data)
	if err := a.describe(); err != nil {
		a.local.UserData = was
		return err
	}
	s.changed(s.db.self)
	a.announce(s.engine.Now())
	return nil
}

// receive takes an announcement or a goodbye. The lock is not held.
func (s *spdp) receive(a *engine.Announcement) {
	switch {
	case a.Header.Prefix == s.engine.Header.Prefix:
	case a.Status != 0:
		s.receiveGoodbye(a)
	default:
		s.Do(func() { s.receiveAnnouncement(a) })
	}
}

func (s *spdp) receiveGoodbye(a *engine.Announcement) {
	known := false
	s.Do(func() { known = s.db.participants[a.Header.Prefix] != nil })
	if guid, ok := subject(a.Payload, a.KeyHash); !known || !ok || guid.Prefix != a.Header.Prefix {
		return
	}
	s.engine.Drain()
	s.Do(func() {
		p := s.db.participants[a.Header.Prefix]
		switch {
		case p == nil:
		case p.Authenticated:
			s.engine.Drops.Add(DropPlainAnnouncement, 1)
		case incarnation(p.Data, a.Seq) == p.incarnation():
			s.leave(p, a.Seq)
		}
	})
}

func (s *spdp) receiveAnnouncement(a *engine.Announcement) {
	self := s.db.self.Data
	if p := s.db.participants[a.Header.Prefix]; p != nil && (a.Seq == p.seq || p.Authenticated) {
		s.followSource(p, a)
		return // the engine has renewed its lease
	}
	data, err := builtin.ParseParticipant(a.Payload, a.Header, self)
	if err != nil {
		s.drop(DropMalformed, "a participant's announcement cannot be read", "from", a.From, "error", err)
		return
	}
	if data.Domain != self.Domain || data.DomainTag != self.DomainTag {
		s.engine.Drops.Add(DropOtherDomain, 1)
		return
	}
	if !data.ZDDS { // which sends from an address that it announces, and that one is always considered
		s.checkLocators(data.GUID(), data.DiscoveryUnicast, data.DataUnicast)
	}
	if s.departed[data.Prefix].bars(a.Seq, s.engine.Now()) || s.barred[data.Prefix] {
		return
	}
	p := s.db.participants[data.Prefix]
	switch {
	case p == nil:
		s.admit(&Participant{Data: data, HeardFrom: a.From, seq: a.Seq})
	case p.Local || data.Prefix != a.Header.Prefix: // only a participant itself changes its data
	case data.ZDDS != p.Data.ZDDS || s.restarted(p, incarnation(data, a.Seq)):
		// The last run said no goodbye, and the new one may have heard of our endpoints already.
		s.remove(p, engine.Lost)
		s.noteDeparture(p, 0)
	case a.Seq > p.seq:
		p.seq, p.HeardFrom = a.Seq, a.From
		s.update(p, data)
	}
}

// restarted reports whether an announcement comes from a new run of p. One that seems older
// does too, as when the clock was set back, once p is too old for it to have been overtaken.
func (s *spdp) restarted(p *Participant, incarnation int64) bool {
	return incarnation > p.incarnation() || incarnation < p.incarnation() && s.engine.Now().Sub(p.foundAt) > reorderingTime
}

// admit adds a new participant, if there is room for it and the authorizer agrees.
func (s *spdp) admit(p *Participant) {
	s.makeRoom()
	if s.full() {
		return
	}
	allowed := s.authorizer.CheckParticipant(p)
	if allowed {
		s.add(p)
	}
}

// add reports false if a participant cannot be reached.
func (s *spdp) add(p *Participant) bool {
	p.Routes = s.engine.Conn.Routes(p.address())
	if !p.Routes.Discovery.Exists() {
		s.engine.Conn.Forget(p.Data.Prefix)
		s.drop(DropUnreachable, "a participant announces no address that can be reached from here",
			"guid", p.Data.GUID(), "from", p.HeardFrom, "addresses", p.Data.DiscoveryUnicast)
		return false
	}
	s.Log().Debug("participant found", "guid", p.Data.GUID(), "address", p.Routes.Discovery.Locator)
	p.Peer = s.engine.AddPeer(p.Data.Prefix, p.Data.ZDDS)
	s.db.addParticipant(p)
	s.noteUnvalidated(p)
	s.noteOwnAddresses(p)
	s.startContact(p)
	s.changed(p)
	s.sedp.disposals.participantFound(p)
	return true
}

func (s *spdp) update(p *Participant, data *builtin.Participant) {
	p.Data = data
	p.Routes = s.engine.Conn.Routes(p.address())
	s.changed(p)
	s.checkContact(p, s.engine.Now())
}

// changed applies a participant's new data or routes.
func (s *spdp) changed(p *Participant) {
	p.Peer.Expect(p.Routes.Discovery)
	if p.Authenticated {
		p.Peer.Authenticate()
	}
	s.db.participantChanged(p, true)
	s.matcher.participantChanged(p)
}

// leave removes a participant that has said goodbye.
func (s *spdp) leave(p *Participant, seq wire.SequenceNumber) {
	s.Log().Debug("participant left", "guid", p.Data.GUID())
	s.remove(p, engine.Left)
	s.noteDeparture(p, max(seq, p.seq))
}

// remove forgets a remote participant until it next announces itself.
func (s *spdp) remove(p *Participant, why engine.Departure) {
	if why == engine.Lost {
		s.sedp.disposals.participantLost(p)
	}
	s.matcher.removeParticipant(p, why)
	p.timer.Stop()
	p.Peer.Remove()
	s.engine.Conn.Forget(p.Data.Prefix)
}

func (s *spdp) noteDeparture(p *Participant, seq wire.SequenceNumber) {
	now := s.engine.Now()
	if len(s.departed) < s.config.MaxParticipants {
		s.departed[p.Data.Prefix] = departure{seq, now}
	}
	s.sweep.FireBy(now.Add(reorderingTime))
}

func (s *spdp) forgetDepartures(now clock.Time) {
	maps.DeleteFunc(s.departed, func(_ wire.GUIDPrefix, d departure) bool { return now.Sub(d.at) >= reorderingTime })
	if len(s.departed) != 0 {
		s.sweep.FireBy(now.Add(reorderingTime))
	}
}
