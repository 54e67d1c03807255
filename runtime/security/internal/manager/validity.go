package manager

import (
	"fmt"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/discovery"
	"github.com/zdds-go/zdds/runtime/security/internal/access"
)

// grantAt returns the grant under which a participant may be in the domain now.
func (m *Manager) grantAt(r *Rights, now time.Time) (*access.Grant, error) {
	if !now.Before(r.End) {
		return nil, r.ended
	}
	grant, err := r.Grants.At(now)
	if err == nil && bool(m.config.Rule.ControlJoin) && !grant.MayJoin(m.config.Domain) {
		return nil, fmt.Errorf("grant %q has no permission to join %v", grant.Name, m.config.Domain)
	}
	return grant, err
}

// checkValidity applies the grants that are in force now, and shuts out whoever has none. Locked.
func (m *Manager) checkValidity() {
	now := m.conn.WallTime()
	m.checkOwnRights(now)
	for _, p := range m.peers {
		if m.denied != nil {
			m.forget(p)
		} else if p.rights != nil {
			m.checkMember(p, now)
		}
	}
	m.warnOfExpiry(now)
	m.scheduleCheck(m.rights, now)
}

func (m *Manager) scheduleCheck(r *Rights, now time.Time) {
	wait := r.Grants.NextChange(now, validityCheckPeriod)
	if r.End.After(now) {
		wait = min(wait, r.End.Sub(now))
	}
	m.validityTimer.FireBy(m.engine.Now().Add(wait))
}

func (m *Manager) checkMember(p *peer, now time.Time) {
	grant, err := m.grantAt(p.rights, now)
	if err != nil {
		m.count(dropExpired)
		m.refuse(p, "its rights have ended: "+err.Error())
		m.forget(p)
		return
	}
	m.scheduleCheck(p.rights, now)
	if grant == p.rights.Grant {
		return
	}
	same := sameRules(grant, p.rights.Grant)
	p.rights.Grant = grant
	if !same {
		for e := range p.member.Endpoints() {
			m.discovery.Rematch(e)
		}
	}
}

func sameRules(a, b *access.Grant) bool { return a.RulesXML() == b.RulesXML() }

func (m *Manager) checkOwnRights(now time.Time) {
	grant, err := m.grantAt(m.rights, now)
	switch {
	case err != nil && m.denied != nil:
		return
	case err != nil:
		m.denied = fmt.Errorf("this participant's rights have ended: %w", err)
		m.count(dropExpired)
		m.discovery.Log().Error("this participant's rights have ended; it has no peers and its writes fail until it has new files", "reason", err)
	case m.denied != nil:
		m.denied, m.rights.Grant = nil, grant
		m.discovery.Log().Info("this participant has rights again")
	case grant == m.rights.Grant:
		return
	default:
		same := sameRules(grant, m.rights.Grant)
		m.rights.Grant = grant
		if same {
			return
		}
	}
	for e := range m.discovery.Self().Endpoints() {
		m.checkWriter(e)
		m.discovery.Rematch(e)
	}
}

// checkWriter makes a local writer's writes fail while it is not permitted. Locked.
func (m *Manager) checkWriter(e *discovery.Endpoint) {
	if e.Local == nil || e.Local.Writer == nil {
		return
	}
	_, err := m.permit(e.Owner, e.Description)
	if err != nil {
		err = fmt.Errorf("%w: %w", discovery.ErrDenied, err)
	}
	e.Local.Writer.Deny(err)
}

// warnOfExpiry warns of each file again when half of the time that it had left has gone.
func (m *Manager) warnOfExpiry(now time.Time) {
	for i := range m.lifetimes {
		l := &m.lifetimes[i]
		if now.Before(l.WarnFrom) || !now.Before(l.End) {
			continue
		}
		left := l.End.Sub(now)
		l.WarnFrom = now.Add(max(left/2, shortestWarningGap))
		m.discovery.Log().Warn("a security file expires soon; renew it", "file", l.File, "expiry", l.End.Format(time.RFC3339), "left", left.Round(time.Second))
	}
}
