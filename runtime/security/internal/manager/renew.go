package manager

import (
	"bytes"
	"crypto/x509"
	"errors"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/zdds-go/zdds/runtime/security/internal/pki"
	"github.com/zdds-go/zdds/runtime/security/internal/secureconn"
	"github.com/zdds-go/zdds/runtime/security/internal/token"
)

// DDS-Security can show a peer new credentials only by a new handshake, which ends every match.
// So zdds participants send them to each other on the key-exchange topic, and keep their keys.

// watchFolder has the source look at its folder until the engine closes.
func (m *Manager) watchFolder() {
	ticker := time.NewTicker(watchPeriod)
	defer ticker.Stop()
	failures := 0
	for {
		select {
		case <-m.engine.Closing():
			return
		case <-ticker.C:
		}
		err := m.config.Source.Refresh()
		if err == nil {
			failures = 0
			continue
		}
		failures++
		// Files do not fit each other while they are being copied, so the first failure means little.
		if failures%failuresPerWarning == 2 {
			m.discovery.Log().Warn("the new security files are no good, so the old ones stay in use", "error", err)
		}
	}
}

// renew takes up new credentials.
func (a *authenticator) renew(latest *Credentials) {
	old, next := a.credentials, a.usablePart(*latest)
	a.use(next)
	otherRules := a.recheckSelf(old)
	members := a.recheckMembers()
	changed := !slices.EqualFunc(old.Identity.Chain, next.Identity.Chain, (*x509.Certificate).Equal) || !bytes.Equal(old.Permissions, next.Permissions)
	a.discovery.Do(func() {
		for _, p := range slices.Clone(a.waiting) {
			if changed || p.rejected {
				a.restart(p)
			}
		}
	})
	if !changed {
		return
	}
	certificate := next.Identity.Chain[0]
	a.discovery.Log().Info("new security files are in use", "subject", certificate.Subject)
	standard := pki.FitsSubject(certificate, a.self)
	if !standard {
		a.discovery.Log().Warn("the new certificate has another subject; other vendors' participants accept it only after this one restarts")
	}
	for _, p := range members {
		a.present(p, otherRules && standard)
	}
}

// usablePart leaves out of new credentials what needs a restart, and logs that.
func (a *authenticator) usablePart(next Credentials) *Credentials {
	old := a.credentials
	if certificate := next.Identity.Chain[0]; !pki.Owns(certificate, a.self) {
		a.discovery.Log().Warn("the new certificate has another subject, which needs another GUID; restart to use it", "subject", certificate.Subject)
		next.Identity, next.Permissions, next.Lifetimes = old.Identity, old.Permissions, old.Lifetimes
	}
	before, _ := old.Governance.For(a.config.Domain) // nil if there is no rule
	after, _ := next.Governance.For(a.config.Domain)
	if !reflect.DeepEqual(before, after) {
		a.discovery.Log().Warn("governance has changed; restart to use it")
	}
	return &next
}

// recheckSelf applies our own new rights, and reports whether they allow other things than the old.
func (a *authenticator) recheckSelf(old *Credentials) (otherRules bool) {
	c := a.credentials
	rights, err := c.RightsOf(c.Identity.Chain, c.Permissions, a.conn.WallTime())
	a.discovery.Do(func() {
		earlier := a.rights.Grant
		a.rights = a.replace(a.rights, rights, err)
		if !slices.Equal(old.Lifetimes, c.Lifetimes) {
			a.lifetimes = slices.Clone(c.Lifetimes)
		}
		a.checkValidity()
		otherRules = !sameRules(earlier, a.rights.Grant)
	})
	return otherRules
}

// recheckMembers checks each member's proof again, and returns those that it checked.
func (a *authenticator) recheckMembers() []*peer {
	members := map[*peer]*Rights{}
	a.discovery.Do(func() {
		for _, p := range a.peers {
			if p.rights != nil {
				members[p] = p.rights
			}
		}
	})
	for p, old := range members {
		rights, err := a.credentials.RightsOf(old.chain, old.permissions, a.conn.WallTime())
		a.with(p, func() {
			p.rights = a.replace(old, rights, err)
			a.checkMember(p, a.conn.WallTime())
		})
	}
	return slices.Collect(maps.Keys(members))
}

// replace returns the rights that follow old, given the result of checking their proof again. Locked.
func (m *Manager) replace(old, next *Rights, err error) *Rights {
	now := m.conn.WallTime()
	switch {
	case err == nil:
		next.Grant = old.Grant // until it is next checked
		return next
	case errors.Is(err, pki.ErrRevoked):
		old.endBy(now, err)
	default:
		old.endBy(now.Add(replacementGrace), err)
	}
	return old
}

// restart starts the handshake with a peer from the beginning, without waiting for its next announcement. Locked.
func (m *Manager) restart(p *peer) {
	m.forget(p)
	m.await(&peer{candidate: p.candidate})
}

// present shows a member our new credentials. Another vendor's can learn of them only by a
// new handshake, and so keeps the old ones unless it has to know.
func (a *authenticator) present(p *peer, foreignMustKnow bool) {
	if p.machine == nil {
		return
	}
	p.machine.AbandonRunning()
	a.keepSending(p) // to make any standing offer anew
	if p.foreign {
		if foreignMustKnow {
			a.with(p, func() { a.restart(p) })
		}
		return
	}
	renewal, err := p.machine.Renewal()
	a.with(p, func() {
		if err == nil {
			err = a.sendSecurely(p.prefix, a.newMessage(token.Renewal, p.prefix, *renewal))
		}
		a.dropKeys(p.prefix, token.Renewal, err)
	})
}

// heardRenewal leaves a member's new credentials for the authenticator to check. Locked.
func (m *Manager) heardRenewal(p *peer, msg *token.ParticipantGenericMessage) {
	if len(msg.MessageData) != 1 {
		m.count(secureconn.DropMalformed)
		return
	}
	m.renewals[p] = &msg.MessageData[0]
	m.authenticator.signal()
}

// receiveRenewals checks members' new credentials. If they are no good, the old ones stand.
func (a *authenticator) receiveRenewals() {
	var renewals map[*peer]*token.DataHolder
	a.discovery.Do(func() {
		renewals = maps.Clone(a.renewals)
		clear(a.renewals)
	})
	for p, renewal := range renewals {
		if p.machine == nil {
			continue
		}
		var rights *Rights
		chain, permissions, err := p.machine.ReceiveRenewal(renewal, a.conn.WallTime())
		if err == nil {
			rights, err = a.validRights(chain, permissions)
		}
		a.with(p, func() {
			if err != nil {
				a.dropKeys(p.prefix, token.Renewal, err)
				return
			}
			p.rights = a.replace(p.rights, rights, nil)
			a.checkMember(p, a.conn.WallTime())
		})
	}
}
