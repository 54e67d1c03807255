package discovery

import (
	"context"
	"errors"

	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// sedp is the pair of topics on which endpoints are announced.
type sedp struct{ publications, subscriptions *Builtin }

func (s *Service) newSEDP() sedp {
	d := sedp{
		publications: s.AddBuiltin(BuiltinTopic{
			WriterID: wire.EntityPublicationsWriter, ReaderID: wire.EntityPublicationsReader,
			WriterBit: builtin.PublicationsWriter, ReaderBit: builtin.PublicationsReader, State: true,
		}),
		subscriptions: s.AddBuiltin(BuiltinTopic{
			WriterID: wire.EntitySubscriptionsWriter, ReaderID: wire.EntitySubscriptionsReader,
			WriterBit: builtin.SubscriptionsWriter, ReaderBit: builtin.SubscriptionsReader, State: true,
		}),
	}
	d.publications.Reader.OnPayload(func(payload []byte, c *history.Sample) { s.heardEndpoint(payload, c, true) })
	d.subscriptions.Reader.OnPayload(func(payload []byte, c *history.Sample) { s.heardEndpoint(payload, c, false) })
	return d
}

func (d *sedp) write(guid wire.GUID, payload []byte, status wire.Status) error {
	topic := d.subscriptions
	if guid.Entity.IsWriter() {
		topic = d.publications
	}
	return topic.Writer.Write(context.Background(), &engine.Outgoing{Payload: payload, Hash: guid.Bytes(), Status: status})
}

// Announce makes a local endpoint known, or its new description, and matches it.
// local is the same at every call for one endpoint.
func (s *Service) Announce(d Description, local *Local) error {
	payload, err := d.append(nil)
	if err != nil {
		return err
	}
	err = engine.ErrClosed
	s.Do(func() {
		if err = s.sedp.write(d.Common().GUID, payload, 0); err == nil {
			s.putEndpoint(s.self, d, local)
		}
	})
	return err
}

// Withdraw unmatches a local endpoint and says goodbye for it.
func (s *Service) Withdraw(id wire.EntityID) (err error) {
	s.engine.Conn.Flush()
	s.Do(func() {
		if e := s.self.endpoints[id]; e != nil {
			s.removeEndpoint(e, false)
			guid := e.Common().GUID
			err = s.sedp.write(guid, builtin.AppendKey(nil, guid), wire.Disposed|wire.Unregistered)
		}
	})
	return err
}

var errMisnamed = errors.New("its GUID does not fit its sender or its kind")

func (s *Service) heardEndpoint(payload []byte, c *history.Sample, writer bool) {
	if c.Status != 0 {
		s.engine.Drain() // a writer's last samples, or a reader's last acknowledgement
	}
	s.Do(func() {
		p := s.participants[c.Origin.Writer.Prefix]
		if p == nil {
			return
		}
		if c.Status != 0 {
			if guid, ok := subject(payload, c.Instance.Hash); ok && guid.Prefix == p.Data.Prefix && p.endpoints[guid.Entity] != nil {
				s.removeEndpoint(p.endpoints[guid.Entity], false)
			}
			return
		}
		d, err := parseDescription(payload, p.Data, writer)
		if err != nil {
			s.drop(DropMalformed, "an endpoint's announcement cannot be read", "participant", p.Data.GUID(), "error", err)
			return
		}
		switch common := d.Common(); {
		case !common.GUID.Entity.IsUser() || s.ignored[common.GUID] || s.ignoredTopics[common.Topic]:
		case p.endpoints[common.GUID.Entity] == nil && s.remotes >= s.config.MaxEndpoints:
			s.drop(DropEndpointLimit, "too many remote endpoints; raise Config.Limits.Endpoints", "limit", s.config.MaxEndpoints)
		default:
			s.putEndpoint(p, d, nil)
		}
	})
}

func parseDescription(payload []byte, from *builtin.Participant, writer bool) (d Description, err error) {
	if writer {
		d.Publication, err = builtin.ParsePublication(payload, from)
	} else {
		d.Subscription, err = builtin.ParseSubscription(payload, from)
	}
	if err != nil {
		return d, err
	}
	if guid := d.Common().GUID; guid.Prefix != from.Prefix || guid.Entity.IsWriter() != writer || guid.Entity.IsReader() == writer {
		return d, errMisnamed
	}
	return d, nil
}
