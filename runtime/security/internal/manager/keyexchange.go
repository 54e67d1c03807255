package manager

import (
	"context"
	"errors"
	"fmt"

	"github.com/zdds-go/zdds/runtime/internal/discovery"
	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/security/internal/secureconn"
	"github.com/zdds-go/zdds/runtime/security/internal/token"
	"github.com/zdds-go/zdds/runtime/security/internal/transform"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

const keyProperty = "dds.cryp.keymat"

// link lets a local endpoint talk to another, and reports whether the keys for that are at hand.
func (m *Manager) link(local wire.EntityID, other wire.GUID) (ready bool, err error) {
	own := wire.GUID{Prefix: m.self, Entity: local}
	if other.Prefix == m.self {
		if err := errors.Join(m.linkToSelf(own, other), m.linkToSelf(other, own)); err != nil {
			return false, err
		}
	}
	keys, ready, err := m.conn.Match(local, other)
	if len(keys) > 0 {
		class := token.ReaderKeys
		if local.IsWriter() {
			class = token.WriterKeys
		}
		m.sendKeys(class, own, other, keys)
	}
	return ready, err
}

func (m *Manager) linkToSelf(from, to wire.GUID) error {
	keys, _, err := m.conn.Match(from.Entity, to)
	if len(keys) > 0 {
		return m.conn.SetKeys(to.Entity, from, keys)
	}
	return err
}

// sendKeys sends an endpoint's keys to another, or with no entities, the participant's.
func (m *Manager) sendKeys(class string, from, to wire.GUID, keys []transform.Material) {
	err := m.sendSecurely(to.Prefix, m.keysMessage(class, from, to, keys))
	m.dropKeys(to.Prefix, class, err)
}

func (m *Manager) sendSecurely(to wire.GUIDPrefix, msg *token.ParticipantGenericMessage) error {
	return m.volatile.Writer.Write(context.Background(), &engine.Outgoing{Payload: marshal(msg), Attributes: wire.ForParticipant(to)})
}

// dropKeys counts an error, which may be nil, and logs the first.
func (m *Manager) dropKeys(peer wire.GUIDPrefix, class string, err error) {
	if err == nil || errors.Is(err, engine.ErrClosed) {
		return
	}
	first := m.config.Drops.Add(dropUnusableKey, 1)
	if first {
		m.discovery.Log().Warn("keys cannot be exchanged with a participant", "participant", peer, "class", class, "error", err)
	}
}

func (m *Manager) newMessage(class string, to wire.GUIDPrefix, tokens ...token.DataHolder) *token.ParticipantGenericMessage {
	m.keysSent++
	return &token.ParticipantGenericMessage{
		MessageIdentity:            token.MessageIdentity{SourceGuid: wire.GUID{Prefix: m.self, Entity: secureconn.VolatileWriter}.Bytes(), SequenceNumber: m.keysSent},
		DestinationParticipantGuid: wire.GUID{Prefix: to, Entity: wire.EntityParticipant}.Bytes(),
		MessageClassId:             class,
		MessageData:                tokens,
	}
}

func (m *Manager) keysMessage(class string, from, to wire.GUID, keys []transform.Material) *token.ParticipantGenericMessage {
	msg := m.newMessage(class, to.Prefix)
	if class != token.ParticipantKeys {
		msg.SourceEndpointGuid, msg.DestinationEndpointGuid = from.Bytes(), to.Bytes()
	}
	for _, key := range keys {
		msg.MessageData = append(msg.MessageData, token.DataHolder{
			ClassId: token.KeyClass, BinaryProperties: []token.BinaryProperty{{Name: keyProperty, Value: key.Marshal()}},
		})
	}
	return msg
}

func marshal(msg *token.ParticipantGenericMessage) []byte {
	payload, _ := cdr.Marshal(msg, cdr.XCDR1) // its strings are constants
	return payload
}

func (m *Manager) heardKeys(payload []byte, c *history.Sample) {
	var msg token.ParticipantGenericMessage
	if c.Status != 0 || cdr.Unmarshal(payload, &msg) != nil {
		m.count(secureconn.DropMalformed)
		return
	}
	m.discovery.Do(func() {
		p := m.peers[c.Origin.Writer.Prefix]
		if p == nil || p.member == nil || !m.addressedToUs(&msg) {
			return
		}
		if !p.confirmed {
			p.confirmed = true
			m.authenticator.signal()
		}
		if msg.MessageClassId == token.Renewal {
			m.heardRenewal(p, &msg)
			return
		}
		err := m.takeKeys(p.member, &msg)
		m.dropKeys(p.prefix, msg.MessageClassId, err)
	})
}

// takeKeys installs keys, and matches what has waited for them.
func (m *Manager) takeKeys(from *discovery.Participant, msg *token.ParticipantGenericMessage) error {
	keys, err := parseKeys(msg.MessageData)
	if err != nil {
		return err
	}
	switch msg.MessageClassId {
	case token.ParticipantKeys:
		err = m.conn.SetPeerKey(from.Data.Prefix, keys)
		m.discovery.MatchBuiltins(from)
		for e := range from.Endpoints() {
			m.discovery.Rematch(e)
		}
	case token.WriterKeys, token.ReaderKeys:
		source, local := wire.GUIDFrom(msg.SourceEndpointGuid), wire.GUIDFrom(msg.DestinationEndpointGuid).Entity
		if source.Prefix != from.Data.Prefix {
			return fmt.Errorf("they are for %v, which is another's", source)
		}
		err = m.conn.SetKeys(local, source, keys)
		if e := m.discovery.Endpoint(source); e != nil {
			m.discovery.Rematch(e)
		} else if !source.Entity.IsUser() {
			m.discovery.MatchBuiltins(from)
		}
	}
	return err
}

func parseKeys(tokens []token.DataHolder) (keys []transform.Material, err error) {
	for i := range tokens {
		key, err := transform.ParseMaterial(tokens[i].Value(keyProperty))
		if err != nil {
			return nil, err
		}
		if key.Kind != transform.None {
			keys = append(keys, key)
		}
	}
	return keys, nil
}
