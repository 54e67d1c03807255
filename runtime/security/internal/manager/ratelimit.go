package manager

import "github.com/zdds-go/zdds/runtime/internal/ratelimit"

// Anyone can announce a participant at someone else's address, or ask for a handshake in a
// member's name, and a handshake is far longer than either. So what they cause is limited.

func (m *Manager) bucketOf(p *peer) *ratelimit.Bucket {
	host := p.route.Locator
	host.Port = 0
	return m.buckets.Of(host)
}

// charge reports whether p may be sent a message. Locked.
func (m *Manager) charge(p *peer, size int, repeat bool) bool {
	rate, cost := handshakeRate, size+announcementSize
	if repeat {
		rate = repeatRate
	}
	allowed := m.bucketOf(p).Take(rate, cost, m.engine.Now())
	if allowed {
		p.charged += cost
	}
	return allowed
}

// refund takes back what a peer was charged, once it has proved to be real. Locked.
func (m *Manager) refund(p *peer) {
	m.bucketOf(p).Refund(handshakeRate, min(p.charged, int(handshakeRate.Burst)))
	p.charged = 0
}
