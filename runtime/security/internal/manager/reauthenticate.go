package manager

import (
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/security/internal/secureconn"
	"github.com/zdds-go/zdds/runtime/security/internal/token"
	"github.com/zdds-go/zdds/runtime/security/internal/transform"
)

// Cyclone DDS and Fast DDS run one handshake with a participant and never another. When only
// one side forgets the other, they have to be helped to start again.

// keepGoodbye notes that a peer may remember us. protected, if not nil, says goodbye under the keys that it has.
func (m *Manager) keepGoodbye(prefix wire.GUIDPrefix, protected [][]byte) {
	for other := range m.goodbyes {
		if len(m.goodbyes) < maxGoodbyes {
			break
		}
		delete(m.goodbyes, other)
	}
	if protected != nil || m.goodbyes[prefix] == nil {
		m.goodbyes[prefix] = protected
	}
}

// announceTo makes sure that a waiting peer knows us, and knows us as new, before handshake message number sent.
func (m *Manager) announceTo(p *peer, sent int) {
	if protected, remembers := m.goodbyes[p.prefix]; remembers && !p.answered {
		m.conn.SendProtected(p.route, protected)
		if sent%goodbyeEvery == 0 {
			m.discovery.AskToForget(p.route.WithPort(p.spdpPort), p.prefix)
		}
	}
	m.discovery.AnnounceTo(p.route.WithPort(p.spdpPort), p.prefix)
}

// protectAll leaves out what there are no keys for: not every vendor has the secure participant topic.
func protectAll(c *secureconn.Conn, messages ...[]byte) (protected [][]byte) {
	for _, plain := range messages {
		if b, ok := c.ProtectForLater(plain); ok {
			protected = append(protected, b)
		}
	}
	return protected
}

// disposableGoodbye is for a peer that thinks we are authenticated, though its proof was lost,
// and so believes only a protected goodbye. It is given keys that will never protect anything else.
func (m *Manager) disposableGoodbye(to wire.GUIDPrefix, exchange *transform.Material) [][]byte {
	c := m.conn.Disposable()
	writer := wire.GUID{Prefix: m.self, Entity: wire.EntitySecureSPDPWriter}
	reader := wire.GUID{Prefix: to, Entity: wire.EntitySecureSPDPReader}
	own := c.AddPeer(to, secureconn.Peer{Exchange: exchange})
	c.AddLocal(writer.Entity, secureconn.Rule{Submessage: m.config.Rule.Discovery})
	writerKeys, _, _ := c.Match(writer.Entity, reader) // a new Conn has no reason to refuse

	e := wire.Endpoints{Reader: secureconn.VolatileReader, Writer: secureconn.VolatileWriter}
	keys := wire.AppendInfoDst(m.engine.Header.Append(nil), to)
	keys = (&wire.Heartbeat{Endpoints: e, First: 1, Count: 1, Final: true}).Append(keys)
	keys = (&wire.Data{Endpoints: e, Attributes: wire.Attributes{Seq: 1}, Payload: marshal(m.keysMessage(token.ParticipantKeys, writer, reader, []transform.Material{own}))}).Append(keys)
	if len(writerKeys) > 0 {
		keys = (&wire.Data{Endpoints: e, Attributes: wire.Attributes{Seq: 2}, Payload: marshal(m.keysMessage(token.WriterKeys, writer, reader, writerKeys))}).Append(keys)
	}
	return protectAll(c, keys, m.discovery.SecureGoodbye(to))
}
