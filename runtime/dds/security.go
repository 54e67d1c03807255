package dds

import (
	"fmt"
	"slices"

	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/discovery"
	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/internal/liveliness"
)

// ErrDenied reports a writer or a reader that governance or the participant's permissions do not allow,
// and a write once they no longer do.
var ErrDenied = discovery.ErrDenied

// Security is a set of DDS-Security plugins. Package security makes one. Programs cannot implement it:
// it is an interface only so that one without security links no cryptography.
type Security interface {
	// NewSession is for NewParticipant to call. It adjusts local's GUID and adds its tokens.
	NewSession(local *builtin.Participant, dropped *drops.Counters) (discovery.Session, error)
}

// newSession returns nil without security.
func (p *Participant) newSession(local *builtin.Participant) (discovery.Session, error) {
	if p.config.Security == nil {
		return nil, nil
	}
	session, err := p.config.Security.NewSession(local, &p.drops)
	p.config.GUIDPrefix = GUIDPrefix(local.Prefix)
	return session, err
}

func (p *Participant) secure(session discovery.Session) {
	p.discovery.Secure(session)
	p.types.MayShow = session.MayShow
	plain, secure := p.engine.OnAssert, liveliness.New(p.engine, p.discovery, liveliness.SecureTopic).Asserted
	p.engine.OnAssert = func(now clock.Time) {
		plain(now)
		secure(now)
	}
}

// silence says why a peer may not have answered.
func (p *Participant) silence(peer GUID) string {
	reason := unanswered
	p.discovery.Do(func() {
		switch known := p.discovery.Participant(peer.toWire().Prefix); {
		case known == nil || len(known.Data.Security) == 0:
		case p.config.Security == nil:
			reason = "it uses DDS-Security and does not answer; this participant needs keys (Config.Security)"
		default:
			reason = "it has authenticated but does not answer; it may refuse our permissions, and its log says why"
		}
	})
	return reason
}

// refusals lists the participants that security keeps out.
func (p *Participant) refusals() (found []Problem) {
	p.discovery.Inspect(func() {
		for _, r := range p.discovery.Refusals() {
			if guidOf(r.GUID) == p.GUID() {
				found = append(found, Problem{Other: guidOf(r.GUID), Reason: r.Reason})
				continue
			}
			found = append(found, Problem{Other: guidOf(r.GUID), From: r.From.AddrPort(), Reason: fmt.Sprintf("kept out (heard from %v): %s", r.From, r.Reason)})
		}
	})
	slices.SortFunc(found, func(a, b Problem) int { return a.Other.Compare(b.Other) })
	return found
}
