package security

import (
	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/discovery"
	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/security/internal/manager"
)

// Rogue is a plugin that cheats once its own files have been checked and its GUID is chosen.
type Rogue struct {
	*Plugin
	// Prepare may replace parts of the configuration, and Cheat may change what they point to.
	Prepare, Cheat func(*manager.Config)
}

func (r Rogue) NewSession(local *builtin.Participant, dropped *drops.Counters) (discovery.Session, error) {
	config, err := r.configure(local, dropped)
	if err != nil {
		return nil, err
	}
	if r.Prepare != nil {
		r.Prepare(config)
	}
	m := manager.New(local, *config)
	if r.Cheat != nil {
		r.Cheat(config)
	}
	return m, nil
}

func (p *Plugin) Credentials() *manager.Credentials { return p.store.credentials }
