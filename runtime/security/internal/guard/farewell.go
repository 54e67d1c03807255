package guard

import (
	"time"

	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/security/internal/seal"
	"github.com/zdds-go/zdds/runtime/security/internal/shield"
	"github.com/zdds-go/zdds/runtime/security/internal/token"
)

// Cyclone DDS and Fast DDS run one handshake with a participant and never another. When only
// one side forgets the other, they have to be helped to start again.

const (
	maxFarewells = 1024
	// farewellEvery counts handshake messages, so that a peer has time to forget us and to answer.
	farewellEvery = 8
	// offerEvery is how long a peer that has forgotten us, and never asks, may wait for a request.
	offerEvery = 5 * time.Second
	// firstFinalWait doubles with each new start, since the peer may be refusing us instead.
	firstFinalWait = 2 * time.Second
)

// keepFarewell notes that a peer may remember us. sealed, if not nil, says goodbye under the keys that it has.
func (g *Guard) keepFarewell(prefix wire.GUIDPrefix, sealed [][]byte) {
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
	if sealed, remembers := g.farewells[p.prefix]; remembers && !p.answered {
		if g.conn.SendSealed(p.route, sealed); sent%farewellEvery == 0 {
			g.discovery.AskToForget(p.route, p.prefix)
		}
	}
	g.discovery.Greet(p.route, p.prefix)
}

// sealAll leaves out what there are no keys for: not every vendor has the secure participant topic.
func sealAll(c *shield.Conn, messages ...[]byte) (sealed [][]byte) {
	for _, plain := range messages {
		if b, ok := c.SealForLater(plain); ok {
			sealed = append(sealed, b)
		}
	}
	return sealed
}

// disposableFarewell is for a peer that thinks we are authenticated, though its proof was lost,
// and so believes only a sealed goodbye. It is given keys that will never protect anything else.
func (g *Guard) disposableFarewell(to wire.GUIDPrefix, exchange *seal.Material) [][]byte {
	c := g.conn.Disposable()
	writer := wire.GUID{Prefix: g.self, Entity: wire.EntitySecureSPDPWriter}
	reader := wire.GUID{Prefix: to, Entity: wire.EntitySecureSPDPReader}
	own := c.AddPeer(to, shield.Peer{Exchange: exchange})
	c.AddLocal(writer.Entity, shield.Rule{Submessage: g.config.Rule.Discovery})
	writerKeys, _, _ := c.Match(writer.Entity, reader) // a new Conn has no reason to refuse

	e := wire.Endpoints{Reader: shield.VolatileReader, Writer: shield.VolatileWriter}
	keys := wire.AppendInfoDst(g.engine.Header.Append(nil), to)
	keys = (&wire.Heartbeat{Endpoints: e, First: 1, Count: 1, Final: true}).Append(keys)
	keys = (&wire.Data{Endpoints: e, Seq: 1, Payload: g.keysMessage(token.ParticipantKeys, writer, reader, []seal.Material{own})}).Append(keys)
	if len(writerKeys) > 0 {
		keys = (&wire.Data{Endpoints: e, Seq: 2, Payload: g.keysMessage(token.WriterKeys, writer, reader, writerKeys)}).Append(keys)
	}
	return sealAll(c, keys, g.discovery.SecureGoodbye(to))
}
