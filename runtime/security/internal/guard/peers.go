package guard

import (
	"fmt"
	"slices"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/discovery"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/security/internal/handshake"
	"github.com/zdds-go/zdds/runtime/security/internal/seal"
	"github.com/zdds-go/zdds/runtime/security/internal/shield"
	"github.com/zdds-go/zdds/runtime/security/internal/token"
)

// maxWaiting bounds the participants whose first handshake is unfinished.
const maxWaiting = 256

// candidate is what an announcement claims, which anyone could have sent.
type candidate struct {
	prefix    wire.GUIDPrefix
	from      wire.Locator
	addresses transport.Addresses
	claimed   wire.Header
	foreign   bool // it is another vendor's
	// finalWait, if not zero, is how long to wait for a final message that will not be repeated.
	finalWait time.Duration
}

// peer is a participant that announces security. It waits until a handshake makes it a member.
type peer struct {
	candidate
	route  transport.Route // while it waits
	giveUp clock.Time

	answered  bool // it has sent a handshake message
	explained bool // a reason for keeping it out has been given
	confirmed bool // it has used the key of the latest handshake

	// offerEvery is how often it needs the offer of a new handshake, if it does.
	offerEvery time.Duration

	member *discovery.Participant
	rights *Rights
	// pulseDue is when a zdds member is taken for dead, whatever is heard in its name.
	pulseDue clock.Time
	charged  time.Duration // to the allowance of its address

	conversation // the worker's alone
}

// Admit starts a handshake with a stranger, or lets it in as it is if governance allows that.
func (g *Guard) Admit(stranger *discovery.Participant) bool {
	data := stranger.Data
	if g.expired || g.peers[data.Prefix] != nil {
		return false
	}
	secured := valueOf(data.Security, pidIdentityToken) != nil
	if !secured && bool(g.config.Rule.AllowUnauthenticated) {
		return true
	}
	p := &peer{candidate: candidate{
		prefix: data.Prefix, from: stranger.HeardFrom, addresses: data.Addresses,
		claimed: wire.Header{Version: data.Version, Vendor: data.Vendor}, foreign: !data.ZDDS,
	}}
	if !secured {
		g.refuse(p, "it has no certificate, and governance lets in no unauthenticated participant")
		return false
	}
	if err := g.agree(data); err != nil {
		g.refuse(p, err.Error())
		return false
	}
	if data.Quirks().SendsFinalOnce {
		p.finalWait = firstFinalWait
	}
	g.await(p)
	return false
}

func (g *Guard) agree(data *builtin.Participant) error {
	if ours, theirs := g.config.Rule.Info(), infoOf(data.Security, pidParticipantInfo, data.Order); !ours.Agrees(theirs) {
		return fmt.Errorf("its governance protects the domain otherwise (%v, and ours %v); give both the same document", theirs, ours)
	}
	return nil
}

func (g *Guard) await(p *peer) {
	p.addresses.SharedMemory, p.giveUp = nil, g.engine.Now().Add(handshake.Timeout)
	if p.route = g.conn.Routes(transport.Peer{Prefix: p.prefix, Addresses: p.addresses, HeardFrom: p.from}).Discovery; !p.route.Exists() {
		g.conn.Forget(p.prefix)
		g.refuse(p, "it announces no address that can be reached from here")
		return
	}
	if len(g.waiting) >= maxWaiting {
		// A real peer answers within a round trip, so made-up ones push out only each other.
		g.exceed(waitingLimit, p.prefix)
		g.forget(g.waiting[max(slices.IndexFunc(g.waiting, func(p *peer) bool { return !p.answered }), 0)])
	}
	g.peers[p.prefix], g.waiting = p, append(g.waiting, p)
	g.worker.mailbox.Expect(p.prefix)
	g.worker.signal()
}

func (g *Guard) refuse(p *peer, reason string) {
	g.count(dropRefused)
	p.explained = true
	g.discovery.Refuse(p.prefix, p.from, reason)
}

const unfinished = "its handshake has not finished; it may refuse our certificate or permissions, and its log says why"

// Awaited lists the participants whose handshakes are unfinished.
func (g *Guard) Awaited() (list []discovery.Refusal) {
	for _, p := range g.waiting {
		list = append(list, discovery.Refusal{GUID: wire.GUID{Prefix: p.prefix, Entity: wire.EntityParticipant}, From: p.from, Reason: unfinished})
	}
	return list
}

// forget drops all that is known of a peer. Its next announcement starts afresh.
func (g *Guard) forget(p *peer) {
	delete(g.peers, p.prefix)
	if p.foreign && p.answered {
		g.keepFarewell(p.prefix, nil)
	}
	g.worker.mailbox.Forget(p.prefix)
	g.dismiss(p)
	g.conn.Forget(p.prefix)
}

// dismiss makes p neither waiting nor a member.
func (g *Guard) dismiss(p *peer) {
	g.waiting = slices.DeleteFunc(g.waiting, func(other *peer) bool { return other == p })
	if member := p.member; member != nil {
		p.member, p.rights, p.from = nil, nil, member.HeardFrom
		g.discovery.Evict(member, true)
	}
}

// enrol makes a member of a peer that has finished a handshake, in place of what it was.
func (g *Guard) enrol(p *peer, data *builtin.Participant, rights *Rights, exchange *seal.Material) {
	g.dismiss(p)
	key := g.conn.AddPeer(p.prefix, shield.Peer{Exchange: exchange, PlainBuiltins: data.Quirks().PlainBuiltinMessages, SealedLookup: data.ZDDS})
	member := g.discovery.Admit(data, p.from)
	if member == nil {
		g.conn.RemovePeer(p.prefix)
		g.forget(p)
		return
	}
	p.member, p.rights, p.confirmed = member, rights, false
	g.expectPulse(p, handshake.Timeout) // its first has to wait for keys
	g.allowance.refund(p)
	delete(g.farewells, p.prefix)
	if data.Quirks().NeverAsksForHandshake {
		p.offerEvery = offerEvery
	}
	g.sendKeys(token.ParticipantKeys, wire.GUID{}, wire.GUID{Prefix: p.prefix}, []seal.Material{key})
	g.discovery.MatchBuiltins(member)
	g.expiry.FireBy(g.engine.Now().Add(max(rights.Expiry.Sub(g.conn.WallTime()), 0)))
}

// ParticipantChanged opens the transport to the unauthenticated, and closes it to whoever goes.
func (g *Guard) ParticipantChanged(member *discovery.Participant, present bool) {
	switch prefix := member.Data.Prefix; {
	case !present:
		if member.Authenticated && !member.Data.ZDDS {
			g.keepFarewell(prefix, sealAll(g.conn, g.discovery.SecureGoodbye(prefix)))
		}
		g.conn.RemovePeer(prefix)
		if p := g.peers[prefix]; p != nil && p.member == member {
			p.member = nil
			g.forget(p)
		}
	case !member.Authenticated:
		g.conn.AddUnauthenticated(prefix)
	}
}
