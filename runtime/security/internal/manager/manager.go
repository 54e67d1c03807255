// Package manager joins the plugins of DDS-Security to one participant. It lets peers in once
// they have authenticated, which makes them members. It permits endpoints, exchanges their
// keys, and follows everyone's rights as they expire or are renewed.
//
// Discovery's lock guards a Manager, and a method that says "Locked" needs it. The rest of the
// order is: an endpoint's lock, the secureconn.Conn's, the handshake inbox's. Discovery calls in
// with its lock held, on the goroutines that receive and on timers, and none of that blocks.
//
// Two goroutines run until the engine closes. The authenticator checks every signature, without
// the lock, so that none delays a sample; it may block in sending, and pauses under a flood.
// The other looks at the participant's folder, and may block in the file system.
package manager

import (
	"slices"
	"sync"

	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/discovery"
	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/internal/ratelimit"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/security/internal/access"
	"github.com/zdds-go/zdds/runtime/security/internal/handshake"
	"github.com/zdds-go/zdds/runtime/security/internal/pki"
	"github.com/zdds-go/zdds/runtime/security/internal/secureconn"
	"github.com/zdds-go/zdds/runtime/security/internal/token"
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
	Source Source
	// Credentials and Rights are those that it starts with.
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

	peers    map[wire.GUIDPrefix]*peer
	goodbyes map[wire.GUIDPrefix][][]byte
	waiting  []*peer                     // those that are not members, oldest first
	renewals map[*peer]*token.DataHolder // that the authenticator has yet to check

	rights        *Rights // our own
	denied        error   // why we have none now, if so
	lifetimes     []Lifetime
	validityTimer *clock.Timer

	keysSent int64
	buckets  ratelimit.ByAddress
}

// New makes the manager of the participant local, and gives that its GUID and its tokens.
func New(local *builtin.Participant, config Config) *Manager {
	local.Prefix = pki.Prefix(config.Identity.Chain[0], local.Prefix)
	local.Security = participantParameters(config.Rule, local.Order)
	local.Endpoints |= builtin.StatelessWriter | builtin.StatelessReader
	m := &Manager{config: config, self: local.Prefix, peers: make(map[wire.GUIDPrefix]*peer), goodbyes: make(map[wire.GUIDPrefix][][]byte)}
	m.renewals = make(map[*peer]*token.DataHolder)
	m.rights, m.lifetimes = config.Rights, slices.Clone(config.Lifetimes)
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
	m.validityTimer = e.NewTimer(func(clock.Time) { d.Do(m.checkValidity) })
	d.Observe(m)
}

// Run does the handshakes and watches the folder until the engine closes.
func (m *Manager) Run() {
	m.discovery.Do(m.checkValidity)
	m.discovery.Do(m.sendKeepalive)
	var watching sync.WaitGroup
	if m.config.Source.HasFolder() {
		watching.Go(m.watchFolder)
	}
	m.authenticator.run()
	watching.Wait()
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
