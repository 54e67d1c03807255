package discovery

import (
	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/internal/rtps"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
)

// BuiltinTopic describes a topic whose writer and reader have the same ids in every participant.
type BuiltinTopic struct {
	WriterID, ReaderID   wire.EntityID
	WriterBit, ReaderBit builtin.EndpointSet
	// State keeps the last change of each instance for late joiners. Otherwise the topic is
	// volatile, and keeps its last Depth changes.
	State bool
	Depth int
	// Secure is for authenticated participants only.
	Secure bool
	// Suits, if set, says which participants to match with.
	Suits func(*Participant) bool

	announcesEndpoints bool
}

// Builtin is the local writer and reader of a built-in topic. Its writer never blocks.
type Builtin struct {
	Writer *engine.Writer
	Reader *engine.Reader
	topic  BuiltinTopic
}

// AddBuiltin makes a built-in topic's endpoints, which are announced and matched from then on.
// It is called before Start.
func (s *Service) AddBuiltin(t BuiltinTopic) *Builtin { return s.matcher.addBuiltin(t) }

func (m *matcher) addBuiltin(t BuiltinTopic) *Builtin {
	w, r := qos.Writer{History: qos.KeepLast(t.Depth)}, qos.Reader{}
	if t.State {
		w, r.Durability = qos.LatestStateWriter(), qos.TransientLocal
	}
	b := &Builtin{
		Writer: m.engine.NewWriter(engine.WriterConfig{ID: t.WriterID, QoS: w}),
		Reader: m.engine.NewReader(engine.ReaderConfig{ID: t.ReaderID, QoS: r}),
		topic:  t,
	}
	m.builtins = append(m.builtins, b)
	return b
}

// builtinSet returns the bits by which the built-in topics are announced.
func (m *matcher) builtinSet() (set builtin.EndpointSet) {
	for _, b := range m.builtins {
		set |= b.topic.WriterBit | b.topic.ReaderBit
	}
	return set
}

// AddDropsTo adds what the built-in readers have discarded to totals.
func (s *Service) AddDropsTo(totals map[string]uint64) {
	for _, b := range s.matcher.builtins {
		b.Reader.Drops.AddTo(totals)
	}
}

func (m *matcher) matchBuiltins(p *Participant) {
	for _, b := range m.builtins {
		b.match(p, m.authorizer)
	}
}

func (b *Builtin) match(p *Participant, authorizer Authorizer) {
	t, data := &b.topic, p.Data
	if p.Local || t.Secure && !p.Authenticated || t.Suits != nil && !t.Suits(p) {
		return
	}
	if data.Endpoints.Has(t.WriterBit) && authorizer.CheckBuiltinMatch(p, t, t.ReaderID, t.WriterID) {
		b.Reader.Match(p.Peer, engine.RemoteWriter{RemoteWriter: rtps.RemoteWriter{
			GUID: wire.GUID{Prefix: data.Prefix, Entity: t.WriterID}, Route: p.Routes.Discovery,
			Reliable: true, Native: data.ZDDS, AskedFromZero: data.Quirks().AskedFromZero,
			IgnoresFinalRequests: data.Quirks().IgnoresFinalRequests,
		}})
	}
	if data.Endpoints.Has(t.ReaderBit) && authorizer.CheckBuiltinMatch(p, t, t.WriterID, t.ReaderID) {
		b.Writer.Match(rtps.RemoteReader{
			GUID: wire.GUID{Prefix: data.Prefix, Entity: t.ReaderID}, Route: p.Routes.Discovery,
			Reliable: t.ReaderID != wire.EntityLivelinessReader || !data.BestEffortLiveliness(),
			Encoding: rtps.Encoding{Native: data.ZDDS, Form: b.announcementForm(data)}, Durable: t.State,
			StartsAtHeartbeat:  !t.State && data.Quirks().SkipsToFirstHeartbeat,
			AnswersOnlyFromOne: data.Quirks().AnswersOnlyFromOne,
			Unvalidated:        t.WriterID == challenger(data) && !p.Peer.Receives(p.Routes.Discovery),
		})
	}
}

// unmatch keeps no memory of p, which is sent the whole state again if it returns, and has lost nothing of the user's.
func (b *Builtin) unmatch(p *Participant) {
	b.Reader.Unmatch(wire.GUID{Prefix: p.Data.Prefix, Entity: b.topic.WriterID}, engine.Left)
	b.Writer.Unmatch(wire.GUID{Prefix: p.Data.Prefix, Entity: b.topic.ReaderID}, engine.Left)
}
