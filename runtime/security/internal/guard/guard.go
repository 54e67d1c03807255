// Package guard joins the plugins of DDS-Security to one participant. It lets peers in
// once they have authenticated, permits endpoints, and exchanges their keys.
//
// Discovery's lock guards its state. Handshakes run without that lock, on a goroutine of
// their own, so that no signature delays a sample.
package guard

import (
	"fmt"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/discovery"
	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/security/internal/access"
	"github.com/zdds-go/zdds/runtime/security/internal/handshake"
	"github.com/zdds-go/zdds/runtime/security/internal/pki"
	"github.com/zdds-go/zdds/runtime/security/internal/seal"
	"github.com/zdds-go/zdds/runtime/security/internal/shield"
)

// What the guard counts.
const (
	dropRefused         drops.Cause = "security_refused_participant"
	dropDenied          drops.Cause = "security_denied_endpoint"
	dropExpired         drops.Cause = "security_expired"
	dropStaleHandshake  drops.Cause = "security_stale_handshake"
	dropUnreadHandshake drops.Cause = "security_unread_handshake"
	dropUnfinished      drops.Cause = "security_unfinished_handshake"
	dropUnusableKey     drops.Cause = "security_unusable_key"
)

// Config is what is fixed about a Guard.
type Config struct {
	*Credentials
	Rights *Rights
	Domain access.Domain
	Rule   *access.DomainRule
	AES128 bool
	Drops  *drops.Counters
}

// Guard is a discovery.Session.
type Guard struct {
	config    Config
	self      wire.GUIDPrefix
	conn      *shield.Conn
	engine    *engine.Engine
	discovery *discovery.Service
	volatile  *discovery.Builtin
	worker    worker
	pulse     pulse

	peers     map[wire.GUIDPrefix]*peer
	farewells map[wire.GUIDPrefix][][]byte
	waiting   []*peer // those that are not members, oldest first
	expiry    *clock.Timer
	expired   bool // our own rights
	keysSent  int64
	allowance allowance
}

// New makes the guard of the participant local, and gives that its GUID and its tokens.
func New(local *builtin.Participant, config Config) *Guard {
	local.Prefix = pki.Prefix(config.Identity.Chain[0], local.Prefix)
	local.Security = participantParameters(config.Rule, local.Order)
	local.Endpoints |= builtin.StatelessWriter | builtin.StatelessReader
	g := &Guard{config: config, self: local.Prefix, peers: make(map[wire.GUIDPrefix]*peer), farewells: make(map[wire.GUIDPrefix][][]byte)}
	g.worker = worker{Guard: g, mailbox: handshake.NewMailbox(), wake: make(chan struct{}, 1)}
	return g
}

// Protect wraps the participant's transport.
func (g *Guard) Protect(inner transport.Conn) transport.Conn {
	g.conn = shield.New(inner, g.self, shield.Config{
		Domain: g.config.Rule, AES128: g.config.AES128, Drops: g.config.Drops,
		Stateless: func(from wire.GUIDPrefix, f wire.DataFrag) {
			if taken, atLimit := g.worker.mailbox.Put(from, &f); atLimit {
				g.exceed(sizeLimit, from)
			} else if !taken {
				g.count(dropUnreadHandshake)
			}
		},
		TooManyKeys: func(from wire.GUIDPrefix) { g.exceed(keyLimit, from) },
	})
	// The participant's own readers get their samples as any other's do.
	_ = g.conn.SetPeerKey(g.self, []seal.Material{g.conn.AddPeer(g.self, shield.Peer{})}) // our own key is fit
	return g.conn
}

// Attach adds the topic on which keys are exchanged.
func (g *Guard) Attach(e *engine.Engine, d *discovery.Service) {
	g.engine, g.discovery = e, d
	g.volatile = d.AddBuiltin(discovery.BuiltinTopic{
		WriterID: shield.VolatileWriter, ReaderID: shield.VolatileReader,
		WriterBit: builtin.VolatileSecureWriter, ReaderBit: builtin.VolatileSecureReader, Secure: true, Depth: keysInFlight,
	})
	g.volatile.Reader.OnPayload(g.heardKeys)
	g.attachPulse()
	g.worker.timer = e.NewTimer(func(clock.Time) { g.worker.signal() })
	g.expiry = e.NewTimer(func(clock.Time) { d.Do(g.checkExpiry) })
	d.Observe(g)
}

// Run does the handshakes until the engine closes.
func (g *Guard) Run() {
	g.discovery.Do(g.checkExpiry)
	g.discovery.Do(g.beat)
	g.worker.local = handshake.Local{
		Prefix: g.self, Identity: &g.config.Identity, Authority: g.config.Authority,
		Permissions: g.config.Permissions, Announcement: g.announcement,
	}
	g.worker.run()
}

func (g *Guard) count(cause drops.Cause) { g.config.Drops.Add(cause, 1) }

// announcement returns what we announce, in the form that a handshake signs.
func (g *Guard) announcement() (list []byte, err error) {
	err = engine.ErrClosed
	g.discovery.Do(func() {
		data := *g.discovery.Self().Data
		data.Order, data.Security = wire.BigEndian, participantParameters(g.config.Rule, wire.BigEndian)
		list, err = data.AppendList(nil)
	})
	return list, err
}

// checkExpiry shuts out whoever's certificate or permissions have run out. They are in
// wall-clock time, which can be stepped, so it looks at least once a minute.
func (g *Guard) checkExpiry() {
	now, wait := g.conn.WallTime(), time.Minute
	lapsed := func(r *Rights) bool {
		left := r.Expiry.Sub(now)
		if left > 0 {
			wait = min(wait, left)
		}
		return left <= 0
	}
	g.expired = lapsed(g.config.Rights) || g.expired
	for _, p := range g.peers {
		if g.expired {
			g.forget(p)
		} else if p.rights != nil && lapsed(p.rights) {
			g.count(dropExpired)
			g.refuse(p, "its certificate or permissions expired on "+p.rights.Expiry.Format(time.RFC3339))
			g.forget(p)
		}
	}
	if g.expired {
		g.count(dropExpired)
		g.discovery.Refuse(g.self, wire.Locator{}, g.ownExpiry().Error())
		for e := range g.discovery.Self().Endpoints() {
			g.discovery.Rematch(e)
		}
	}
	g.expiry.FireBy(g.engine.Now().Add(wait))
}

func (g *Guard) ownExpiry() error {
	return fmt.Errorf("this participant's own certificate or permissions expired on %s", g.config.Rights.Expiry.Format(time.RFC3339))
}
