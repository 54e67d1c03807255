// Package validation keeps a participant from being used to flood a third party. Anyone can
// announce a participant at someone else's address, and acknowledge in its name. So little is sent
// to an address until the participant has shown that it receives there, as QUIC does (RFC 9000, 8).
// The challenge that shows it is in package rtps.
//
// It has no goroutine and never blocks. Its locks are the last that anything takes.
package validation

import (
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/ratelimit"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

const (
	// An address may be sent a burst of this many seconds' worth, which is enough for discovery.
	burstSeconds = 20
	// A packet's length is rounded up to a multiple of packetUnit, so that the number of packets is limited too.
	packetUnit = 512
	// maxAddresses is how many of a participant's validated addresses are remembered.
	maxAddresses = 8
)

// Limiter limits what one participant sends to addresses that are not validated.
type Limiter struct {
	rate    ratelimit.Rate
	limited atomic.Int32 // how many participants are limited

	mu      sync.Mutex
	buckets ratelimit.ByAddress
}

// NewLimiter returns a limiter that allows each such address some bytes a second.
func NewLimiter(bytesPerSecond int) *Limiter {
	return &Limiter{rate: ratelimit.Rate{PerSecond: int64(bytesPerSecond), Burst: int64(bytesPerSecond) * burstSeconds}}
}

// Active reports whether any participant is limited. While none is, traffic can pass unexamined.
func (l *Limiter) Active() bool { return l.limited.Load() != 0 }

// Allow returns how many of some packets may be sent to a participant along a route.
func (l *Limiter) Allow(to *Addresses, route transport.Route, packets []transport.Packet, now clock.Time) int {
	if !to.isLimited(route) {
		return len(packets)
	}
	target := wire.Locator{Address: route.Locator.Address}
	if route.Local { // this host is no third party, and may start many participants at once
		target.Port = route.Locator.Port
	}
	// User data may not use the last second's worth. Otherwise it could starve the challenge that would lift the limit.
	rate := l.rate
	if !route.IsDiscovery() {
		rate.Burst -= rate.PerSecond
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for i, p := range packets {
		size := (len(p.Head) + len(p.Body) + packetUnit - 1) &^ (packetUnit - 1)
		if !l.buckets.Of(target).Take(rate, size, now) {
			return i
		}
	}
	return len(packets)
}

// Addresses is what is known of where one participant receives. It is safe for concurrent use.
type Addresses struct {
	limiter  *Limiter
	answered atomic.Bool

	mu            sync.RWMutex
	validated     []netip.Addr // oldest first
	pending       netip.Addr   // an address in use that is not among them
	morePending   bool         // there may be others
	exempt        bool
	authenticated bool
	limited       bool // it counts in Limiter.limited
}

// Track starts to limit a participant. Exempt ends that.
func (l *Limiter) Track() *Addresses {
	a := &Addresses{limiter: l}
	a.update()
	return a
}

// Answered reports whether the participant has shown that our messages reach it.
func (a *Addresses) Answered() bool { return a.answered.Load() }

// Receives reports whether the participant is known to receive what is sent along a route.
func (a *Addresses) Receives(route transport.Route) bool {
	a.mu.RLock()
	defer a.mu.RUnlock()
	return a.receives(route)
}

func (a *Addresses) receives(route transport.Route) bool {
	at := route.Locator.AddrPort().Addr()
	// Shared memory has no address, and multicast stays on our own link.
	return a.exempt || !at.IsValid() || slices.Contains(a.validated, at) || at.IsMulticast() && a.Answered()
}

// Has reports whether an address is validated.
func (a *Addresses) Has(at netip.Addr) bool {
	a.mu.RLock()
	defer a.mu.RUnlock()
	return slices.Contains(a.validated, at)
}

func (a *Addresses) isLimited(route transport.Route) bool {
	a.mu.RLock()
	defer a.mu.RUnlock()
	return a.limited && !a.receives(route)
}

// Expect notes that the participant will be sent messages along a route.
func (a *Addresses) Expect(route transport.Route) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if at := route.Locator.AddrPort().Addr(); !a.receives(route) && at != a.pending {
		a.pending, a.morePending = at, a.morePending || a.pending.IsValid()
		a.update()
	}
}

// Validate notes that the participant receives at an address.
func (a *Addresses) Validate(at netip.Addr) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if slices.Contains(a.validated, at) {
		return
	}
	if len(a.validated) == maxAddresses {
		a.validated = slices.Delete(a.validated, 0, 1)
	}
	a.validated = append(a.validated, at)
	if a.pending == at {
		a.pending = netip.Addr{}
	}
	a.update()
}

// Authenticate lifts the limits on a participant that has proved who it is, and so has signed its addresses.
func (a *Addresses) Authenticate() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.authenticated = true
	a.update()
}

// Exempt is for the local participant, and for one that has gone.
func (a *Addresses) Exempt() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.exempt = true
	a.update()
}

func (a *Addresses) update() {
	a.answered.Store(a.exempt || len(a.validated) != 0)
	limited := !a.exempt && !a.authenticated && (len(a.validated) == 0 || a.pending.IsValid() || a.morePending)
	if limited && !a.limited {
		a.limiter.limited.Add(1)
	} else if !limited && a.limited {
		a.limiter.limited.Add(-1)
	}
	a.limited = limited
}
