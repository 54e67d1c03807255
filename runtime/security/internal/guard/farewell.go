package guard

import (
	"time"

	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// Cyclone DDS and Fast DDS run one handshake with a participant and never another. When only
// one side forgets the other, they have to be helped to start again.

const (
	maxFarewells = 1024
	// farewellEvery counts handshake messages, so that a peer has time to forget us and to answer.
	farewellEvery = 8
	// offerEvery is how long a peer that has forgotten us, and never asks, may wait for a request.
	offerEvery = 5 * time.Second
)

// keepFarewell notes that a peer may remember us. sealed, if there is one, is a goodbye under the keys that it has.
func (g *Guard) keepFarewell(prefix wire.GUIDPrefix, sealed []byte) {
	for other := range g.farewells {
		if len(g.farewells) < maxFarewells {
			break
		}
		delete(g.farewells, other)
	}
	if sealed != nil || g.farewells[prefix] == nil {
		g.farewells[prefix] = sealed
	}
}

// greet makes sure that a waiting peer knows us, and knows us as new, before handshake message number sent.
func (g *Guard) greet(p *peer, sent int) {
	if sealed, remembers := g.farewells[p.prefix]; remembers && !p.answered && sent%farewellEvery == 0 {
		if sealed != nil {
			g.conn.SendSealed(p.route, sealed)
		}
		g.discovery.AskToForget(p.route, p.prefix)
	}
	g.discovery.Greet(p.route, p.prefix)
}
