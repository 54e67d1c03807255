package manager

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
	"github.com/zdds-go/zdds/runtime/security/internal/secureconn"
	"github.com/zdds-go/zdds/runtime/security/internal/token"
	"github.com/zdds-go/zdds/runtime/security/internal/transform"
)

// candidate is what an announcement claims, which anyone could have sent.
type candidate struct {
	prefix    wire.GUIDPrefix
	from      wire.Locator
	addresses transport.Addresses
	claimed   wire.Header
	foreign   bool   // it is another vendor's
	spdpPort  uint32 // zero unless it reads announcements at a port of their own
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
	// keepaliveDue is when a zdds member is taken for dead, whatever is heard in its name.
	keepaliveDue clock.Time
	charged      int // bytes, to the bucket of its address

	handshakeState // the authenticator's alone
}

// CheckParticipant starts a handshake with a new participant, or lets it in as it is if governance allows that.
func (m *Manager) CheckParticipant(found *discovery.Participant) bool {
	data := found.Data
	if m.denied != nil || m.peers[data.Prefix] != nil {
		return false
	}
	secured := valueOf(data.Security, pidIdentityToken) != nil
	if !secured && bool(m.config.Rule.AllowUnauthenticated) {
		return true
	}
	p := &peer{candidate: candidate{
		prefix: data.Prefix, from: found.HeardFrom, addresses: data.Addresses,
		claimed: wire.Header{Version: data.Version, Vendor: data.Vendor}, foreign: !data.ZDDS, spdpPort: found.AnnouncementPort(),
	}}
	if !secured {
		m.refuse(p, "it has no certificate, and governance lets in no unauthenticated participant")
		return false
	}
	if err := m.agree(data); err != nil {
		m.refuse(p, err.Error())
		return false
	}
	if data.Quirks().SendsFinalOnce {
		p.finalWait = finalWait.First
	}
	m.await(p)
	return false
}

func (m *Manager) agree(data *builtin.Participant) error {
	if ours, theirs := m.config.Rule.Info(), infoOf(data.Security, pidParticipantInfo, data.Order); !ours.Agrees(theirs) {
		return fmt.Errorf("its governance protects the domain otherwise (%v, and ours %v); give both the same document", theirs, ours)
	}
	return nil
}

func (m *Manager) await(p *peer) {
	p.addresses.SharedMemory, p.giveUp = nil, m.engine.Now().Add(handshake.Timeout)
	p.route = m.conn.Routes(transport.Peer{Prefix: p.prefix, Addresses: p.addresses, HeardFrom: p.from}).Discovery
	if !p.route.Exists() {
		m.conn.Forget(p.prefix)
		m.refuse(p, "it announces no address that can be reached from here")
		return
	}
	if len(m.waiting) >= maxWaiting {
		// A real peer answers within a round trip, so made-up ones push out only each other.
		m.exceed(waitingLimit, p.prefix)
		m.forget(m.waiting[max(slices.IndexFunc(m.waiting, func(p *peer) bool { return !p.answered }), 0)])
	}
	m.peers[p.prefix], m.waiting = p, append(m.waiting, p)
	m.authenticator.inbox.Expect(p.prefix)
	m.authenticator.signal()
}

func (m *Manager) refuse(p *peer, reason string) {
	m.count(dropRefused)
	p.explained = true
	m.discovery.Refuse(p.prefix, p.from, reason)
}

const unfinished = "its handshake has not finished; it may refuse our certificate or permissions, and its log says why"

// Awaited lists the participants whose handshakes are unfinished, and this one if its rights have ended.
func (m *Manager) Awaited() (list []discovery.Refusal) {
	if m.denied != nil {
		list = append(list, discovery.Refusal{GUID: m.discovery.Self().Data.GUID(), Reason: m.denied.Error()})
	}
	for _, p := range m.waiting {
		list = append(list, discovery.Refusal{GUID: wire.GUID{Prefix: p.prefix, Entity: wire.EntityParticipant}, From: p.from, Reason: unfinished})
	}
	return list
}

// forget drops all that is known of a peer. Its next announcement starts afresh.
func (m *Manager) forget(p *peer) {
	delete(m.peers, p.prefix)
	if p.foreign && p.answered {
		m.keepGoodbye(p.prefix, nil)
	}
	m.authenticator.inbox.Forget(p.prefix)
	m.removeMember(p)
	m.conn.Forget(p.prefix)
}

// removeMember makes p neither waiting nor a member.
func (m *Manager) removeMember(p *peer) {
	m.waiting = slices.DeleteFunc(m.waiting, func(other *peer) bool { return other == p })
	if member := p.member; member != nil {
		p.member, p.rights, p.from = nil, nil, member.HeardFrom
		m.discovery.Evict(member)
	}
}

// admitMember makes a member of a peer that has finished a handshake, in place of what it was.
func (m *Manager) admitMember(p *peer, data *builtin.Participant, rights *Rights, exchange *transform.Material) {
	m.removeMember(p)
	key := m.conn.AddPeer(p.prefix, secureconn.Peer{
		Exchange: exchange, ProtectedLookup: data.ZDDS, CountsNonces: data.ZDDS,
		PlainBuiltins: data.Quirks().PlainBuiltinMessages, SendsKeysFirst: data.Quirks().KeepsEarlyKeys,
	})
	data.AnswerAtSource = data.AnswerAtSource && p.addresses.AnswerAtSource // only the announcement knows how it came
	member := m.discovery.Admit(data, p.from)
	if member == nil {
		m.conn.RemovePeer(p.prefix)
		m.forget(p)
		return
	}
	p.member, p.rights, p.confirmed = member, rights, false
	m.expectKeepalive(p, handshake.Timeout) // its first has to wait for keys
	m.refund(p)
	delete(m.goodbyes, p.prefix)
	if data.Quirks().NeverAsksForHandshake {
		p.offerEvery = offerEvery
	}
	m.sendKeys(token.ParticipantKeys, wire.GUID{}, wire.GUID{Prefix: p.prefix}, []transform.Material{key})
	m.discovery.MatchBuiltins(member)
	m.checkMember(p, m.conn.WallTime())
}

// ParticipantChanged opens the transport to the unauthenticated, and closes it to whoever goes.
func (m *Manager) ParticipantChanged(member *discovery.Participant, present bool) {
	switch prefix := member.Data.Prefix; {
	case !present:
		if member.Authenticated && !member.Data.ZDDS {
			m.keepGoodbye(prefix, protectAll(m.conn, m.discovery.SecureGoodbye(prefix)))
		}
		m.conn.RemovePeer(prefix)
		if p := m.peers[prefix]; p != nil && p.member == member {
			p.member = nil
			m.forget(p)
		}
	case !member.Authenticated:
		m.conn.AddUnauthenticated(prefix)
	}
}
