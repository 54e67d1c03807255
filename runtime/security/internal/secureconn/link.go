package secureconn

import (
	"errors"

	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/security/internal/access"
	"github.com/zdds-go/zdds/runtime/security/internal/transform"
)

// remote is an endpoint of a peer. All its links have one rule, so that a submessage
// addressed to no reader in particular is good for each or for none.
type remote struct {
	id    wire.EntityID
	rule  Rule
	links map[wire.EntityID]*link // by local endpoint
	// The keys of its latest link. An endpoint protects alike for all, origin tags aside.
	submessage, payload *transform.Receiver
	window              *replayWindow // of the submessage key
}

// link joins a local endpoint and a remote one.
type link struct {
	out *transform.Sender   // nil until they match
	in  *transform.Receiver // nil until the remote endpoint's keys have come
	// matched is set once access control has allowed the pair.
	matched bool
	// keysDue says that the remote endpoint is to be sent the local one's keys, once they match.
	keysDue bool
}

var (
	errNoKey     = errors.New("it sent no key")
	errOtherRule = errors.New("the endpoint is already known under other protection")
)

// link finds or makes a link. It returns nil, and no error, if the local endpoint has gone.
func (c *Conn) link(id wire.EntityID, other wire.GUID) (*peer, *remote, *link, error) {
	p := c.peers[other.Prefix]
	if p == nil {
		return nil, nil, nil, errNoPeer
	}
	rule, open := c.locals[id]
	if !open {
		return nil, nil, nil, nil
	}
	r := p.remotes[other.Entity]
	if r == nil {
		r = &remote{id: other.Entity, rule: rule, links: make(map[wire.EntityID]*link)}
		p.remotes[r.id] = r
	}
	if r.rule != rule {
		return nil, nil, nil, errOtherRule
	}
	if r.links[id] == nil {
		r.links[id] = new(link)
		p.unmatched++
	}
	return p, r, r.links[id], nil
}

func (p *peer) unlink(r *remote, id wire.EntityID) {
	if k := r.links[id]; k != nil && !k.matched {
		p.unmatched--
	}
	delete(r.links, id)
	if len(r.links) == 0 {
		delete(p.remotes, r.id)
		p.forgetKey(r)
	}
}

func (p *peer) forgetKey(r *remote) {
	if r.submessage != nil && p.byKey[r.submessage.ID()] == r {
		delete(p.byKey, r.submessage.ID())
	}
}

// forgetUnmatched frees the keys of endpoints that were never announced, or had gone when their keys came.
func (p *peer) forgetUnmatched(except *link) {
	for _, r := range p.remotes {
		for id, k := range r.links {
			if !k.matched && k != except {
				p.unlink(r, id)
			}
		}
	}
}

// Match lets a local and a remote endpoint talk. It returns the keys to send to the remote
// one, if those are due, and whether all that is needed of its keys has come.
func (c *Conn) Match(id wire.EntityID, other wire.GUID) (keys []transform.Material, ready bool, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	p, r, k, err := c.link(id, other)
	if k == nil {
		return nil, false, err
	}
	ready = (c.config.Domain.Message == access.None || p.messageIn != nil) &&
		(r.rule.Submessage == access.None || k.in != nil) && (!r.protectsPayload() || r.payload != nil)
	if !k.matched {
		k.matched = true
		k.keysDue = k.keysDue || !p.SendsKeysFirst
		p.unmatched--
	}
	l := c.ownKeys(p, id)
	if l.submessage != nil && k.out == nil {
		k.out = c.forReceiver(l.submessage, r.rule.Submessage)
	}
	if !k.keysDue {
		return nil, ready, nil
	}
	k.keysDue = false
	if k.out != nil {
		keys = append(keys, k.out.Material())
	}
	if l.payload != nil {
		keys = append(keys, l.payload.Material())
	}
	return keys, ready, nil
}

// Unmatch is the reverse of Match, but keeps the remote endpoint's keys, which it may not send again.
func (c *Conn) Unmatch(id wire.EntityID, other wire.GUID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if p, r := c.remote(other); r != nil && r.links[id] != nil && r.links[id].matched {
		r.links[id].matched = false
		p.unmatched++
	}
}

func (c *Conn) remote(guid wire.GUID) (*peer, *remote) {
	p := c.peers[guid.Prefix]
	if p == nil {
		return nil, nil
	}
	return p, p.remotes[guid.Entity]
}

func (r *remote) protectsPayload() bool { return r.rule.Payload != access.None && r.id.IsWriter() }

// SetKeys takes what a remote endpoint sent to a local one: its submessage key first and
// its payload key last, which may be the same. They may come before the match.
func (c *Conn) SetKeys(id wire.EntityID, other wire.GUID, keys []transform.Material) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	p, r, k, err := c.link(id, other)
	if k == nil {
		return err
	}
	if p.unmatched > maxUnmatched {
		p.forgetUnmatched(k)
		c.config.TooManyKeys(other.Prefix)
	}
	if p.SendsKeysFirst {
		k.keysDue = true
	}
	if len(keys) == 0 && (r.protectsPayload() || r.rule.Submessage != access.None) {
		return errNoKey
	}
	if r.protectsPayload() {
		r.payload, err = newReceiver(keys[len(keys)-1], r.rule.Payload)
		if err != nil {
			return err
		}
	}
	if r.rule.Submessage != access.None {
		k.in, err = newReceiver(keys[0], r.rule.Submessage)
		if err != nil {
			return err
		}
		if r.submessage == nil || r.submessage.ID() != k.in.ID() {
			r.window = p.newWindow()
		}
		p.forgetKey(r)
		r.submessage, p.byKey[k.in.ID()] = k.in, r
	}
	return nil
}

// RemoveRemote forgets a remote endpoint and all its links.
func (c *Conn) RemoveRemote(other wire.GUID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if p, r := c.remote(other); r != nil {
		for id := range r.links {
			p.unlink(r, id)
		}
	}
}

// checkOrigin looks in e for a valid tag for one of the local endpoints that r has matched.
func (r *remote) checkOrigin(e *transform.Envelope) drops.Cause {
	for _, k := range r.links {
		if k.matched && k.in != nil && k.in.Addressed(e) {
			return checkOrigin(k.in, e)
		}
	}
	return DropNoKey
}
