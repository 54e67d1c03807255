// Package liveliness speaks the Writer Liveliness Protocol, by which a participant vouches
// for its writers. The leases themselves are kept by the engine's readers.
//
// It has no goroutine and no lock of its own, and never blocks. Discovery's lock guards it,
// but for [Service.Asserted], which the data path calls.
package liveliness

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/discovery"
	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/internal/history"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
)

const (
	// assertionsPerLease lets a writer stay alive though two in a row are lost.
	assertionsPerLease = 4
	// shortestPeriod keeps a tiny lease from flooding the network.
	shortestPeriod = time.Millisecond
)

// Topic is the protocol's built-in topic.
var Topic = discovery.BuiltinTopic{
	WriterID: wire.EntityLivelinessWriter, ReaderID: wire.EntityLivelinessReader,
	WriterBit: builtin.LivelinessWriter, ReaderBit: builtin.LivelinessReader, State: true,
}

// SecureTopic serves the writers whose liveliness is protected.
var SecureTopic = discovery.BuiltinTopic{
	WriterID: wire.EntitySecureLivelinessWriter, ReaderID: wire.EntitySecureLivelinessReader,
	WriterBit: builtin.SecureLivelinessWriter, ReaderBit: builtin.SecureLivelinessReader, State: true, Secure: true,
}

// Service vouches for local writers that have a lease, and is silent while none has.
type Service struct {
	engine            *engine.Engine
	discovery         *discovery.Service
	topic             *discovery.Builtin
	secure            bool
	automatic, manual sender
}

// sender makes one kind of assertion. Discovery's lock guards its leases.
type sender struct {
	kind      builtin.AssertionKind
	timer     *clock.Timer
	leases    leases
	period    time.Duration // zero while there are no leases
	notBefore atomic.Int64
}

// New adds the protocol, on a built-in topic, to a discovery that has not started.
func New(e *engine.Engine, d *discovery.Service, topic discovery.BuiltinTopic) *Service {
	s := &Service{engine: e, discovery: d, topic: d.AddBuiltin(topic), secure: topic.Secure}
	s.automatic.kind, s.manual.kind = builtin.AssertAutomatic, builtin.AssertManualByParticipant
	for _, a := range []*sender{&s.automatic, &s.manual} {
		a.timer = e.NewTimer(func(now clock.Time) { d.Do(func() { s.send(a, now) }) })
	}
	s.topic.Reader.OnPayload(s.receive)
	d.Observe(s)
	return s
}

// Asserted passes on the application's assertion: at once, unless it closely follows another.
func (s *Service) Asserted(now clock.Time) {
	s.manual.timer.FireBy(max(now, clock.Time(s.manual.notBefore.Load())))
}

func (s *Service) send(a *sender, now clock.Time) {
	next := now.Add(max(a.period, shortestPeriod))
	a.notBefore.Store(int64(next))
	if a.period == 0 {
		return
	}
	m := builtin.Assertion{Prefix: s.engine.Header.Prefix, Kind: a.kind}
	// Only a writer that is closed refuses this.
	_ = s.topic.Writer.Write(context.Background(), &engine.Outgoing{Payload: m.Append(nil), Hash: m.KeyHash()})
	s.discovery.Self().Peer.Assert(a == &s.manual, s.secure)
	if a == &s.automatic {
		a.timer.FireBy(next)
	}
}

func (s *Service) receive(payload []byte, c *history.Sample) {
	m, err := builtin.ParseAssertion(payload)
	if err != nil || c.Status != 0 || m.Prefix != c.Origin.Writer.Prefix {
		return
	}
	s.discovery.Do(func() {
		if p := s.discovery.Participant(m.Prefix); p != nil {
			p.Peer.Assert(m.Kind == builtin.AssertManualByParticipant, s.secure)
		}
	})
}

// ParticipantChanged implements discovery.Observer.
func (s *Service) ParticipantChanged(*discovery.Participant, bool) {}

// EndpointChanged keeps track of the local writers that rely on this protocol.
func (s *Service) EndpointChanged(e *discovery.Endpoint, present bool) {
	if e.Local == nil || e.Publication == nil || e.Protection.Liveliness != s.secure {
		return
	}
	q, a := &e.Publication.QoS, &s.automatic
	if q.Lease == 0 || q.Liveliness == qos.ManualByTopic {
		return
	}
	if q.Liveliness == qos.ManualByParticipant {
		a = &s.manual
	}
	l := lease{q.Lease, e.Publication.GUID.Entity}
	if present {
		a.leases.add(l)
	} else {
		a.leases.remove(l)
	}
	a.period = 0
	if len(a.leases) != 0 {
		a.period = max(a.leases[0].duration/assertionsPerLease, shortestPeriod)
	}
	a.notBefore.Store(0)
	if a == &s.automatic && a.period != 0 {
		a.timer.FireBy(s.engine.Now().Add(a.period))
	}
}
