package manager

import (
	"slices"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/security/internal/secureconn"
	"github.com/zdds-go/zdds/runtime/security/internal/token"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

func (p *peer) currentRoute() transport.Route {
	if p.member != nil {
		return p.member.Routes.Discovery
	}
	return p.route
}

// transmit sends what is due, and gives up on peers that have waited too long.
func (a *authenticator) transmit() {
	type transmission struct {
		*peer
		route      transport.Route
		confirmed  bool
		offerEvery time.Duration
	}
	var transmissions []transmission
	a.discovery.Do(func() {
		for _, p := range slices.Clone(a.waiting) {
			if a.engine.Now() >= p.giveUp {
				a.abandon(p)
			} else {
				a.timer.FireBy(p.giveUp)
			}
		}
		a.sending = slices.DeleteFunc(a.sending, func(p *peer) bool {
			return p.member == nil || p.machine == nil || p.machine.Wake() == clock.Never
		})
		for _, p := range slices.Concat(a.waiting, a.sending) {
			transmissions = append(transmissions, transmission{p, p.currentRoute(), p.confirmed, p.offerEvery})
		}
	})
	for _, e := range transmissions {
		if machine := a.machineOf(e.peer); machine != nil {
			if e.confirmed {
				err := machine.Confirm(a.engine.Now(), e.offerEvery)
				if err != nil {
					a.count(dropUnfinished)
				}
			}
			a.poll(e.peer, e.route)
		}
	}
}

func (p *peer) awaitsOnlyFinal() bool {
	return p.finalWait != 0 && p.machine != nil && p.machine.Unproven() != nil
}

func (a *authenticator) abandon(p *peer) {
	a.count(dropUnfinished)
	if p.awaitsOnlyFinal() {
		a.keepGoodbye(p.prefix, a.disposableGoodbye(p.prefix, p.machine.Unproven()))
		if p.finalWait < finalWait.Max {
			p.finalWait = finalWait.Next(p.finalWait)
			a.restart(p)
			return
		}
	}
	if !p.explained {
		a.refuse(p, unfinished)
	}
	a.forget(p)
}

// poll sends p's next message, if that is due.
func (a *authenticator) poll(p *peer, route transport.Route) {
	out, due := p.machine.Poll(a.engine.Now())
	a.timer.FireBy(p.machine.Wake())
	if !due {
		return
	}
	if out.Sent%sendsPerNumber == 0 {
		a.lastSeq++
		p.seq = a.lastSeq
	}
	if out.Sent == 0 { // Fast DDS wants its answer's identity to be that of the first transmission
		p.identity = int64(p.seq)
	}
	payload, err := cdr.Marshal(&token.ParticipantGenericMessage{
		MessageIdentity:            token.MessageIdentity{SourceGuid: wire.GUID{Prefix: a.self, Entity: secureconn.StatelessWriter}.Bytes(), SequenceNumber: p.identity},
		RelatedMessageIdentity:     out.Related,
		DestinationParticipantGuid: wire.GUID{Prefix: p.prefix, Entity: wire.EntityParticipant}.Bytes(),
		MessageClassId:             out.Class,
		MessageData:                []token.DataHolder{*out.Token},
	}, cdr.XCDR1)
	if err != nil {
		a.count(secureconn.DropMalformed)
		return
	}
	allowed := false
	a.with(p, func() {
		if p.member != nil && !out.Prompted {
			allowed = true
			return
		}
		allowed = a.charge(p, len(payload), out.Sent > 0)
		if !allowed {
			a.exceed(rateLimit, p.prefix)
		} else if p.member == nil {
			a.announceTo(p, out.Sent)
		}
	})
	if !allowed {
		return
	}
	a.engine.Send([]transport.Route{route}, p.prefix, &wire.Data{
		Endpoints: wire.Endpoints{Reader: secureconn.StatelessReader, Writer: secureconn.StatelessWriter}, Attributes: wire.Attributes{Seq: p.seq}, Payload: payload,
	})
}
