package guard

import (
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
)

const (
	// An address is sent 1 MiB of handshakes at once, and then 32 KiB a second.
	timePerByte    = time.Second / (32 << 10)
	allowanceBurst = timePerByte << 20
	// greetingSize stands for the announcement that goes with each message.
	greetingSize = 1 << 10
)

// allowance limits what waiting peers are sent. Anyone can announce one at someone else's
// address, and a handshake is far longer than that. Addresses share a few accounts, which
// bounds the total too. Each holds the time until which it is spent.
type allowance [16]clock.Time

func (a *allowance) account(p *peer) *clock.Time {
	address := p.route.Locator.Address
	return &a[int(address[len(address)-1])%len(a)]
}

// charge reports whether p may be sent a message. Repeats get half, so that they cannot shut newcomers out.
func (a *allowance) charge(p *peer, size int, repeat bool, now clock.Time) bool {
	spent, limit := a.account(p), allowanceBurst
	if repeat {
		limit /= 2
	}
	if spent.Sub(now) >= limit {
		return false
	}
	cost := time.Duration(size+greetingSize) * timePerByte
	*spent, p.charged = max(*spent, now).Add(cost), p.charged+cost
	return true
}

// refund takes back what a peer was charged, once it has proved to be real.
func (a *allowance) refund(p *peer) {
	*a.account(p) -= clock.Time(p.charged)
	p.charged = 0
}
