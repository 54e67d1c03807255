package engine

import (
	"net/netip"
	"slices"

	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// maxProven is how many of a peer's addresses are remembered.
const maxProven = 8

// proof is what is known of where a peer receives. The peer's lock guards it.
type proof struct {
	proven    []netip.Addr // where it has shown that it receives, oldest first
	awaited   netip.Addr   // an address in use that is not among them
	scattered bool         // there may be others
	exempt    bool         // it is the local participant, or has gone
	vouched   bool         // it has authenticated, and so have the addresses that it announces
	doubted   bool         // it counts in gate.doubted
}

// Answered reports whether the peer has shown that our messages reach it.
func (p *Peer) Answered() bool { return p.answered.Load() }

// Receives reports whether the peer is known to receive what is sent along a route.
func (p *Peer) Receives(route transport.Route) bool {
	p.mu.RLock()
	defer p.mu.RUnlock()
	return p.receives(route)
}

func (p *Peer) receives(route transport.Route) bool {
	at := route.Locator.AddrPort().Addr()
	// Shared memory has no address, and multicast stays on our own link.
	return p.exempt || !at.IsValid() || slices.Contains(p.proven, at) || at.IsMulticast() && p.Answered()
}

// Vouch lifts the limits on a peer that has authenticated, without waiting for its challenge.
func (p *Peer) Vouch() { p.revise(func() { p.vouched = true }) }

// rationed reports whether the gate limits what the peer is sent along a route.
func (p *Peer) rationed(route transport.Route) bool {
	p.mu.RLock()
	defer p.mu.RUnlock()
	return p.doubted && !p.receives(route)
}

// Expect notes that the peer will be sent messages along a route.
func (p *Peer) Expect(route transport.Route) {
	p.revise(func() {
		if at := route.Locator.AddrPort().Addr(); !p.receives(route) && at != p.awaited {
			p.awaited, p.scattered = at, p.scattered || p.awaited.IsValid()
		}
	})
}

// passed notes that a participant has passed a challenge.
func (e *Engine) passed(prefix wire.GUIDPrefix, l wire.Locator) {
	if p := e.peer(prefix); p != nil {
		p.prove(l.AddrPort().Addr())
	}
}

// answeredFrom takes a neighbour's word for its address. A router does not let in packets that
// claim to be from our own subnet, and whoever is already there can flood it without us.
// So on one network nothing rests on how a vendor answers a challenge.
func (p *Peer) answeredFrom(source wire.Locator) {
	at := source.AddrPort().Addr()
	p.mu.RLock()
	known := slices.Contains(p.proven, at)
	p.mu.RUnlock()
	if !known && p.engine.Conn.IsNeighbour(at) {
		p.prove(at)
	}
}

func (p *Peer) prove(at netip.Addr) {
	p.revise(func() {
		if slices.Contains(p.proven, at) {
			return
		}
		if len(p.proven) == maxProven {
			p.proven = slices.Delete(p.proven, 0, 1)
		}
		if p.proven = append(p.proven, at); p.awaited == at {
			p.awaited = netip.Addr{}
		}
	})
}

// revise changes the proof, and keeps the gate's count, which lets steady traffic pass unexamined.
func (p *Peer) revise(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
	p.answered.Store(p.exempt || len(p.proven) != 0)
	switch doubted := !p.exempt && !p.vouched && (len(p.proven) == 0 || p.awaited.IsValid() || p.scattered); {
	case doubted == p.doubted:
	case doubted:
		p.doubted = true
		p.engine.gate.doubted.Add(1)
	default:
		p.doubted = false
		p.engine.gate.doubted.Add(-1)
	}
}
