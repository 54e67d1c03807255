package manager

import (
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/security/internal/handshake"
	"github.com/zdds-go/zdds/runtime/security/internal/secureconn"
	"github.com/zdds-go/zdds/runtime/security/internal/token"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// authenticator runs the handshakes.
type authenticator struct {
	*Manager
	credentials *Credentials
	local       handshake.Local
	inbox       *handshake.Inbox
	wake        chan struct{}
	timer       *clock.Timer

	sending   []*peer // members whose machines have something to send
	lastSeq   wire.SequenceNumber
	paidUntil clock.Time
}

// handshakeState is the handshake with one peer.
type handshakeState struct {
	machine  *handshake.Machine
	rejected bool // it proved who it is, and may not join
	identity int64
	seq      wire.SequenceNumber
}

func (a *authenticator) signal() {
	select {
	case a.wake <- struct{}{}:
	default:
	}
}

func (a *authenticator) use(c *Credentials) {
	a.credentials = c
	a.local = handshake.Local{Prefix: a.self, Identity: &c.Identity, Authority: c.Authority, Permissions: c.Permissions, Announcement: a.announcement}
}

func (a *authenticator) run() {
	taken := a.config.Credentials
	a.use(taken)
	for {
		latest, replaced := a.config.Source.Latest()
		if latest != taken {
			taken = latest
			a.renew(latest)
			a.signal()
		}
		select {
		case <-a.engine.Closing():
			return
		case <-replaced:
			continue
		case <-a.wake:
		case <-a.inbox.Ready:
		}
		began := a.engine.Now()
		a.turn()
		now := a.engine.Now()
		a.paidUntil = min(max(a.paidUntil, began-clock.Time(dutyBurst)).Add(dutyFactor*now.Sub(began)), now.Add(maxPause))
		if a.paidUntil > now {
			select {
			case <-a.engine.Closing():
			case <-time.After(a.paidUntil.Sub(now)):
			}
		}
	}
}

func (a *authenticator) turn() {
	defer a.transmit()
	a.receiveRenewals()
	for range messagesPerTurn {
		message, ok := a.inbox.Take()
		if !ok {
			return
		}
		a.receive(message)
	}
	a.signal()
}

// machineOf returns nil if there is nothing more to say to p.
func (a *authenticator) machineOf(p *peer) *handshake.Machine {
	if p.machine == nil && !p.rejected {
		var err error
		p.machine, err = handshake.New(&a.local, p.prefix, a.engine.Now())
		if err != nil {
			a.reject(p, err)
		}
	}
	return p.machine
}

// with calls f under the lock, unless p has been forgotten.
func (a *authenticator) with(p *peer, f func()) {
	a.discovery.Do(func() {
		if a.peers[p.prefix] == p {
			f()
		}
	})
}

// reject keeps a peer waiting in silence, so that it is not tried again at each announcement.
func (a *authenticator) reject(p *peer, reason error) {
	p.machine, p.rejected = nil, true
	a.with(p, func() {
		a.inbox.Forget(p.prefix)
		a.refuse(p, reason.Error())
		if p.member != nil {
			a.forget(p)
		}
	})
}

func (a *authenticator) receive(message handshake.Received) {
	var in token.ParticipantGenericMessage
	if cdr.Unmarshal(message.Payload, &in) != nil {
		a.count(secureconn.DropMalformed)
		return
	}
	var p *peer
	a.discovery.Do(func() {
		p = a.peers[message.From]
		if p != nil && a.addressedToUs(&in) {
			p.answered = true
		} else {
			p = nil // peers send some of these to everyone
		}
	})
	if p == nil || a.machineOf(p) == nil {
		return
	}
	outcome, err := p.machine.Receive(&in, a.engine.Now(), a.conn.WallTime())
	switch {
	case errors.Is(err, handshake.ErrReplayed):
		a.count(dropStaleHandshake)
	case err != nil:
		a.with(p, func() {
			if p.member == nil {
				a.refuse(p, err.Error())
			} else {
				a.count(dropStaleHandshake)
			}
		})
	case outcome != nil:
		a.finish(p, outcome)
	case p.awaitsOnlyFinal():
		a.with(p, func() { p.giveUp = min(p.giveUp, a.engine.Now().Add(p.finalWait)) })
	}
	a.keepSending(p)
}

func (a *authenticator) keepSending(p *peer) {
	if !slices.Contains(a.sending, p) {
		a.sending = append(a.sending, p)
	}
}

func (m *Manager) addressedToUs(msg *token.ParticipantGenericMessage) bool {
	return wire.GUIDFrom(msg.DestinationParticipantGuid).Prefix == m.self
}

func (a *authenticator) finish(p *peer, outcome *handshake.Outcome) {
	data, rights, err := a.validate(p, outcome)
	if err != nil {
		a.reject(p, fmt.Errorf("it is %q, but %w", outcome.Chain[0].Subject, err))
		return
	}
	// Our last message goes first, since the peer cannot read keys before it has that.
	var route transport.Route
	a.with(p, func() { route = p.currentRoute() })
	a.poll(p, route)
	a.with(p, func() { a.admitMember(p, data, rights, &outcome.Exchange) })
}

// validate checks what an authenticated peer has signed.
func (a *authenticator) validate(p *peer, outcome *handshake.Outcome) (*builtin.Participant, *Rights, error) {
	c := &a.config
	local := a.engine.Header
	data, err := builtin.ParseParticipantList(outcome.Announcement, wire.BigEndian, p.claimed,
		&builtin.Participant{Vendor: local.Vendor, Domain: uint32(c.Domain.ID)})
	switch {
	case err != nil:
		return nil, nil, fmt.Errorf("its signed announcement cannot be read: %w", err)
	case data.Prefix != p.prefix || data.Vendor != p.claimed.Vendor || int(data.Domain) != c.Domain.ID || data.DomainTag != c.Domain.Tag:
		return nil, nil, errors.New("it signed another GUID, vendor or domain than it announced")
	}
	if err := a.agree(data); err != nil {
		return nil, nil, err
	}
	rights, err := a.validRights(outcome.Chain, outcome.Permissions)
	if err != nil {
		return nil, nil, fmt.Errorf("its permissions are no good: %w", err)
	}
	return data, rights, nil
}

// validRights returns a peer's rights, if they let it into the domain now.
func (a *authenticator) validRights(chain []*x509.Certificate, permissions []byte) (*Rights, error) {
	now := a.conn.WallTime()
	rights, err := a.credentials.RightsOf(chain, permissions, now)
	if err != nil {
		return nil, err
	}
	rights.Grant, err = a.grantAt(rights, now)
	return rights, err
}
