package guard

import (
	"slices"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/security/internal/handshake"
	"github.com/zdds-go/zdds/runtime/security/internal/shield"
	"github.com/zdds-go/zdds/runtime/security/internal/token"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

// A repeat under the same number fills the gaps in a fragmented message, but a peer
// that had it whole and too early takes it only under a new one.
const sendsPerNumber = 4

func (p *peer) currentRoute() transport.Route {
	if p.member != nil {
		return p.member.Routes.Discovery
	}
	return p.route
}

// transmit sends what is due, and gives up on peers that have waited too long.
func (w *worker) transmit() {
	type errand struct {
		*peer
		route      transport.Route
		confirmed  bool
		offerEvery time.Duration
	}
	var errands []errand
	w.discovery.Do(func() {
		for _, p := range slices.Clone(w.waiting) {
			if w.engine.Now() >= p.giveUp {
				w.abandon(p)
			} else {
				w.timer.FireBy(p.giveUp)
			}
		}
		w.talking = slices.DeleteFunc(w.talking, func(p *peer) bool {
			return p.member == nil || p.machine == nil || p.machine.Wake() == clock.Never
		})
		for _, p := range slices.Concat(w.waiting, w.talking) {
			errands = append(errands, errand{p, p.currentRoute(), p.confirmed, p.offerEvery})
		}
	})
	for _, e := range errands {
		if m := w.machineOf(e.peer); m != nil {
			if e.confirmed && m.Confirm(w.engine.Now(), e.offerEvery) != nil {
				w.count(dropUnfinished)
			}
			w.poll(e.peer, e.route)
		}
	}
}

func (p *peer) awaitsOnlyFinal() bool {
	return p.finalWait != 0 && p.machine != nil && p.machine.Unproven() != nil
}

func (w *worker) abandon(p *peer) {
	w.count(dropUnfinished)
	if p.awaitsOnlyFinal() {
		w.keepFarewell(p.prefix, w.disposableFarewell(p.prefix, p.machine.Unproven()))
		if again := (&peer{candidate: p.candidate}); 2*p.finalWait < handshake.Timeout {
			again.finalWait *= 2
			w.forget(p)
			w.await(again)
			return
		}
	}
	if !p.explained {
		w.refuse(p, unfinished)
	}
	w.forget(p)
}

// poll sends p's next message, if that is due.
func (w *worker) poll(p *peer, route transport.Route) {
	out, due := p.machine.Poll(w.engine.Now())
	if w.timer.FireBy(p.machine.Wake()); !due {
		return
	}
	if out.Sent%sendsPerNumber == 0 {
		w.lastSeq++
		p.seq = w.lastSeq
	}
	if out.Sent == 0 { // Fast DDS wants its answer's identity to be that of the first transmission
		p.identity = int64(p.seq)
	}
	payload, err := cdr.Marshal(&token.ParticipantGenericMessage{
		MessageIdentity:            token.MessageIdentity{SourceGuid: wire.GUID{Prefix: w.self, Entity: shield.StatelessWriter}.Bytes(), SequenceNumber: p.identity},
		RelatedMessageIdentity:     out.Related,
		DestinationParticipantGuid: wire.GUID{Prefix: p.prefix, Entity: wire.EntityParticipant}.Bytes(),
		MessageClassId:             out.Class,
		MessageData:                []token.DataHolder{*out.Token},
	}, cdr.XCDR1)
	if err != nil {
		w.count(shield.DropMalformed)
		return
	}
	allowed := false
	w.with(p, func() {
		if allowed = p.member != nil; allowed {
			return
		}
		if allowed = w.allowance.charge(p, len(payload), out.Sent > 0, w.engine.Now()); allowed {
			w.greet(p, out.Sent)
		} else {
			w.exceed(rateLimit, p.prefix)
		}
	})
	if !allowed {
		return
	}
	w.engine.Send([]transport.Route{route}, p.prefix, &wire.Data{
		Endpoints: wire.Endpoints{Reader: shield.StatelessReader, Writer: shield.StatelessWriter}, Seq: p.seq, Payload: payload,
	})
}
