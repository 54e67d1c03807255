package security

import (
	"fmt"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/discovery"
	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/security/internal/access"
	"github.com/zdds-go/zdds/runtime/security/internal/manager"
)

// NewSession makes a Plugin a dds.Security. Only dds.NewParticipant calls it.
func (p *Plugin) NewSession(local *builtin.Participant, dropped *drops.Counters) (discovery.Session, error) {
	config, err := p.configure(local, dropped)
	if err != nil {
		return nil, err
	}
	return manager.New(local, *config), nil
}

func (p *Plugin) configure(local *builtin.Participant, dropped *drops.Counters) (*manager.Config, error) {
	if p == nil || p.store == nil {
		return nil, errNotLoaded
	}
	if p.store.HasFolder() {
		// Nothing watches the folder while no participant runs. The new one logs a failure.
		_ = p.store.Refresh()
	}
	credentials, _ := p.store.Latest()
	dir, domain := p.store.dir, access.Domain{ID: int(local.Domain), Tag: local.DomainTag}
	rule, err := credentials.Governance.For(domain)
	if err != nil {
		return nil, dir.fault(GovernanceFile, err)
	}
	rights, err := dir.ownRights(credentials, time.Now())
	if err != nil {
		return nil, err
	}
	if bool(rule.ControlJoin) && !rights.MayJoin(domain) {
		return nil, dir.fault(PermissionsFile, fmt.Errorf("grant %q has no permission to join %v", rights.Name, domain))
	}
	return &manager.Config{Source: p.store, Credentials: credentials, Rights: rights, Domain: domain, Rule: rule, AES128: p.aes128, Drops: dropped}, nil
}
