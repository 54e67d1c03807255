package discovery

import (
	"fmt"
	"maps"
	"slices"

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

// refusals remembers whom security has lately kept out.
type refusals struct {
	*common
	byGUID map[wire.GUID]Refusal
	sweep  *clock.Timer
}

func newRefusals(c *common) *refusals {
	all := &refusals{common: c, byGUID: make(map[wire.GUID]Refusal)}
	all.sweep = c.newTimer(all.forgetOld)
	return all
}

// Refusals lists the participants that are kept out, or lately were, and that the user does not ignore. Locked.
func (s *Service) Refusals() []Refusal {
	if s.session == nil {
		return nil
	}
	all := slices.Collect(maps.Values(s.refusals.byGUID))
	for _, awaited := range s.session.Awaited() {
		if _, refused := s.refusals.byGUID[awaited.GUID]; !refused {
			all = append(all, awaited)
		}
	}
	return slices.DeleteFunc(all, func(r Refusal) bool { return s.db.ignoredGUIDs[r.GUID] })
}

func (all *refusals) add(guid wire.GUID, from wire.Locator, reason string) {
	_, known := all.byGUID[guid]
	if !known && len(all.byGUID) >= maxRefusals {
		return
	}
	r := Refusal{guid, from, fmt.Sprintf("%.*s", maxReason, reason), all.engine.Now()}
	all.byGUID[guid] = r
	all.sweep.FireBy(r.at.Add(refusalMemory))
	if !known {
		all.Log().Warn("a participant is refused", "guid", guid, "from", from, "reason", r.Reason)
	}
}

func (all *refusals) forgetOld(now clock.Time) {
	for guid, r := range all.byGUID {
		if end := r.at.Add(refusalMemory); now < end {
			all.sweep.FireBy(end)
		} else {
			delete(all.byGUID, guid)
		}
	}
}

// ParticipantChanged forgets the refusal of a remote participant that has since been let in.
func (all *refusals) ParticipantChanged(p *Participant, present bool) {
	if present && !p.Local {
		delete(all.byGUID, p.Data.GUID())
	}
}

// EndpointChanged does nothing.
func (*refusals) EndpointChanged(*Endpoint, bool) {}
