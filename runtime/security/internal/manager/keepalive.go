package manager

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
// So zdds participants also send each other a keepalive, on a vendor's topic. It is signed, and
// reliable delivery takes each only once.

const (
	keepaliveWriter wire.EntityID = 0xff7a0043
	keepaliveReader wire.EntityID = 0xff7a0044
)

// emptySample is a payload header with nothing after it.
var emptySample = []byte{0, 1, 0, 0}

type keepalive struct {
	topic *discovery.Builtin
	timer *clock.Timer
}

func (m *Manager) attachKeepalive() {
	m.keepalive.topic = m.discovery.AddBuiltin(discovery.BuiltinTopic{
		WriterID: keepaliveWriter, ReaderID: keepaliveReader, Secure: true, Depth: 1,
		Suits: func(p *discovery.Participant) bool { return p.Data.ZDDS },
	})
	m.keepalive.topic.Reader.OnPayload(func(_ []byte, c *history.Sample) {
		m.discovery.Do(func() {
			if p := m.peers[c.Origin.Writer.Prefix]; p != nil && p.member != nil {
				m.expectKeepalive(p, 0)
			}
		})
	})
	m.keepalive.timer = m.engine.NewTimer(func(clock.Time) { m.discovery.Do(m.sendKeepalive) })
}

// expectKeepalive gives a member two leases, so that on a bad link its lease still decides.
func (m *Manager) expectKeepalive(p *peer, extra time.Duration) {
	p.keepaliveDue = clock.Never
	if p.member.Data.ZDDS {
		lease := p.member.Data.Lease
		p.keepaliveDue = m.engine.Now().Add(lease).Add(lease).Add(extra)
		m.keepalive.timer.FireBy(p.keepaliveDue)
	}
}

// sendKeepalive sends a keepalive, and drops the members whose own are overdue.
func (m *Manager) sendKeepalive() {
	// Only a writer that is closed refuses this.
	_ = m.keepalive.topic.Writer.Write(context.Background(), &engine.Outgoing{Payload: emptySample})
	now := m.engine.Now()
	next := now.Add(m.discovery.Self().Data.Lease / keepalivesPerLease)
	for _, p := range m.peers {
		if p.member == nil {
			continue
		}
		// No keepalive could be taken in while this process was paused.
		due := max(p.keepaliveDue, m.engine.Resumed().Add(discovery.PaddedLease(p.member.Data.Lease)))
		if now < due {
			next = min(next, due)
			continue
		}
		m.discovery.Log().Warn("participant lost: it is heard, but has not proved for two leases that it is alive", "guid", p.member.Data.GUID())
		m.forget(p)
	}
	m.keepalive.timer.FireBy(next)
}
