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

// announcer is the sending half of SPDP.
type announcer struct {
	*common
	db       *database
	local    builtin.Participant // less its addresses
	payload  []byte
	variants map[variant][]byte // of payload
	secure   *secureAnnouncer   // nil without security

	timer                *clock.Timer
	routes               []transport.Route
	period, steadyPeriod time.Duration
	due                  clock.Time // of the next announcement to everyone
	saidGoodbye          clock.Time // to one participant, last
}

func newAnnouncer(c *common, db *database) *announcer {
	a := &announcer{common: c, db: db, local: c.config.Local, steadyPeriod: announcePeriod(c.config.Local.Lease)}
	a.local.PaddedLease = PaddedLease(a.local.Lease)
	a.timer = c.newTimer(a.announce)
	return a
}

// describe makes the announcement anew, under a higher number if it has changed.
func (a *announcer) describe() error {
	self, data := a.db.self, a.local
	a.variants = map[variant][]byte{}
	data.Addresses = a.engine.Conn.Addresses()
	payload, err := data.Append(nil)
	if err != nil || bytes.Equal(payload, a.payload) {
		return err
	}
	if len(payload) > maxAnnouncement {
		return fmt.Errorf("%w: the participant, with its Name and UserData, takes %d bytes, and the limit is %d",
			builtin.ErrTooLarge, len(payload), maxAnnouncement)
	}
	if self.seq == 0 {
		self.seq = wire.SequenceNumber(a.engine.Conn.WallTime().UnixMilli()) << incarnationShift & (wire.MaxSequenceNumber - 1)
	}
	self.seq++
	self.Data, a.payload = &data, payload
	a.writeSecurely(payload, 0)
	return nil
}

// payloadOf returns a variant of the announcement.
func (a *announcer) payloadOf(v variant) []byte {
	if a.variants[v] == nil {
		data := *a.db.self.Data
		if v.via != 0 {
			data.Addresses = a.engine.Conn.AddressesVia(v.via)
		}
		if v.multicast {
			data.AnswerAtSource = false
		}
		if v.ipv4 {
			hideIPv6(&data.Addresses)
		}
		payload, err := data.Append(nil)
		if err != nil {
			return a.payload // describe reports it
		}
		a.variants[v] = payload
	}
	return a.variants[v]
}

// announceFirst puts off the ports of this host if multicast has gone out, for then they are
// only a fall-back, and trying them all would hold up the first answers.
func (a *announcer) announceFirst(now clock.Time) {
	a.routes = a.engine.Conn.AnnounceRoutes()
	multicast := slices.ContainsFunc(a.routes, func(r transport.Route) bool { return r.Locator.AddrPort().Addr().IsMulticast() })
	var soon, later []transport.Route
	for _, r := range a.routes {
		if multicast && r.Local {
			later = append(later, r)
		} else {
			soon = append(soon, r)
		}
	}
	a.sendAnnouncement(soon, wire.GUIDPrefix{})
	a.newTimer(func(clock.Time) { a.sendAnnouncement(later, wire.GUIDPrefix{}) }).FireBy(now.Add(localProbeDelay))
	a.scheduleNext(now)
}

func (a *announcer) announce(now clock.Time) {
	if quietUntil := a.quietUntil(); now < quietUntil {
		a.timer.FireBy(quietUntil)
		return
	}
	routes := a.routes // at first, those that are known have just had our reply
	if a.period == 0 || a.period >= a.steadyPeriod {
		routes = a.everyone()
	}
	a.sendAnnouncement(routes, wire.GUIDPrefix{})
	a.scheduleNext(now)
}

// quietUntil keeps an announcement to everyone from following right behind a goodbye. Fast DDS
// reads multicast on another thread than unicast. If that finds us while the other is still
// removing us, it ignores us from then on. However many goodbyes there are, the delay is within the slack.
func (a *announcer) quietUntil() clock.Time {
	if a.saidGoodbye == 0 {
		return 0
	}
	return min(a.saidGoodbye, a.due).Add(min(quietAfterGoodbye, a.steadyPeriod/slackPerPeriod))
}

// restart announces at once, and then as often as at the start.
func (a *announcer) restart(now clock.Time) {
	a.period, a.due = 0, now
	a.announce(now)
}

func (a *announcer) scheduleNext(now clock.Time) {
	a.period = min(max(announcePeriodGrowth*a.period, firstAnnouncePeriod), a.steadyPeriod)
	a.due = now.Add(a.period)
	a.timer.FireBy(a.due)
}

// everyone returns the usual routes of announcements, and one to each participant that has
// answered, which may be out of their reach.
func (a *announcer) everyone() []transport.Route {
	a.routes = a.engine.Conn.AnnounceRoutes()
	routes := slices.Clone(a.routes)
	seen := make(map[wire.Locator]bool, len(routes)+len(a.db.participants))
	for _, r := range routes {
		seen[r.Locator] = true
	}
	for _, p := range a.db.participants {
		if r := p.announcementRoute(); !p.Local && p.Peer.Receives(r) && !seen[r.Locator] {
			seen[r.Locator] = true
			routes = append(routes, r)
		}
	}
	return routes
}

func (a *announcer) announceTo(route transport.Route, to wire.GUIDPrefix) {
	a.sendAnnouncement([]transport.Route{route}, to)
}

// sendAnnouncement sends to each run of routes their variant.
func (a *announcer) sendAnnouncement(routes []transport.Route, to wire.GUIDPrefix) {
	for len(routes) > 0 {
		n := 1
		for n < len(routes) && variantFor(routes[n]) == variantFor(routes[0]) {
			n++
		}
		d := a.data(a.payloadOf(variantFor(routes[0])))
		a.send(routes[:n], to, &d)
		routes = routes[n:]
	}
}

func (a *announcer) sayGoodbye() {
	if a.payload == nil {
		return
	}
	d := a.nextGoodbye()
	a.writeSecurely(d.Payload, d.Status)
	a.send(a.everyone(), wire.GUIDPrefix{}, &d)
}

// sayGoodbyeTo makes one participant forget us, so that it takes our next announcement as new.
func (a *announcer) sayGoodbyeTo(route transport.Route, to wire.GUIDPrefix) {
	d := a.nextGoodbye()
	a.send([]transport.Route{route}, to, &d)
	a.db.self.seq++
	a.saidGoodbye = a.engine.Now()
}

// nextGoodbye takes the next number for a change that withdraws the announcement.
func (a *announcer) nextGoodbye() wire.Data {
	a.db.self.seq++
	d := a.data(builtin.AppendKey(nil, a.db.self.Data.GUID()))
	d.Status, d.KeyOnly = wire.Disposed|wire.Unregistered, true
	return d
}

func (a *announcer) data(payload []byte) wire.Data {
	return wire.Data{
		Endpoints:  wire.Endpoints{Reader: wire.EntitySPDPReader, Writer: wire.EntitySPDPWriter},
		Attributes: wire.Attributes{Seq: a.db.self.seq}, Payload: payload,
		InlineQoS: wire.InlineQoS{KeyHash: a.db.self.Data.GUID().Bytes(), HasKeyHash: true},
	}
}

// send leaves a long announcement to IP fragmentation, since peers refuse SPDP in DATA_FRAG.
func (a *announcer) send(routes []transport.Route, to wire.GUIDPrefix, d *wire.Data) {
	routes = slices.Clone(routes)
	for i := range routes {
		if routes[i].Exists() {
			routes[i].MaxDatagram = maxDatagram
		}
	}
	a.engine.Send(routes, to, d)
}
