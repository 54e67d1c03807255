package guard

import (
	"context"
	"errors"
	"fmt"

	"github.com/zdds-go/zdds/runtime/internal/discovery"
	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/security/internal/seal"
	"github.com/zdds-go/zdds/runtime/security/internal/shield"
	"github.com/zdds-go/zdds/runtime/security/internal/token"
	"github.com/zdds-go/zdds/xtypes/cdr"
)

const (
	// keysInFlight bounds the messages that a peer can hold up by not acknowledging them. It is
	// far above any honest need, since a key that is pushed out is not asked for again.
	keysInFlight = 1 << 17
	keyProperty  = "dds.cryp.keymat"
)

// link lets a local endpoint talk to another, and reports whether the keys for that are at hand.
func (g *Guard) link(local wire.EntityID, other wire.GUID) (ready bool, err error) {
	own := wire.GUID{Prefix: g.self, Entity: local}
	if other.Prefix == g.self {
		if err := errors.Join(g.linkToSelf(own, other), g.linkToSelf(other, own)); err != nil {
			return false, err
		}
	}
	keys, ready, err := g.conn.Match(local, other)
	if class := token.ReaderKeys; len(keys) > 0 {
		if local.IsWriter() {
			class = token.WriterKeys
		}
		g.sendKeys(class, own, other, keys)
	}
	return ready, err
}

func (g *Guard) linkToSelf(from, to wire.GUID) error {
	keys, _, err := g.conn.Match(from.Entity, to)
	if len(keys) > 0 {
		return g.conn.SetKeys(to.Entity, from, keys)
	}
	return err
}

// sendKeys sends an endpoint's keys to another, or with no entities, the participant's.
func (g *Guard) sendKeys(class string, from, to wire.GUID, keys []seal.Material) {
	err := g.volatile.Writer.Write(context.Background(), &engine.Outgoing{Payload: g.keysMessage(class, from, to, keys), For: &to.Prefix})
	g.dropKeys(to.Prefix, class, err)
}

// dropKeys counts an error, which may be nil, and logs the first.
func (g *Guard) dropKeys(peer wire.GUIDPrefix, class string, err error) {
	if err != nil && !errors.Is(err, engine.ErrClosed) && g.config.Drops.Add(dropUnusableKey, 1) {
		g.discovery.Log().Warn("keys cannot be exchanged with a participant", "participant", peer, "class", class, "error", err)
	}
}

func (g *Guard) keysMessage(class string, from, to wire.GUID, keys []seal.Material) []byte {
	g.keysSent++
	m := token.ParticipantGenericMessage{
		MessageIdentity:            token.MessageIdentity{SourceGuid: wire.GUID{Prefix: g.self, Entity: shield.VolatileWriter}.Bytes(), SequenceNumber: g.keysSent},
		DestinationParticipantGuid: to.Participant().Bytes(),
		MessageClassId:             class,
	}
	if class != token.ParticipantKeys {
		m.SourceEndpointGuid, m.DestinationEndpointGuid = from.Bytes(), to.Bytes()
	}
	for _, key := range keys {
		m.MessageData = append(m.MessageData, token.DataHolder{
			ClassId: token.KeyClass, BinaryProperties: []token.BinaryProperty{{Name: keyProperty, Value: key.Marshal()}},
		})
	}
	payload, _ := cdr.Marshal(&m, cdr.XCDR1) // its strings are constants
	return payload
}

func (g *Guard) heardKeys(payload []byte, c *history.Sample) {
	var m token.ParticipantGenericMessage
	if c.Status != 0 || cdr.Unmarshal(payload, &m) != nil {
		g.count(shield.DropMalformed)
		return
	}
	g.discovery.Do(func() {
		p := g.peers[c.Origin.Writer.Prefix]
		if p == nil || p.member == nil || !g.addressedToUs(&m) {
			return
		}
		if !p.confirmed {
			p.confirmed = true
			g.worker.signal()
		}
		g.dropKeys(p.prefix, m.MessageClassId, g.takeKeys(p.member, &m))
	})
}

// takeKeys installs keys, and matches what has waited for them.
func (g *Guard) takeKeys(from *discovery.Participant, m *token.ParticipantGenericMessage) error {
	keys, err := parseKeys(m.MessageData)
	if err != nil {
		return err
	}
	switch m.MessageClassId {
	case token.ParticipantKeys:
		err = g.conn.SetPeerKey(from.Data.Prefix, keys)
		g.discovery.MatchBuiltins(from)
		for e := range from.Endpoints() {
			g.discovery.Rematch(e)
		}
	case token.WriterKeys, token.ReaderKeys:
		source, local := wire.GUIDFrom(m.SourceEndpointGuid), wire.GUIDFrom(m.DestinationEndpointGuid).Entity
		if source.Prefix != from.Data.Prefix {
			return fmt.Errorf("they are for %v, which is another's", source)
		}
		err = g.conn.SetKeys(local, source, keys)
		if e := g.discovery.Endpoint(source); e != nil {
			g.discovery.Rematch(e)
		} else if !source.Entity.IsUser() {
			g.discovery.MatchBuiltins(from)
		}
	}
	return err
}

func parseKeys(tokens []token.DataHolder) (keys []seal.Material, err error) {
	for i := range tokens {
		key, err := seal.ParseMaterial(tokens[i].Value(keyProperty))
		if err != nil {
			return nil, err
		}
		if key.Kind != seal.None {
			keys = append(keys, key)
		}
	}
	return keys, nil
}
