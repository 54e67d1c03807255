// Package secureconn stands between the runtime and its transport, and protects what passes.
//
// The runtime sends plain RTPS, which leaves protected as each endpoint's rule demands. It
// receives plain RTPS, holding only those submessages that arrived so protected. All three
// levels are here, the payload's too, because peers protect each fragment by itself.
//
// It has no goroutine, and runs on those that send and receive. They hold the Conn's lock for
// reading while they transform, and release it before they call the transport or the runtime.
// That lock comes after discovery's and any endpoint's, and before a replay window's and the handshake inbox's.
// Only Send may block, and only in the transport.
package secureconn

import (
	"slices"
	"sync"

	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/security/internal/access"
	"github.com/zdds-go/zdds/runtime/security/internal/transform"
)

// Why a datagram or a submessage is dropped.
const (
	// DropUnprotected is for what lacks the protection that governance demands.
	DropUnprotected drops.Cause = "security_unprotected"
	// DropForged is for what fails its check, or is protected with another endpoint's key.
	DropForged drops.Cause = "security_forged"
	// DropReplayed is for what has come before. The network may have duplicated it.
	DropReplayed drops.Cause = "security_replayed"
	// DropNoKey is for what comes before its key, or from an unknown participant. Some is normal while endpoints match.
	DropNoKey     drops.Cause = "security_no_key"
	DropMalformed drops.Cause = "security_malformed"
)

// Config says how a participant is protected.
type Config struct {
	Domain *access.DomainRule
	AES128 bool
	Drops  *drops.Counters
	// Stateless takes the pieces of handshake messages, which the runtime never sees.
	// It must not block, call the Conn, or keep the bytes.
	Stateless func(from wire.GUIDPrefix, f wire.DataFrag)
	// TooManyKeys hears that a peer's keys for unmatched endpoints were forgotten. It must not call the Conn.
	TooManyKeys func(from wire.GUIDPrefix)
}

// Conn is a protected transport.
type Conn struct {
	transport.Conn
	config             Config
	self               wire.GUIDPrefix
	submessageOverhead int
	sources            []transport.Source

	mu      sync.RWMutex // the data path only reads
	lastKey transform.KeyID
	locals  map[wire.EntityID]Rule
	peers   map[wire.GUIDPrefix]*peer
}

// New protects inner, the transport of the participant self.
func New(inner transport.Conn, self wire.GUIDPrefix, config Config) *Conn {
	c := &Conn{
		Conn: inner, config: config, self: self,
		submessageOverhead: transform.Submessage.Overhead(), // the exchange of keys always needs it
		locals:             make(map[wire.EntityID]Rule),
		peers:              make(map[wire.GUIDPrefix]*peer),
	}
	if slices.ContainsFunc(config.Domain.Topics, func(t access.TopicRule) bool { return t.Payload != access.None }) {
		c.submessageOverhead += transform.Payload.Overhead()
	}
	for _, inner := range inner.Sources() {
		c.sources = append(c.sources, newSource(c, inner))
	}
	return c
}

// Disposable returns a Conn like c that shares no key with it.
func (c *Conn) Disposable() *Conn { return New(c.Conn, c.self, c.config) }

// Sources returns the places where verified datagrams arrive.
func (c *Conn) Sources() []transport.Source { return c.sources }

// Routes leaves room for protection. It offers no multicast, since each peer has its own keys.
func (c *Conn) Routes(p transport.Peer) transport.Routes {
	routes := c.Conn.Routes(p)
	routes.Multicast = transport.Route{}
	for _, r := range []*transport.Route{&routes.Discovery, &routes.Data, &routes.SharedMemory} {
		if !r.Exists() {
			continue
		}
		r.SubmessageOverhead = c.submessageOverhead
		r.MaxDatagram -= c.messageOverhead()
	}
	return routes
}

func (c *Conn) messageOverhead() int {
	if c.config.Domain.Message == access.None {
		return 0
	}
	return transform.Message.Overhead() + wire.InfoSrcSize
}

func (c *Conn) drop(cause drops.Cause) { c.config.Drops.Add(cause, 1) }
