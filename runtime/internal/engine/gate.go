package engine

import (
	"hash/maphash"
	"sync"
	"sync/atomic"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// DropStrangerRate counts the packets withheld from participants that have never answered.
const DropStrangerRate drops.Cause = "stranger_rate_limit"

const (
	// One address is sent strangerBurst packets at once, and then one in each strangerInterval.
	strangerBurst    = 1024
	strangerInterval = 20 * time.Millisecond
	// A packet counts once for each strangerPacket bytes, or part of that.
	strangerPacket = 512
)

// gate limits what is sent to strangers. Anyone can announce a participant at someone else's
// address, and a real one answers as soon as it hears of us.
type gate struct {
	engine    *Engine
	strangers atomic.Int32

	mu sync.Mutex
	// Addresses share a few allowances, which bounds both this table and the total.
	spentUntil [16]clock.Time
}

var gateSeed = maphash.MakeSeed()

// send passes packets on to the Conn.
func (g *gate) send(route transport.Route, to wire.GUIDPrefix, packets []transport.Packet) {
	if g.strangers.Load() != 0 {
		if p, ok := g.engine.peers.Load(to); ok && !p.(*Peer).Answered() {
			packets = g.ration(route.Locator, packets)
		}
	}
	if len(packets) != 0 {
		g.engine.Conn.Send(route, packets)
	}
}

func (g *gate) ration(to wire.Locator, packets []transport.Packet) []transport.Packet {
	g.mu.Lock()
	defer g.mu.Unlock()
	now, spent := g.engine.Now(), &g.spentUntil[maphash.Bytes(gateSeed, to.Address[:])%uint64(len(g.spentUntil))]
	for i, p := range packets {
		if spent.Sub(now) >= strangerBurst*strangerInterval {
			g.engine.Drops.Add(DropStrangerRate, len(packets)-i)
			return packets[:i]
		}
		*spent = max(*spent, now).Add(time.Duration(1+(len(p.Head)+len(p.Body))/strangerPacket) * strangerInterval)
	}
	return packets
}
