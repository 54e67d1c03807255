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

// dropStrangerRate counts the packets withheld from addresses where a participant is not known to receive.
const dropStrangerRate drops.Cause = "stranger_rate_limit"

const (
	// An address may be sent at once what Limits.StrangerRate allows in this time.
	strangerBurst = 20 * time.Second
	// A packet's length is rounded up to a multiple of this, which bounds their number too.
	strangerPacket = 512
)

// gate limits what is sent to an address until the participant has shown that it receives there.
// Anyone can announce a participant at someone else's address, and acknowledge in its name.
type gate struct {
	engine  *Engine
	doubted atomic.Int32 // peers that we may send to at such an address

	mu sync.Mutex
	// Addresses share a few allowances, which bounds both this table and the total.
	spentUntil [16]clock.Time
}

var gateSeed = maphash.MakeSeed()

// send passes packets on to the Conn.
func (g *gate) send(route transport.Route, to wire.GUIDPrefix, packets []transport.Packet) {
	if g.doubted.Load() != 0 {
		if p := g.engine.peer(to); p != nil && p.rationed(route) {
			packets = g.ration(route, packets)
		}
	}
	if len(packets) != 0 {
		g.engine.Conn.Send(route, packets)
	}
}

func (g *gate) ration(route transport.Route, packets []transport.Packet) []transport.Packet {
	g.mu.Lock()
	defer g.mu.Unlock()
	e, to := g.engine, route.Locator
	target := wire.Locator{Address: to.Address}
	if route.Local { // this host is no third party, and may start many participants at once
		target.Port = to.Port
	}
	now, spent := e.Now(), &g.spentUntil[maphash.Comparable(gateSeed, target)%uint64(len(g.spentUntil))]
	for i, p := range packets {
		size := (len(p.Head) + len(p.Body) + strangerPacket - 1) &^ (strangerPacket - 1)
		until := max(*spent, now).Add(time.Duration(size) * time.Second / time.Duration(e.Limits.StrangerRate))
		if until.Sub(now) > strangerBurst {
			if e.Drops.Add(dropStrangerRate, len(packets)-i) {
				e.Log.Warn("a participant has not shown that it receives at an address, and messages past "+
					"Config.Limits.StrangerRate are withheld; more are only counted", "address", to, "counter", dropStrangerRate)
			}
			return packets[:i]
		}
		*spent = until
	}
	return packets
}
