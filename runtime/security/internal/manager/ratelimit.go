package manager

import (
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
)

const (
	// An address is sent 1 MiB of handshakes at once, and then 32 KiB a second.
	timePerByte = time.Second / (32 << 10)
	rateBurst   = timePerByte << 20
	// announcementSize stands for the announcement that goes with each message.
	announcementSize = 1 << 10
)

// rateLimiter limits what waiting peers are sent. Anyone can announce one at someone else's
// address, and a handshake is far longer than that. Addresses share a few accounts, which
// bounds the total too. Each holds the time until which it is spent.
type rateLimiter [16]clock.Time

func (a *rateLimiter) account(p *peer) *clock.Time {
	address := p.route.Locator.Address
	return &a[int(address[len(address)-1])%len(a)]
}

// charge reports whether p may be sent a message. Repeats get half, so that they cannot shut newcomers out.
func (a *rateLimiter) charge(p *peer, size int, repeat bool, now clock.Time) bool {
	spent, limit := a.account(p), rateBurst
	if repeat {
		limit /= 2
	}
	if spent.Sub(now) >= limit {
		return false
	}
	cost := time.Duration(size+announcementSize) * timePerByte
	*spent, p.charged = max(*spent, now).Add(cost), p.charged+cost
	return true
}

// refund takes back what a peer was charged, once it has proved to be real.
func (a *rateLimiter) refund(p *peer) {
	*a.account(p) -= clock.Time(p.charged)
	p.charged = 0
}
