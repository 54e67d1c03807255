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

func (s *Service) newSEDP(publications, subscriptions BuiltinTopic) sedp {
	d, secure := sedp{s.AddBuiltin(publications), s.AddBuiltin(subscriptions)}, publications.Secure
	d.publications.Reader.OnPayload(func(payload []byte, c *history.Sample) { s.heardEndpoint(payload, c, true, secure) })
	d.subscriptions.Reader.OnPayload(func(payload []byte, c *history.Sample) { s.heardEndpoint(payload, c, false, secure) })
	return d
}

func (s *Service) sedpFor(p Protection) *sedp {
	if p.Discovery {
		return &s.secureSEDP
	}
	return &s.sedp
}

func (d *sedp) write(guid wire.GUID, payload []byte, status wire.Status) error {
	topic := d.subscriptions
	if guid.Entity.IsWriter() {
		topic = d.publications
	}
	return topic.Writer.Write(context.Background(), &engine.Outgoing{Payload: payload, Hash: guid.Bytes(), Attributes: wire.Attributes{Status: status}})
}

// Announce makes a local endpoint known, or its new description, and matches it.
// local is the same at every call for one endpoint.
func (s *Service) Announce(d Description, local *Local) error {
	err := engine.ErrClosed
	s.Do(func() { err = s.announceEndpoint(d, local) })
	return err
}

func (s *Service) announceEndpoint(d Description, local *Local) error {
	protection, err := s.guard.Describe(d)
	if err != nil {
		return err
	}
	payload, err := d.append(nil)
	if err != nil {
		return err
	}
	if err := s.sedpFor(protection).write(d.Common().GUID, payload, 0); err != nil {
		return err
	}
	if protection.Keys && local.Writer != nil {
		local.Writer.HideKeys()
	}
	s.putEndpoint(s.self, d, protection, local)
	return nil
}

// Withdraw unmatches a local endpoint and says goodbye for it.
func (s *Service) Withdraw(id wire.EntityID) (err error) {
	s.engine.Conn.Flush()
	if s.matchesLocally(id) {
		s.engine.Drain() // as a peer does when it hears the goodbye
	}
	s.Do(func() {
		if e := s.self.endpoints[id]; e != nil {
			s.removeEndpoint(e, false)
			err = s.sayFarewell(e.Common().GUID, s.sedpFor(e.Protection))
		}
	})
	return err
}

func (s *Service) matchesLocally(id wire.EntityID) (found bool) {
	s.Do(func() {
		if e := s.self.endpoints[id]; e != nil {
			for other, pair := range e.Local.pairs {
				found = found || other.Local != nil && pair.Standing == Matched
			}
		}
	})
	return found
}

var errMisnamed = errors.New("its GUID does not fit its sender or its kind")

func (s *Service) heardEndpoint(payload []byte, c *history.Sample, writer, secure bool) {
	if c.Status != 0 {
		s.engine.Drain() // a writer's last samples, or a reader's last acknowledgement
	}
	s.Do(func() {
		p := s.participants[c.Origin.Writer.Prefix]
		if p == nil {
			return
		}
		if c.Status != 0 {
			guid, ok := subject(payload, c.Instance.Hash)
			if e := p.endpoints[guid.Entity]; ok && guid.Prefix == p.Data.Prefix && e != nil && s.mayChange(e, secure) {
				s.removeEndpoint(e, false)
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
		case s.mayChange(p.endpoints[common.GUID.Entity], secure):
			if protection, ok := s.guard.Examine(p, d, secure); ok {
				s.checkLocators(common.GUID, common.Unicast)
				s.putEndpoint(p, d, protection, nil)
			}
		}
	})
}

// mayChange reports whether an announcement may alter or remove e, which may be nil.
func (s *Service) mayChange(e *Endpoint, secure bool) bool {
	if e != nil && e.Protection.Discovery && !secure {
		s.engine.Drops.Add(DropPlainAnnouncement, 1)
		return false
	}
	return true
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
