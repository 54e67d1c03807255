// Package manager joins the plugins of DDS-Security to one participant. It lets peers in
// once they have authenticated, permits endpoints, and exchanges their keys.
//
// Discovery's lock guards its state. Handshakes run without that lock, on a goroutine of
// their own, so that no signature delays a sample.
package manager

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
	"github.com/zdds-go/zdds/runtime/security/internal/secureconn"
	"github.com/zdds-go/zdds/runtime/security/internal/transform"
)

// What the manager counts.
const (
	dropRefused         drops.Cause = "security_refused_participant"
	dropDenied          drops.Cause = "security_denied_endpoint"
	dropExpired         drops.Cause = "security_expired"
	dropStaleHandshake  drops.Cause = "security_stale_handshake"
	dropUnreadHandshake drops.Cause = "security_unread_handshake"
	dropUnfinished      drops.Cause = "security_unfinished_handshake"
	dropUnusableKey     drops.Cause = "security_unusable_key"
)

// Config is what is fixed about a Manager.
type Config struct {
	*Credentials
	Rights *Rights
	Domain access.Domain
	Rule   *access.DomainRule
	AES128 bool
	Drops  *drops.Counters
}

// Manager is a discovery.Session.
type Manager struct {
	config        Config
	self          wire.GUIDPrefix
	conn          *secureconn.Conn
	engine        *engine.Engine
	discovery     *discovery.Service
	volatile      *discovery.Builtin
	authenticator authenticator
	keepalive     keepalive

	peers       map[wire.GUIDPrefix]*peer
	goodbyes    map[wire.GUIDPrefix][][]byte
	waiting     []*peer // those that are not members, oldest first
	expiry      *clock.Timer
	expired     bool // our own rights
	keysSent    int64
	rateLimiter rateLimiter
}

// New makes the manager of the participant local, and gives that its GUID and its tokens.
func New(local *builtin.Participant, config Config) *Manager {
	local.Prefix = pki.Prefix(config.Identity.Chain[0], local.Prefix)
	local.Security = participantParameters(config.Rule, local.Order)
	local.Endpoints |= builtin.StatelessWriter | builtin.StatelessReader
	m := &Manager{config: config, self: local.Prefix, peers: make(map[wire.GUIDPrefix]*peer), goodbyes: make(map[wire.GUIDPrefix][][]byte)}
	m.authenticator = authenticator{Manager: m, inbox: handshake.NewInbox(), wake: make(chan struct{}, 1)}
	return m
}

// Protect wraps the participant's transport.
func (m *Manager) Protect(inner transport.Conn) transport.Conn {
	m.conn = secureconn.New(inner, m.self, secureconn.Config{
		Domain: m.config.Rule, AES128: m.config.AES128, Drops: m.config.Drops,
		Stateless: func(from wire.GUIDPrefix, f wire.DataFrag) {
			taken, atLimit := m.authenticator.inbox.Put(from, &f)
			if atLimit {
				m.exceed(sizeLimit, from)
			} else if !taken {
				m.count(dropUnreadHandshake)
			}
		},
		TooManyKeys: func(from wire.GUIDPrefix) { m.exceed(keyLimit, from) },
	})
	// The participant's own readers get their samples as any other's do.
	_ = m.conn.SetPeerKey(m.self, []transform.Material{m.conn.AddPeer(m.self, secureconn.Peer{})}) // our own key is fit
	return m.conn
}

// Attach adds the topic on which keys are exchanged.
func (m *Manager) Attach(e *engine.Engine, d *discovery.Service) {
	m.engine, m.discovery = e, d
	m.volatile = d.AddBuiltin(discovery.BuiltinTopic{
		WriterID: secureconn.VolatileWriter, ReaderID: secureconn.VolatileReader,
		WriterBit: builtin.VolatileSecureWriter, ReaderBit: builtin.VolatileSecureReader, Secure: true, Depth: keysInFlight,
	})
	m.volatile.Reader.OnPayload(m.heardKeys)
	m.attachKeepalive()
	m.authenticator.timer = e.NewTimer(func(clock.Time) { m.authenticator.signal() })
	m.expiry = e.NewTimer(func(clock.Time) { d.Do(m.checkExpiry) })
	d.Observe(m)
}

// Run does the handshakes until the engine closes.
func (m *Manager) Run() {
	m.discovery.Do(m.checkExpiry)
	m.discovery.Do(m.sendKeepalive)
	m.authenticator.local = handshake.Local{
		Prefix: m.self, Identity: &m.config.Identity, Authority: m.config.Authority,
		Permissions: m.config.Permissions, Announcement: m.announcement,
	}
	m.authenticator.run()
}

func (m *Manager) count(cause drops.Cause) { m.config.Drops.Add(cause, 1) }

// announcement returns what we announce, in the form that a handshake signs.
func (m *Manager) announcement() (list []byte, err error) {
	err = engine.ErrClosed
	m.discovery.Do(func() {
		data := *m.discovery.Self().Data
		data.Order, data.Security = wire.BigEndian, participantParameters(m.config.Rule, wire.BigEndian)
		list, err = data.AppendList(nil)
	})
	return list, err
}

// checkExpiry shuts out whoever's certificate or permissions have run out. They are in
// wall-clock time, which can be stepped, so it looks at least once a minute.
func (m *Manager) checkExpiry() {
	now, wait := m.conn.WallTime(), time.Minute
	lapsed := func(r *Rights) bool {
		left := r.Expiry.Sub(now)
		if left > 0 {
			wait = min(wait, left)
		}
		return left <= 0
	}
	m.expired = lapsed(m.config.Rights) || m.expired
	for _, p := range m.peers {
		if m.expired {
			m.forget(p)
		} else if p.rights != nil && lapsed(p.rights) {
			m.count(dropExpired)
			m.refuse(p, "its certificate or permissions expired on "+p.rights.Expiry.Format(time.RFC3339))
			m.forget(p)
		}
	}
	if m.expired {
		m.count(dropExpired)
		m.discovery.Refuse(m.self, wire.Locator{}, m.ownExpiry().Error())
		for e := range m.discovery.Self().Endpoints() {
			m.discovery.Rematch(e)
		}
	}
	m.expiry.FireBy(m.engine.Now().Add(wait))
}

func (m *Manager) ownExpiry() error {
	return fmt.Errorf("this participant's own certificate or permissions expired on %s", m.config.Rights.Expiry.Format(time.RFC3339))
}
