package shield

import (
	"errors"

	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/security/internal/access"
	"github.com/zdds-go/zdds/runtime/security/internal/seal"
)

// maxUnmatched limits the keys that are held for one peer's endpoints until discovery announces them.
const maxUnmatched = 1 << 14

// remote is an endpoint of a peer. All its links have one rule, so that a submessage
// addressed to no reader in particular is good for each or for none.
type remote struct {
	id    wire.EntityID
	rule  Rule
	links map[wire.EntityID]*link // by local endpoint
	// The keys of its latest link. An endpoint seals alike for all, origin tags aside.
	submessage, payload *seal.Receiver
}

// link joins a local endpoint and a remote one.
type link struct {
	out *seal.Sender   // nil until they match
	in  *seal.Receiver // nil until the remote endpoint's keys have come
	// matched is set once access control has allowed the pair.
	matched bool
}

var (
	errNoKey     = errors.New("it sent no key")
	errOtherRule = errors.New("the endpoint is already known under other protection")
)

// link finds or makes a link. It returns nil, and no error, if the local endpoint has gone.
func (c *Conn) link(id wire.EntityID, other wire.GUID) (*peer, *remote, *link, error) {
	p, l := c.peers[other.Prefix], c.locals[id]
	if p == nil {
		return nil, nil, nil, errNoPeer
	}
	if l == nil {
		return nil, nil, nil, nil
	}
	r := p.remotes[other.Entity]
	if r == nil {
		r = &remote{id: other.Entity, rule: l.Rule, links: make(map[wire.EntityID]*link)}
		p.remotes[r.id] = r
	}
	if r.rule != l.Rule {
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
	if delete(r.links, id); len(r.links) == 0 {
		delete(p.remotes, r.id)
		p.forgetKey(r)
	}
}

func (p *peer) forgetKey(r *remote) {
	if r.submessage != nil && p.byKey[r.submessage.ID()] == r {
		delete(p.byKey, r.submessage.ID())
	}
}

// Match lets a local and a remote endpoint talk, and returns the keys to send to the remote one.
func (c *Conn) Match(id wire.EntityID, other wire.GUID) (keys []seal.Material, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	p, _, k, err := c.link(id, other)
	if k == nil {
		return nil, err
	}
	l := c.locals[id]
	if !k.matched {
		k.matched = true
		p.unmatched--
		if l.submessage != nil {
			k.out = c.forReceiver(l.submessage, l.Submessage)
		}
	}
	if l.Submessage != access.None || k.out != nil && l.payload == nil {
		keys = append(keys, k.out.Material())
	}
	if l.payload != nil {
		keys = append(keys, l.payload.Material())
	}
	return keys, nil
}

// SetKeys takes what a remote endpoint sent to a local one: its submessage key first and
// its payload key last, which may be the same. They may come before the match.
func (c *Conn) SetKeys(id wire.EntityID, other wire.GUID, keys []seal.Material) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	p, r, k, err := c.link(id, other)
	if k == nil {
		return err
	}
	if !k.matched && p.unmatched > maxUnmatched {
		p.unlink(r, id)
		return errors.New("it sent too many keys for endpoints that it has not announced")
	}
	sealsPayload := r.rule.Payload != access.None && r.id.IsWriter()
	if len(keys) == 0 && (sealsPayload || r.rule.Submessage != access.None) {
		return errNoKey
	}
	if sealsPayload {
		if r.payload, err = newReceiver(keys[len(keys)-1], r.rule.Payload); err != nil {
			return err
		}
	}
	if r.rule.Submessage != access.None {
		if k.in, err = newReceiver(keys[0], r.rule.Submessage); err != nil {
			return err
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
	if p := c.peers[other.Prefix]; p != nil && p.remotes[other.Entity] != nil {
		r := p.remotes[other.Entity]
		for id := range r.links {
			p.unlink(r, id)
		}
	}
}

// provesOrigin reports whether e has a tag for one of the local endpoints that r has matched.
func (r *remote) provesOrigin(e *seal.Envelope) bool {
	for _, k := range r.links {
		if k.matched && k.in != nil && k.in.ProvesOrigin(e) {
			return true
		}
	}
	return false
}
