package security

import (
	"errors"
	"fmt"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/discovery"
	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/security/internal/access"
	"github.com/zdds-go/zdds/runtime/security/internal/manager"
)

// NewSession is for dds.NewParticipant to call.
func (p *Plugin) NewSession(local *builtin.Participant, dropped *drops.Counters) (discovery.Session, error) {
	config, err := p.configure(local, dropped)
	if err != nil {
		return nil, err
	}
	return manager.New(local, *config), nil
}

func (p *Plugin) configure(local *builtin.Participant, dropped *drops.Counters) (*manager.Config, error) {
	if p == nil || p.governance == nil {
		return nil, errors.New("security: the plugin did not come from a successful Load or New")
	}
	domain := access.Domain{ID: int(local.Domain), Tag: local.DomainTag}
	rule, err := p.governance.For(domain)
	if err != nil {
		return nil, p.fault(GovernanceFile, err)
	}
	rights, err := p.ownRights(time.Now())
	if err != nil {
		return nil, err
	}
	if bool(rule.ControlJoin) && !rights.MayJoin(domain) {
		return nil, p.fault(PermissionsFile, fmt.Errorf("grant %q has no permission to join %v", rights.Name, domain))
	}
	return &manager.Config{Credentials: &p.credentials, Rights: rights, Domain: domain, Rule: rule, AES128: p.aes128, Drops: dropped}, nil
}

func (p *Plugin) ownRights(now time.Time) (*manager.Rights, error) {
	c := &p.credentials
	expiry, err := c.Authority.Verify(c.Identity.Chain, now)
	if err != nil {
		return nil, p.fault(CertificateFile, err)
	}
	rights, err := c.RightsOf(c.Identity.Chain[0], expiry, c.Permissions, now)
	if err != nil {
		return nil, p.fault(PermissionsFile, err)
	}
	return rights, nil
}
