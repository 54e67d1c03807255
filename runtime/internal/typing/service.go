// Package typing gives a participant its knowledge of types. It announces and
// serves the local ones, fetches remote ones, and checks whether a reader can
// take a writer's.
//
// It has no goroutine and no lock of its own: discovery's lock guards all of it. Only
// [Service.Fetch] and [Service.FetchFrom] block, and they wait without the lock.
package typing

import (
	"context"
	"log/slog"

	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/discovery"
	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/typelookup"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/xtypes/typeobject"
)

const (
	dropMalformed drops.Cause = "malformed_type_lookup" // a message that cannot be read or sent
	dropLimit     drops.Cause = "type_lookup_limit"     // a lookup that ended at a limit
)

// depth is how many requests or replies wait for repair. One that is pushed out is asked for again.
const depth = 256

// Service is one participant's knowledge of types.
type Service struct {
	// MayShow, if set before discovery starts, says whether a participant may have the
	// type of a local endpoint, or with a nil endpoint, the registered types.
	MayShow func(local *discovery.Endpoint, to *discovery.Participant) bool

	engine            *engine.Engine
	discovery         *discovery.Service
	log               *slog.Logger
	requests, replies *discovery.Builtin
	server            *typelookup.Server
	client            *typelookup.Client
	timer             *clock.Timer

	locals  map[typeobject.ID]*localType // by complete identifier
	remotes map[wire.GUIDPrefix]map[typeobject.ID]*remoteType
	typeOf  map[*discovery.Endpoint]*remoteType // for those that have needed a lookup
	results []result                            // that the client has reported during the present call
	// changed is closed when an endpoint comes. It is nil while nothing waits.
	changed chan struct{}
}

// New adds the service to a discovery that has not started.
func New(e *engine.Engine, d *discovery.Service, log *slog.Logger) *Service {
	s := &Service{
		engine: e, discovery: d, log: log, server: typelookup.NewServer(e.Header.Prefix),
		locals: map[typeobject.ID]*localType{}, remotes: map[wire.GUIDPrefix]map[typeobject.ID]*remoteType{}, typeOf: map[*discovery.Endpoint]*remoteType{},
	}
	s.client = typelookup.NewClient(e.Header.Prefix, s)
	s.requests = d.AddBuiltin(discovery.BuiltinTopic{
		WriterID: wire.EntityTypeRequestWriter, ReaderID: wire.EntityTypeRequestReader,
		WriterBit: builtin.TypeRequestWriter, ReaderBit: builtin.TypeRequestReader, Depth: depth, Suits: speaksLookup,
	})
	s.replies = d.AddBuiltin(discovery.BuiltinTopic{
		WriterID: wire.EntityTypeReplyWriter, ReaderID: wire.EntityTypeReplyReader,
		WriterBit: builtin.TypeReplyWriter, ReaderBit: builtin.TypeReplyReader, Depth: depth, Suits: speaksLookup,
	})
	s.requests.Reader.OnPayload(s.handler(s.receiveRequest))
	s.replies.Reader.OnPayload(s.handler(s.receiveReply))
	s.timer = e.NewTimer(func(now clock.Time) {
		d.Do(func() {
			s.client.Advance(now)
			s.applyResults()
		})
	})
	d.Observe(s)
	return s
}

func speaksLookup(p *discovery.Participant) bool { return !p.Data.Quirks().NonstandardTypeLookup }

func peerOf(p *discovery.Participant) typelookup.Peer {
	return typelookup.Peer{Prefix: p.Data.Prefix, Quirks: p.Data.Quirks()}
}

func (s *Service) handler(receive func(*discovery.Participant, []byte) error) func([]byte, *history.Sample) {
	return func(payload []byte, c *history.Sample) {
		s.discovery.Do(func() {
			if p := s.discovery.Participant(c.Origin.Writer.Prefix); p != nil && c.Status == 0 {
				s.drop(p.Data.Prefix, receive(p, payload))
			}
		})
	}
}

// drop counts an error, which may be nil, and logs the first.
func (s *Service) drop(peer wire.GUIDPrefix, err error) {
	if err == nil {
		return
	}
	first := s.engine.Drops.Add(dropMalformed, 1)
	if first {
		s.log.Warn("a type lookup message was dropped", "participant", peer, "error", err)
	}
}

func (s *Service) receiveRequest(from *discovery.Participant, payload []byte) error {
	reply, err := s.server.Answer(peerOf(from), payload)
	if reply == nil {
		return err
	}
	return s.replies.Writer.Write(context.Background(), &engine.Outgoing{Payload: reply, Attributes: wire.ForParticipant(from.Data.Prefix)})
}

func (s *Service) receiveReply(from *discovery.Participant, payload []byte) error {
	defer s.applyResults()
	return s.client.HandleReply(s.engine.Now(), from.Data.Prefix, payload)
}

// SendRequest implements typelookup.Output.
func (s *Service) SendRequest(to wire.GUIDPrefix, payload []byte) {
	s.drop(to, s.requests.Writer.Write(context.Background(), &engine.Outgoing{Payload: payload, Attributes: wire.ForParticipant(to)}))
}

// ParticipantChanged implements discovery.Observer.
func (s *Service) ParticipantChanged(p *discovery.Participant, present bool) {
	if present {
		return
	}
	for id, r := range s.remotes[p.Data.Prefix] {
		s.client.Cancel(p.Data.Prefix, id)
		r.tell(nil, ErrGone)
	}
	delete(s.remotes, p.Data.Prefix)
}

// EndpointChanged implements discovery.Observer.
func (s *Service) EndpointChanged(e *discovery.Endpoint, present bool) {
	if e.Local != nil {
		s.localChanged(e, present)
	} else if !present {
		s.release(e)
	}
	if s.changed != nil && present {
		close(s.changed)
		s.changed = nil
	}
}

// information returns the TypeInformation that an endpoint announces under either parameter.
func information(e *builtin.Endpoint) []byte {
	if len(e.TypeInformation) > 0 {
		return e.TypeInformation
	}
	return e.PrivateTypeInformation
}

// announced returns the identifiers of an endpoint's type, if it announces any that we can use.
func announced(e *discovery.Endpoint) (typeobject.IDs, bool) {
	common := e.Common()
	if len(information(common)) == 0 || !speaksLookup(e.Owner) {
		return typeobject.IDs{}, false
	}
	ids, err := typeobject.ParseInformation(information(common), common.Order == wire.BigEndian)
	return ids, err == nil
}
