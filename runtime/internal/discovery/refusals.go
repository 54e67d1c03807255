package discovery

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// Refusal says why a participant is kept out.
type Refusal struct {
	GUID   wire.GUID
	From   wire.Locator
	Reason string
	at     clock.Time
}

const (
	maxRefusals = 256
	maxReason   = 1000 // it quotes a stranger's certificate
	// refusalMemory is how long a refusal stands after it was last repeated.
	refusalMemory = 2 * time.Minute
)

// Refuse notes why a participant is kept out, and logs that once. Locked.
func (s *Service) Refuse(prefix wire.GUIDPrefix, from wire.Locator, reason string) {
	r := Refusal{wire.GUID{Prefix: prefix, Entity: wire.EntityParticipant}, from, fmt.Sprintf("%.*s", maxReason, reason), s.engine.Now()}
	if _, known := s.refusals[prefix]; !known {
		if len(s.refusals) >= maxRefusals { // made-up participants cannot flood the log
			return
		}
		s.config.Log.Warn("a participant is refused", "guid", r.GUID, "from", from, "reason", r.Reason)
	}
	s.refusals[prefix] = r
}

// Refusals lists the participants that are kept out, or lately were. Locked.
func (s *Service) Refusals() []Refusal {
	all := slices.Collect(maps.Values(s.refusals))
	if s.session != nil {
		all = append(all, slices.DeleteFunc(s.session.Awaited(), func(r Refusal) bool {
			_, refused := s.refusals[r.GUID.Prefix]
			return refused
		})...)
	}
	return all
}

func (s *Service) forgetRefusals(now clock.Time) {
	maps.DeleteFunc(s.refusals, func(_ wire.GUIDPrefix, r Refusal) bool { return now.Sub(r.at) > refusalMemory })
}
