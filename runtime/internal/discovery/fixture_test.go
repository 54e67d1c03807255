package discovery

import (
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/internal/vendors"
	"github.com/zdds-go/zdds/runtime/ddstest"
	"github.com/zdds-go/zdds/runtime/internal/builtin"
	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/internal/engine"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
	"github.com/zdds-go/zdds/runtime/qos"
)

const testLease = 10 * time.Second

// domain is a network in virtual time, whose participants have an engine and discovery, and nothing else.
type domain struct {
	*testing.T
	net   *ddstest.Network
	nodes byte
}

func inDomain(t *testing.T, test func(*domain)) {
	synctest.Test(t, func(t *testing.T) {
		test(&domain{T: t, net: ddstest.NewNetwork(ddstest.Config{Link: ddstest.Link{Delay: time.Millisecond}})})
	})
}

func (d *domain) check(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d *domain) wait(duration time.Duration) {
	time.Sleep(duration)
	synctest.Wait()
}

// node is a participant that notes all that its user would be told.
type node struct {
	*Service
	domain *domain
	host   *ddstest.Host
	leave  func()
	news   []string
	known  map[*Participant]bool
	// typeResult is the answer for every pair's types.
	typeResult MatchResult
	endpoints  uint32
}

// join makes a participant whose prefix starts with the next of the letters a, b, c and so on.
func (d *domain) join(adjust ...func(*Config)) *node {
	config := Config{MaxParticipants: 100, MaxEndpoints: 100, Log: slog.New(slog.DiscardHandler)}
	config.Local = builtin.Participant{Prefix: wire.GUIDPrefix{'a' + d.nodes}, Version: wire.Version, Vendor: vendors.ZDDS, ZDDS: true, Lease: testLease}
	d.nodes++
	for _, f := range adjust {
		f(&config)
	}
	local, host, dropped := &config.Local, d.net.Host(), new(drops.Counters)
	conn, err := transport.Open(host, transport.Config{Prefix: local.Prefix, NoSharedMemory: true, Logger: config.Log, Drops: dropped})
	d.check(err)
	alarm, err := host.NewAlarm()
	d.check(err)
	const plenty = 1 << 20
	e := engine.New(engine.Config{
		Header: wire.Header{Version: local.Version, Vendor: local.Vendor, Prefix: local.Prefix}, Conn: conn, Alarm: alarm, Drops: dropped, Log: config.Log,
		Limits: engine.Limits{SampleSize: plenty, ReassemblyBytes: plenty, OutOfOrderSamples: plenty, OutOfOrderBytes: plenty, UnvalidatedRate: plenty},
	})
	n := &node{Service: New(e, config), domain: d, host: host, known: map[*Participant]bool{}, typeResult: MatchResult{State: Matched}}
	n.View().Observe(n)
	d.check(n.Start(n))
	n.leave = sync.OnceFunc(func() { d.check(n.Close()) })
	d.Cleanup(n.leave)
	return n
}

func (n *node) CheckTypes(_, _ *Endpoint) MatchResult { return n.typeResult }

// ParticipantChanged leaves out changes, such as of a route.
func (n *node) ParticipantChanged(p *Participant, present bool) {
	if !p.Local && n.known[p] != present {
		n.known[p] = present
		n.note(present, string(p.Data.Prefix[:1]))
	}
}

func (n *node) EndpointChanged(e *Endpoint, present bool) {
	if e.Local == nil {
		n.note(present, nameOf(e.Common().GUID))
	}
}

func (n *node) note(present bool, name string) {
	n.news = append(n.news, map[bool]string{true: "+", false: "-"}[present]+name)
}

// nameOf gives "a1" for the first endpoint of the first participant.
func nameOf(guid wire.GUID) string { return fmt.Sprintf("%c%d", guid.Prefix[0], guid.Entity>>8) }

// learns lets discovery finish, and checks what the node has been told since the last call.
func (n *node) learns(want ...string) {
	n.domain.Helper()
	n.domain.wait(100 * time.Millisecond)
	n.Inspect(func() {
		if !slices.Equal(n.news, want) {
			n.domain.Errorf("%c was told %q, want %q", n.engine.Header.Prefix[0], n.news, want)
		}
		n.news = nil
	})
}

var stateNames = [...]string{Unrelated: "unrelated", Matched: "matched", Pending: "pending", IncompatibleQoS: "QoS", InconsistentType: "type"}

// localEndpoint is announced and matched, but never carries a sample.
type localEndpoint struct {
	node   *node
	common builtin.Endpoint
	local  Local
}

func (n *node) newEndpoint(topic string, kind wire.EntityKind) *localEndpoint {
	n.endpoints++
	guid := wire.GUID{Prefix: n.engine.Header.Prefix, Entity: wire.UserEntity(n.endpoints, kind)}
	e := &localEndpoint{node: n, common: builtin.Endpoint{GUID: guid, Topic: topic, TypeName: "T"}}
	e.local.Changed = func(was, now Pair) {
		if was.State != now.State {
			n.news = append(n.news, nameOf(now.Other.Common().GUID)+" "+stateNames[now.State])
		}
	}
	return e
}

func (n *node) writer(topic string, q qos.Writer) *localEndpoint {
	e := n.newEndpoint(topic, wire.KindKeylessWriter)
	e.local.Writer = n.engine.NewWriter(engine.WriterConfig{ID: e.common.GUID.Entity, QoS: q})
	n.domain.Cleanup(e.local.Writer.Close)
	e.offer(q)
	return e
}

func (e *localEndpoint) offer(q qos.Writer) {
	e.node.domain.check(e.node.Announce(Description{Publication: &builtin.Publication{Endpoint: e.common, QoS: q}}, &e.local))
}

// reader makes a reader of the topic "t".
func (n *node) reader() *localEndpoint {
	e := n.newEndpoint("t", wire.KindKeylessReader)
	e.local.Reader = n.engine.NewReader(engine.ReaderConfig{ID: e.common.GUID.Entity})
	n.domain.Cleanup(e.local.Reader.Close)
	n.domain.check(n.Announce(Description{Subscription: &builtin.Subscription{Endpoint: e.common}}, &e.local))
	return e
}

func (e *localEndpoint) withdraw() { e.node.domain.check(e.node.Withdraw(e.common.GUID.Entity)) }

// matchedPair returns a participant a with a writer, and a participant b with a reader.
func (d *domain) matchedPair(adjust ...func(*Config)) (w, r *localEndpoint) {
	d.Helper()
	a, b := d.join(adjust...), d.join()
	w, r = a.writer("t", qos.Writer{}), b.reader()
	a.learns("+b", "+b1", "b1 matched")
	b.learns("+a", "+a1", "a1 matched")
	return w, r
}
