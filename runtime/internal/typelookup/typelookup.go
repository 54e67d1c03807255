// Package typelookup is the TypeLookup service of XTypes 1.3 (7.6.3.3), by which
// participants fetch each other's types.
//
// [Server] and [Client] are machines with no socket, clock, lock or goroutine.
// Their owner gives them the payloads of the built-in request and reply readers,
// one call at a time, and writes the payloads that they make.
package typelookup

import (
	"encoding/hex"

	"github.com/zdds-go/zdds/internal/vendors"
	"github.com/zdds-go/zdds/runtime/internal/typelookup/rpc"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/typeobject"
)

// Peer is another participant.
type Peer struct {
	Prefix wire.GUIDPrefix
	Quirks vendors.Quirks
}

const instancePrefix = "dds.builtin.TOS."

// instanceName addresses a participant's server. Fast DDS answers to no other name.
func instanceName(server wire.GUIDPrefix) string {
	guid := wire.GUID{Prefix: server, Entity: wire.EntityParticipant}.Bytes()
	return instancePrefix + hex.EncodeToString(guid[:])
}

func toWire(id typeobject.ID) rpc.Identifier {
	if id.Length != 0 {
		return rpc.NewIdentifierComponent(rpc.Component{Equiv: byte(id.Kind), Hash: id.Hash, Length: id.Length, Index: id.Index})
	}
	out := rpc.NewIdentifierHash(id.Hash)
	out.SetDiscriminator(byte(id.Kind))
	return out
}

// fromWire returns the zero ID for an identifier that is no hash.
func fromWire(in *rpc.Identifier) typeobject.ID {
	if c, ok := in.Component(); ok {
		return typeobject.ID{Kind: typeobject.Kind(c.Equiv), Hash: c.Hash, Length: c.Length, Index: c.Index}
	}
	if hash, ok := in.Hash(); ok {
		return typeobject.ID{Kind: typeobject.Kind(in.Discriminator()), Hash: hash}
	}
	return typeobject.ID{}
}

// readReply returns the request that a reply answers, and its objects, unchecked.
func readReply(payload []byte) (rpc.RequestID, typeobject.Set, error) {
	var reply rpc.Reply
	if err := cdr.Unmarshal(payload, &reply); err != nil {
		return reply.Request, nil, err
	}
	result, _ := reply.Outcome.Types()
	out, _ := result.Result()
	objects, bigEndian := typeobject.Set{}, payload[1]&1 == 0
	for i := range out.Types {
		objects[fromWire(&out.Types[i].Type)] = typeobject.NewObject(out.Types[i].Body, bigEndian)
	}
	return reply.Request, objects, nil
}
