package guard

import (
	"context"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/discovery"
	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// Any message in a participant's name renews its lease, and anyone can forge or replay one.
// So zdds participants also send each other a pulse, on a vendor's topic. It is signed, and
// reliable delivery takes each only once.

const (
	pulseWriter wire.EntityID = 0xff7a0043
	pulseReader wire.EntityID = 0xff7a0044

	pulsesPerLease = 2
)

// emptySample is a payload header with nothing after it.
var emptySample = []byte{0, 1, 0, 0}

type pulse struct {
	topic *discovery.Builtin
	timer *clock.Timer
}

func (g *Guard) attachPulse() {
	g.pulse.topic = g.discovery.AddBuiltin(discovery.BuiltinTopic{
		WriterID: pulseWriter, ReaderID: pulseReader, Secure: true, Depth: 1,
		Suits: func(p *discovery.Participant) bool { return p.Data.ZDDS },
	})
	g.pulse.topic.Reader.OnPayload(func(_ []byte, c *history.Sample) {
		g.discovery.Do(func() {
			if p := g.peers[c.Origin.Writer.Prefix]; p != nil && p.member != nil {
				g.expectPulse(p, 0)
			}
		})
	})
	g.pulse.timer = g.engine.NewTimer(func(clock.Time) { g.discovery.Do(g.beat) })
}

// expectPulse gives a member two leases, so that on a bad link its lease still decides.
func (g *Guard) expectPulse(p *peer, extra time.Duration) {
	if p.pulseDue = clock.Never; p.member.Data.ZDDS {
		lease := p.member.Data.Lease
		p.pulseDue = g.engine.Now().Add(lease).Add(lease).Add(extra)
		g.pulse.timer.FireBy(p.pulseDue)
	}
}

// beat sends a pulse, and drops the members whose own are overdue.
func (g *Guard) beat() {
	// Only a writer that is closed refuses this.
	_ = g.pulse.topic.Writer.Write(context.Background(), &engine.Outgoing{Payload: emptySample})
	now := g.engine.Now()
	next := now.Add(g.discovery.Self().Data.Lease / pulsesPerLease)
	for _, p := range g.peers {
		switch {
		case p.member == nil:
		case now < p.pulseDue:
			next = min(next, p.pulseDue)
		default:
			g.discovery.Log().Warn("participant lost: it is heard, but has not proved for two leases that it is alive", "guid", p.member.Data.GUID())
			g.forget(p)
		}
	}
	g.pulse.timer.FireBy(next)
}
