package secureconn

import (
	"errors"
	"fmt"

	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/security/internal/access"
	"github.com/zdds-go/zdds/runtime/security/internal/transform"
)

// Rule says how an endpoint is protected.
type Rule struct{ Submessage, Payload access.Protection }

// ownKeys are those of a local endpoint towards one peer.
type ownKeys struct{ submessage, payload *transform.Sender }

// peer is a participant that has been let in, or this one. Every datagram is protected for one
// peer anyway, so no two are given the same key: none can read, or forge, what another is sent.
type peer struct {
	Peer
	exchange      *transform.Sender
	exchangeIn    *transform.Receiver
	messageOut    *transform.Sender
	messageIn     *transform.Receiver
	messageWindow *replayWindow
	own           map[wire.EntityID]ownKeys // by local endpoint
	remotes       map[wire.EntityID]*remote
	byKey         map[transform.KeyID]*remote
	unmatched     int // links that have keys and wait for discovery
}

// Peer describes a participant to let in.
type Peer struct {
	// Exchange is the key from the handshake. It is nil for this participant itself.
	Exchange *transform.Material
	// PlainBuiltins excuses its unprotected built-in endpoints from message protection.
	PlainBuiltins bool
	// ProtectedLookup says that TypeLookup never passes without keys of its own.
	ProtectedLookup bool
	// CountsNonces says that its nonces count up, so that a replay can be told by them.
	CountsNonces bool
	// SendsKeysFirst says that it gets an endpoint's keys only in answer to its own, which show that it has matched the pair.
	SendsKeysFirst bool
}

func (c *Conn) newSender(p access.Protection) *transform.Sender {
	kind := transform.AES256GMAC
	if c.config.AES128 {
		kind = transform.AES128GMAC
	}
	if p.Encrypts() {
		kind++
	}
	return transform.NewSender(transform.NewMaterial(kind, c.newKeyID()))
}

func (c *Conn) newKeyID() transform.KeyID {
	c.lastKey = max(c.lastKey+1, 1)
	return c.lastKey
}

// forReceiver returns the Sender to use towards one receiver.
func (c *Conn) forReceiver(s *transform.Sender, p access.Protection) *transform.Sender {
	if p.ProvesOrigin() {
		return s.WithOrigin(c.newKeyID())
	}
	return s
}

// newReceiver refuses a key that protects less, or otherwise, than governance says.
func newReceiver(m transform.Material, p access.Protection) (*transform.Receiver, error) {
	if m.Kind == transform.None || m.Kind.Encrypts() != p.Encrypts() || p.ProvesOrigin() && m.ReceiverID == 0 {
		return nil, fmt.Errorf("its key is not fit for %v", p)
	}
	return transform.NewReceiver(m), nil
}

// AddLocal gives an endpoint its rule. Until then, nothing that it sends leaves.
func (c *Conn) AddLocal(id wire.EntityID, rule Rule) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.locals[id] = rule
}

// ownKeys returns the keys of a local endpoint towards p, and makes them if need be.
func (c *Conn) ownKeys(p *peer, id wire.EntityID) ownKeys {
	l, made := p.own[id]
	if made {
		return l
	}
	rule := c.locals[id]
	// Fast DDS sends no protected payload to a reader that has sent no key, though it has no use for one.
	if rule.Submessage != access.None || rule.Payload != access.None && id.IsReader() {
		l.submessage = c.newSender(rule.Submessage)
	}
	if rule.Payload != access.None && id.IsWriter() {
		l.payload = c.newSender(rule.Payload)
	}
	p.own[id] = l
	return l
}

// RemoveLocal forgets an endpoint and all its links.
func (c *Conn) RemoveLocal(id wire.EntityID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.locals, id)
	for _, p := range c.peers {
		delete(p.own, id)
		for _, r := range p.remotes {
			p.unlink(r, id)
		}
	}
}

// AddPeer lets a participant in, forgetting any earlier keys, and returns the key to send it.
func (c *Conn) AddPeer(prefix wire.GUIDPrefix, description Peer) transform.Material {
	c.mu.Lock()
	defer c.mu.Unlock()
	p := newPeer()
	p.Peer, p.messageOut = description, c.forReceiver(c.newSender(c.config.Domain.Message), c.config.Domain.Message)
	p.messageWindow = p.newWindow()
	if p.Exchange != nil {
		p.exchange, p.exchangeIn = transform.NewSender(*p.Exchange), transform.NewReceiver(*p.Exchange)
	}
	c.peers[prefix] = p
	return p.messageOut.Material()
}

// AddUnauthenticated lets in a participant that has no keys, unless it is in already.
func (c *Conn) AddUnauthenticated(prefix wire.GUIDPrefix) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.peers[prefix] == nil {
		c.peers[prefix] = newPeer()
	}
}

func newPeer() *peer {
	return &peer{own: make(map[wire.EntityID]ownKeys), remotes: make(map[wire.EntityID]*remote), byKey: make(map[transform.KeyID]*remote)}
}

// RemovePeer shuts a participant out.
func (c *Conn) RemovePeer(prefix wire.GUIDPrefix) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.peers, prefix)
}

var errNoPeer = errors.New("it has not been let in")

// SetPeerKey takes the key with which a participant protects whole messages.
func (c *Conn) SetPeerKey(prefix wire.GUIDPrefix, keys []transform.Material) (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch p := c.peers[prefix]; {
	case p == nil:
		return errNoPeer
	case c.config.Domain.Message == access.None:
		return nil
	case len(keys) == 0:
		return errNoKey
	default:
		p.messageIn, err = newReceiver(keys[0], c.config.Domain.Message)
		return err
	}
}
