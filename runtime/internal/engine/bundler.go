package engine

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// bundler joins the heartbeats and acknowledgements that many endpoints send to one
// participant at one moment, as they do when it is discovered.
type bundler struct {
	engine  *Engine
	holders atomic.Int32

	mu      sync.Mutex
	bundles []bundle   // those past the length keep their memory for the next time
	opened  clock.Time // of the oldest
	packet  [1]transport.Packet
}

type bundle struct {
	route    transport.Route
	to       wire.GUIDPrefix
	datagram []byte
}

const addressing = wire.HeaderSize + wire.InfoDstSize

// hold lets control packets gather until a release, which must follow without blocking.
func (b *bundler) hold() { b.holders.Add(1) }

func (b *bundler) release() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.holders.Add(-1)
	b.flush()
}

func (b *bundler) flush() {
	for i := range b.bundles {
		b.send(&b.bundles[i])
	}
	b.bundles = b.bundles[:0]
}

func (b *bundler) send(u *bundle) {
	b.packet[0].Head = u.datagram
	b.engine.send(&u.route, u.to, b.packet[:])
	u.datagram = u.datagram[:0]
}

// Send passes packets on, unless they can join a bundle. Security wants each endpoint's apart.
func (b *bundler) Send(route *transport.Route, to wire.GUIDPrefix, packets []transport.Packet, control bool) {
	joinable := control && len(packets) == 1 && to != (wire.GUIDPrefix{}) && !b.engine.Directed
	if !joinable || b.holders.Load() == 0 || !b.join(*route, to, packets[0].Head) {
		b.engine.send(route, to, packets)
	}
}

func (b *bundler) join(route transport.Route, to wire.GUIDPrefix, datagram []byte) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.holders.Load() == 0 {
		return false
	}
	now := b.engine.Now()
	if now.Sub(b.opened) > maxBundleAge {
		b.flush()
	}
	if len(b.bundles) == 0 {
		b.opened = now
	}
	u := b.find(route, to)
	if len(u.datagram) != 0 && len(u.datagram)+len(datagram)-addressing > min(route.MaxDatagram, maxBundle) {
		b.send(u)
	}
	if len(u.datagram) != 0 {
		datagram = datagram[addressing:]
	}
	u.datagram = append(u.datagram, datagram...)
	return true
}

func (b *bundler) find(route transport.Route, to wire.GUIDPrefix) *bundle {
	for i := range b.bundles {
		if u := &b.bundles[i]; u.to == to && u.route == route {
			return u
		}
	}
	if len(b.bundles) == maxBundles {
		b.flush()
	}
	b.bundles = slices.Grow(b.bundles, 1)[:len(b.bundles)+1]
	u := &b.bundles[len(b.bundles)-1]
	u.route, u.to = route, to
	return u
}
