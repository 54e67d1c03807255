package discovery

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

const (
	// A lease outlasts this many lost announcements, less one.
	announcementsPerLease = 6
	maxAnnouncePeriod     = 3 * time.Second
	// The first announcements follow each other quickly, in case one is lost.
	firstAnnouncePeriod = 50 * time.Millisecond
	localProbeDelay     = 5 * time.Millisecond
	// The high bits of our announcements' numbers are the start time in milliseconds, so
	// that a restart shows even if the GUID was chosen and stays the same.
	incarnationShift = 20
	// An announcement is one datagram, which must also hold the headers.
	maxAnnouncement = 65000
)

// announcer is the sending half of SPDP.
type announcer struct {
	timer    *clock.Timer
	payload  []byte
	routes   []transport.Route
	variants map[int][]byte // of payload, by Route.Via
	period   time.Duration
}

func (p *Participant) incarnation() int64 { return incarnation(p.Data, p.seq) }

func incarnation(data *builtin.Participant, seq wire.SequenceNumber) int64 {
	if !data.ZDDS {
		return 0
	}
	return int64(seq >> incarnationShift)
}

// describeSelf makes the announcement anew, under a higher number if it has changed.
func (s *Service) describeSelf() error {
	data := s.config.Local
	s.variants = map[int][]byte{}
	data.Addresses = s.engine.Conn.Addresses()
	payload, err := data.Append(nil)
	if err != nil || bytes.Equal(payload, s.payload) {
		return err
	}
	if len(payload) > maxAnnouncement {
		return fmt.Errorf("%w: the participant, with its Name and UserData, takes %d bytes, and the limit is %d",
			builtin.ErrTooLarge, len(payload), maxAnnouncement)
	}
	if s.self.seq == 0 {
		s.self.seq = wire.SequenceNumber(s.engine.Conn.WallTime().UnixMilli()) << incarnationShift & (wire.MaxSequenceNumber - 1)
	}
	s.self.seq++
	s.self.Data, s.payload = &data, payload
	s.announceSecurely(payload, 0)
	return nil
}

// SetUserData changes what the participant announces. Locked.
func (s *Service) SetUserData(data []byte) error {
	was := s.config.Local.UserData
	s.config.Local.UserData = bytes.Clone(data)
	if err := s.describeSelf(); err != nil {
		s.config.Local.UserData = was
		return err
	}
	s.changed(s.self)
	s.announce(s.engine.Now())
	return nil
}

func (s *Service) spdp(payload []byte) wire.Data {
	return wire.Data{
		Endpoints:  wire.Endpoints{Reader: wire.EntitySPDPReader, Writer: wire.EntitySPDPWriter},
		Attributes: wire.Attributes{Seq: s.self.seq}, Payload: payload,
		InlineQoS: wire.InlineQoS{KeyHash: s.self.Data.GUID().Bytes(), HasKeyHash: true},
	}
}

func (s *Service) announceTo(routes []transport.Route, to wire.GUIDPrefix) {
	for len(routes) > 0 {
		n := 1
		for n < len(routes) && routes[n].Via == routes[0].Via {
			n++
		}
		d := s.spdp(s.payloadVia(routes[0].Via))
		s.sendWhole(routes[:n], to, &d)
		routes = routes[n:]
	}
}

// sendWhole leaves a long announcement to IP fragmentation, since peers refuse SPDP in DATA_FRAG.
func (s *Service) sendWhole(routes []transport.Route, to wire.GUIDPrefix, d *wire.Data) {
	const largestDatagram = 65504
	routes = slices.Clone(routes)
	for i := range routes {
		if routes[i].Exists() {
			routes[i].MaxDatagram = largestDatagram
		}
	}
	s.engine.Send(routes, to, d)
}

// everyone returns the usual routes of announcements, and one to each participant that has
// answered, which may be out of their reach.
func (s *Service) everyone() []transport.Route {
	s.routes = s.engine.Conn.AnnounceRoutes()
	routes := slices.Clone(s.routes)
	seen := make(map[wire.Locator]bool, len(routes)+len(s.participants))
	for _, r := range routes {
		seen[r.Locator] = true
	}
	for _, p := range s.participants {
		if r := p.Routes.Discovery; !p.Local && p.Peer.Receives(r) && !seen[r.Locator] {
			seen[r.Locator], routes = true, append(routes, r)
		}
	}
	return routes
}

func (s *Service) steadyPeriod() time.Duration {
	return min(s.config.Local.Lease/announcementsPerLease, maxAnnouncePeriod)
}

// announceFirst puts off the ports of this host if multicast has gone out, for then they are
// only a fall-back, and trying them all would hold up the first answers.
func (s *Service) announceFirst(now clock.Time) {
	s.routes = s.engine.Conn.AnnounceRoutes()
	multicast := slices.ContainsFunc(s.routes, func(r transport.Route) bool { return r.Locator.AddrPort().Addr().IsMulticast() })
	soon, later := []transport.Route(nil), make([]transport.Route, 0, len(s.routes))
	for _, r := range s.routes {
		if multicast && r.Local {
			later = append(later, r)
		} else {
			soon = append(soon, r)
		}
	}
	s.announceTo(soon, wire.GUIDPrefix{})
	s.engine.NewTimer(func(clock.Time) { s.Do(func() { s.announceTo(later, wire.GUIDPrefix{}) }) }).FireBy(now.Add(localProbeDelay))
	s.announced(now)
}

func (s *Service) announce(now clock.Time) {
	if s.period == 0 || s.period >= s.steadyPeriod() {
		s.announceTo(s.everyone(), wire.GUIDPrefix{})
	} else {
		s.announceTo(s.routes, wire.GUIDPrefix{}) // those that are known have been greeted
	}
	s.announced(now)
}

func (s *Service) announced(now clock.Time) {
	s.period = min(max(3*s.period, firstAnnouncePeriod), s.steadyPeriod())
	s.timer.FireBy(now.Add(s.period))
	s.forgetRefusals(now)
	for prefix, d := range s.departed {
		if now.Sub(d.at) >= departureMemory {
			delete(s.departed, prefix)
		}
	}
}

func (s *Service) sayGoodbye() {
	if s.payload == nil {
		return
	}
	d := s.goodbye()
	s.announceSecurely(d.Payload, d.Status)
	s.sendWhole(s.everyone(), wire.GUIDPrefix{}, &d)
}

func (s *Service) networkChanged() {
	seq := s.self.seq
	if err := s.describeSelf(); err != nil {
		s.config.Log.Error("cannot announce the participant's new addresses", "error", err)
	}
	defer s.restartStranded()
	for _, p := range s.participants {
		if routes := s.routesTo(p, nil); routes != p.Routes || p.Local && seq != p.seq {
			p.Routes = routes
			s.changed(p)
		}
	}
	if seq != s.self.seq || !slices.Equal(s.routes, s.engine.Conn.AnnounceRoutes()) {
		s.period = 0
		s.announce(s.engine.Now())
	}
}
