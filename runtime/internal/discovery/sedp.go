package discovery

import (
	"context"
	"errors"

	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// sedp is the Simple Endpoint Discovery Protocol.
type sedp struct {
	*common
	db            *database
	matcher       *matcher
	plain, secure *sedpTopics // the latter is nil without security
	disposals     *disposals
}

// sedpTopics is the pair of topics on which endpoints are announced.
type sedpTopics struct{ publications, subscriptions *Builtin }

func newSEDP(c *common, db *database, m *matcher) *sedp {
	s := &sedp{common: c, db: db, matcher: m, disposals: newDisposals(c)}
	m.announceTwin = s.announceTwin
	s.plain = s.addTopics(BuiltinTopic{
		WriterID: wire.EntityPublicationsWriter, ReaderID: wire.EntityPublicationsReader,
		WriterBit: builtin.PublicationsWriter, ReaderBit: builtin.PublicationsReader, State: true,
	}, BuiltinTopic{
		WriterID: wire.EntitySubscriptionsWriter, ReaderID: wire.EntitySubscriptionsReader,
		WriterBit: builtin.SubscriptionsWriter, ReaderBit: builtin.SubscriptionsReader, State: true,
	})
	return s
}

func (s *sedp) addSecureTopics() {
	s.secure = s.addTopics(BuiltinTopic{
		WriterID: wire.EntitySecurePublicationsWriter, ReaderID: wire.EntitySecurePublicationsReader,
		WriterBit: builtin.SecurePublicationsWriter, ReaderBit: builtin.SecurePublicationsReader, State: true, Secure: true,
	}, BuiltinTopic{
		WriterID: wire.EntitySecureSubscriptionsWriter, ReaderID: wire.EntitySecureSubscriptionsReader,
		WriterBit: builtin.SecureSubscriptionsWriter, ReaderBit: builtin.SecureSubscriptionsReader, State: true, Secure: true,
	})
}

func (s *sedp) addTopics(publications, subscriptions BuiltinTopic) *sedpTopics {
	publications.announcesEndpoints, subscriptions.announcesEndpoints = true, true
	t, secure := &sedpTopics{s.matcher.addBuiltin(publications), s.matcher.addBuiltin(subscriptions)}, publications.Secure
	t.publications.Reader.OnPayload(func(payload []byte, c *history.Sample) { s.receive(payload, c, true, secure) })
	t.subscriptions.Reader.OnPayload(func(payload []byte, c *history.Sample) { s.receive(payload, c, false, secure) })
	return t
}

func (s *sedp) topicsFor(p Protection) *sedpTopics {
	if p.Discovery {
		return s.secure
	}
	return s.plain
}

func (t *sedpTopics) write(guid wire.GUID, payload []byte, a wire.Attributes) error {
	topic := t.subscriptions
	if guid.Entity.IsWriter() {
		topic = t.publications
	}
	return topic.Writer.Write(context.Background(), &engine.Outgoing{Payload: payload, Hash: guid.Bytes(), Attributes: a})
}

// Announce makes a local endpoint known, or its new description, and matches it.
// local is the same at every call for one endpoint.
func (s *Service) Announce(d Description, local *Local) error {
	err := engine.ErrClosed
	s.Do(func() { err = s.sedp.announce(d, local) })
	return err
}

func (s *sedp) announce(d Description, local *Local) error {
	protection, err := s.authorizer.CheckLocalEndpoint(d)
	if err != nil {
		return err
	}
	payload, err := d.append(nil)
	if err != nil {
		return err
	}
	if err := s.topicsFor(protection).write(d.Common().GUID, payload, wire.Attributes{}); err != nil {
		return err
	}
	if err := s.updateTwin(d, local); err != nil {
		return err
	}
	if protection.Keys && local.Writer != nil {
		local.Writer.HideKeys()
	}
	s.matcher.put(s.db.self, d, protection, local)
	return nil
}

// Withdraw unmatches a local endpoint and says goodbye for it.
func (s *Service) Withdraw(id wire.EntityID) (err error) {
	s.engine.Conn.Flush()
	matchedLocally := false
	s.Do(func() { matchedLocally = s.sedp.matchesLocally(id) })
	if matchedLocally {
		s.engine.Drain() // as a peer does when it hears the goodbye
	}
	s.Do(func() { err = s.sedp.withdraw(id) })
	return err
}

func (s *sedp) matchesLocally(id wire.EntityID) bool {
	e := s.db.self.endpoints[id]
	if e == nil {
		return false
	}
	for other, pair := range e.Local.pairs {
		if other.Local != nil && pair.State == Matched {
			return true
		}
	}
	return false
}

func (s *sedp) withdraw(id wire.EntityID) error {
	e := s.db.self.endpoints[id]
	if e == nil {
		return nil
	}
	s.matcher.remove(e, engine.Left)
	return errors.Join(s.disposals.add(e.Common().GUID, s.topicsFor(e.Protection)), s.withdrawTwin(e.Local))
}

// solicit makes a participant answer, whatever its vendor.
func (s *sedp) solicit(p *Participant) {
	topic := s.plain.publications
	if !p.Data.Endpoints.Has(topic.topic.ReaderBit) {
		topic = s.plain.subscriptions
	}
	topic.Writer.Solicit(wire.GUID{Prefix: p.Data.Prefix, Entity: topic.topic.ReaderID})
}

// receive takes a change of a topic of publications, if writer is set, or of subscriptions.
func (s *sedp) receive(payload []byte, c *history.Sample, writer, secure bool) {
	if c.Status != 0 {
		s.engine.Drain() // a writer's last samples, or a reader's last acknowledgement
	}
	s.Do(func() {
		p := s.db.participants[c.Origin.Writer.Prefix]
		switch {
		case p == nil:
		case c.Status != 0:
			s.receiveGoodbye(p, payload, c.Instance.Hash, secure)
		default:
			s.receiveDescription(p, payload, writer, secure)
		}
	})
}

func (s *sedp) receiveGoodbye(from *Participant, payload []byte, hash wire.KeyHash, secure bool) {
	guid, ok := subject(payload, hash)
	e := from.endpoints[guid.Entity]
	switch {
	case !ok || guid.Prefix != from.Data.Prefix || e == nil:
	case e.Protection.Discovery && !secure:
		s.engine.Drops.Add(DropPlainAnnouncement, 1)
	default:
		s.matcher.remove(e, engine.Left)
	}
}

func (s *sedp) receiveDescription(from *Participant, payload []byte, writer, secure bool) {
	d, err := parseDescription(payload, from.Data, writer)
	if err != nil {
		s.drop(DropMalformed, "an endpoint's announcement cannot be read", "participant", from.Data.GUID(), "error", err)
		return
	}
	common := d.Common()
	known := from.endpoints[common.GUID.Entity]
	switch {
	case !common.GUID.Entity.IsUser() || !writer && s.db.ignores(common):
	case known == nil && s.db.remoteEndpoints >= s.config.MaxEndpoints:
		s.drop(DropEndpointLimit, "too many remote endpoints; raise Config.Limits.Endpoints", "limit", s.config.MaxEndpoints)
	case known != nil && known.Protection.Discovery && !secure:
		s.engine.Drops.Add(DropPlainAnnouncement, 1)
	default:
		protection, ok := s.authorizer.CheckRemoteEndpoint(from, d, secure)
		if ok {
			s.checkLocators(common.GUID, common.Unicast)
			s.matcher.put(from, d, protection, nil)
		}
	}
}

var errMisnamed = errors.New("its GUID does not fit its sender or its kind")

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

// subject returns whom a goodbye is about. Vendors send the key, its hash or both.
func subject(payload []byte, hash wire.KeyHash) (wire.GUID, bool) {
	if hash != (wire.KeyHash{}) {
		return wire.GUIDFrom(hash), true
	}
	guid, err := builtin.ParseKey(payload)
	return guid, err == nil
}
