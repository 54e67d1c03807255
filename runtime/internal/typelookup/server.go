package typelookup

import (
	"encoding/binary"
	"strings"

	"github.com/zdds-go/zdds/runtime/internal/typelookup/rpc"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/xtypes/cdr"
	"github.com/zdds-go/zdds/xtypes/typeobject"
)

// dependenciesPerReply keeps an answer to getDependencies to a few kilobytes.
const dependenciesPerReply = 128

// An Offer is a type that a Server gives out.
type Offer struct {
	Objects typeobject.Set
	// Allow says whether a peer may have the type. Nil allows all.
	Allow func(Peer) bool
}

// A Server answers requests for a participant's own types.
type Server struct {
	self   wire.GUIDPrefix
	offers map[typeobject.ID]map[*Offer]bool
}

// NewServer returns the server of the participant self.
func NewServer(self wire.GUIDPrefix) *Server {
	return &Server{self, map[typeobject.ID]map[*Offer]bool{}}
}

// Add starts to give out o's objects.
func (s *Server) Add(o *Offer) {
	for id := range o.Objects {
		if s.offers[id] == nil {
			s.offers[id] = make(map[*Offer]bool)
		}
		s.offers[id][o] = true
	}
}

// Remove undoes Add. Objects that other offers hold too are still given out.
func (s *Server) Remove(o *Offer) {
	for id := range o.Objects {
		delete(s.offers[id], o)
		if len(s.offers[id]) == 0 {
			delete(s.offers, id)
		}
	}
}

// find returns an object that from may have, or nil.
func (s *Server) find(id typeobject.ID, from Peer) typeobject.Object {
	for o := range s.offers[id] {
		if o.Allow == nil || o.Allow(from) {
			return o.Objects[id]
		}
	}
	return nil
}

// Answer returns the reply to a request from a peer, or nil if none is due.
// Types that are unknown, or withheld from that peer, are left out alike.
func (s *Server) Answer(from Peer, payload []byte) ([]byte, error) {
	var request rpc.Request
	if err := cdr.Unmarshal(payload, &request); err != nil {
		return nil, err
	}
	reply, useful := rpc.Reply{Request: request.Id}, false
	if in, ok := request.Call.Types(); ok {
		out := s.types(from, in.TypeIds)
		useful = len(out.Types) > 0
		reply.Outcome = rpc.NewOutcomeTypes(rpc.NewTypesResultResult(out))
	} else if in, ok := request.Call.Dependencies(); ok {
		reply.Outcome = rpc.NewOutcomeDependencies(rpc.NewDependenciesResultResult(s.dependencies(from, in)))
	} else {
		reply.RemoteException = rpc.UnknownOperation
	}
	addressed := strings.HasPrefix(request.InstanceName, instancePrefix+s.self.String())
	if !addressed && (!useful || !from.Quirks.AsksAnyoneForTypes) {
		return nil, nil
	}
	return cdr.Marshal(&reply, cdr.XCDR2)
}

// visit calls found once for each object that from may have among those with
// the given identifiers, and among those that found returns.
func (s *Server) visit(from Peer, asked []rpc.Identifier, found func(typeobject.ID, typeobject.Object) []typeobject.ID) {
	var queue []typeobject.ID
	for i := range asked {
		queue = append(queue, fromWire(&asked[i]))
	}
	for seen := map[typeobject.ID]bool{}; len(queue) > 0; queue = queue[1:] {
		if group := queue[0].Group(); !seen[group] {
			seen[group] = true
			for id := range group.Members() {
				object := s.find(id, from)
				if object == nil {
					break
				}
				queue = append(queue, found(id, object)...)
			}
		}
	}
}

func (s *Server) types(from Peer, asked []rpc.Identifier) (out rpc.TypesOut) {
	s.visit(from, asked, func(id typeobject.ID, object typeobject.Object) []typeobject.ID {
		out.Types = append(out.Types, rpc.Entry{Type: toWire(id), Body: object.Body()})
		return nil
	})
	return out
}

// dependencies lists one page of what the asked types depend on. The
// continuation point is the number of entries on the pages before.
func (s *Server) dependencies(from Peer, in rpc.DependenciesIn) (out rpc.DependenciesOut) {
	var all []rpc.Sized
	listed := map[typeobject.ID]bool{}
	s.visit(from, in.TypeIds, func(_ typeobject.ID, object typeobject.Object) []typeobject.ID {
		uses, _ := object.Uses() // it is one of our own
		for _, id := range uses {
			if !listed[id] {
				listed[id] = true
				all = append(all, rpc.Sized{Type: toWire(id), Size: uint32(len(s.find(id, from)))})
			}
		}
		return uses
	})
	start := 0
	if len(in.ContinuationPoint) == 4 {
		start = int(min(binary.BigEndian.Uint32(in.ContinuationPoint), uint32(len(all))))
	}
	end := min(start+dependenciesPerReply, len(all))
	if end < len(all) {
		out.ContinuationPoint = binary.BigEndian.AppendUint32(nil, uint32(end))
	}
	out.DependentTypeids = all[start:end]
	return out
}
