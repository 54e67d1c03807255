package bridge_test

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats-server/v2/server/ats"
	"github.com/nats-io/nats.go"

	"github.com/zdds-go/zdds/runtime/bridge"
	"github.com/zdds-go/zdds/runtime/dds"
	"github.com/zdds-go/zdds/runtime/ddstest"
	"github.com/zdds-go/zdds/runtime/internal/testkit"
	"github.com/zdds-go/zdds/runtime/qos"
)

// Most tests run in virtual time: DDS on ddstest, and a real NATS server over connections in memory.

// The server's shared clock waits on a global channel, which would stop virtual time if a bubble started it.
func init() { ats.Register() }

const patience = 2 * time.Minute

// A fleet is a server and its sites.
type fleet struct {
	testing.TB
	options server.Options
	url     string // empty if connections are in memory

	mu     sync.Mutex
	server *server.Server
	conns  []net.Conn
}

func newFleet(t testing.TB, adjust ...func(*server.Options)) *fleet {
	f := &fleet{TB: t, options: server.Options{DontListen: true, JetStream: true, StoreDir: t.TempDir(), NoSigs: true, JetStreamMaxStore: 1 << 40}}
	for _, a := range adjust {
		a(&f.options)
	}
	f.startServer()
	if !f.options.DontListen {
		f.url = f.server.ClientURL()
	}
	t.Cleanup(f.stopServer)
	return f
}

// onLoopback has a server listen, for a test in real time.
func onLoopback(o *server.Options) {
	o.DontListen, o.Host, o.Port = false, "127.0.0.1", server.RANDOM_PORT
}

func (f *fleet) startServer() {
	s := testkit.Must(server.NewServer(f.options.Clone()))
	s.Start()
	if !s.ReadyForConnections(patience) {
		f.Fatal("the server has not started")
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.server = s
}

func (f *fleet) stopServer() {
	f.mu.Lock()
	s := f.server
	f.server = nil
	for _, c := range f.conns {
		_ = c.Close()
	}
	f.mu.Unlock()
	if s != nil {
		// Shutdown sleeps with a lock held, so no request may be waiting for that.
		time.Sleep(10 * time.Millisecond)
		s.Shutdown()
		s.WaitForShutdown()
	}
}

func (f *fleet) InProcessConn() (net.Conn, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.server == nil {
		return nil, fmt.Errorf("the server is down")
	}
	c, err := f.server.InProcessConn()
	if err == nil {
		f.conns = append(f.conns, c)
	}
	return c, err
}

// client connects a program that has no DDS.
func (f *fleet) client() *nats.Conn {
	var options []nats.Option
	if f.url == "" {
		options = append(options, nats.InProcessServer(&cable{to: f}))
	}
	c := testkit.Must(nats.Connect(f.url, options...))
	f.Cleanup(c.Close)
	return c
}

// subscribe returns once the server has the subscription.
func (f *fleet) subscribe(subject string) *nats.Subscription {
	c := f.client()
	subscription := testkit.Must(c.SubscribeSync(subject))
	testkit.Check(f, c.Flush())
	return subscription
}

// A site is a domain with a program and, while it runs, a bridge.
type site struct {
	*fleet
	*dds.Participant
	cable   *cable
	network *ddstest.Network
	config  bridge.Config
	log     *testkit.Log
	bridge  *bridge.Bridge
	host    *ddstest.Host // the bridge's
}

func (f *fleet) site(name string, config bridge.Config) *site {
	s := &site{fleet: f, cable: &cable{to: f}, network: ddstest.NewNetwork(ddstest.Config{}), config: config, log: new(testkit.Log)}
	s.config.Site, s.config.Logger = name, slog.New(slog.NewTextHandler(s.log, nil))
	s.Participant = s.join()
	f.Cleanup(func() {
		if f.Failed() {
			f.Logf("%s: %+v\n%s", name, s.bridge.Stats(), s.log)
		}
	})
	s.start()
	return s
}

func (s *site) join() *dds.Participant {
	return testkit.Join(s, dds.Config{Network: s.network.Host(), Logger: s.config.Logger})
}

func (s *site) start() {
	config := s.config
	s.host = s.network.Host()
	config.DDS.Network, config.DDS.Logger = s.host, config.Logger
	config.URL = cmp.Or(config.URL, s.url)
	if config.URL == "" {
		config.URL, config.NATS = "memory", append(config.NATS, nats.InProcessServer(s.cable), nats.SkipHostLookup())
	}
	b := testkit.Must(bridge.Start(config))
	s.Cleanup(func() { _ = b.Close() })
	s.bridge = b
}

// kill stops the bridge with no word to the server or to its peers.
func (s *site) kill() {
	s.cable.cut()
	s.host.Kill()
	_ = s.bridge.Close()
	s.cable = &cable{to: s.fleet}
}

func (s *site) ctx() context.Context { return testkit.Within(s, patience) }

// writer returns one that a reader, such as the bridge's, has matched.
func (s *site) writer(topic string, q qos.Writer) *dds.Writer[testkit.Reading] {
	s.Helper()
	w := testkit.Must(testkit.NewReadingWriter(s.Participant, topic, q))
	testkit.Check(s, w.WaitMatched(s.ctx(), 1))
	return w
}

// reader returns one that the bridge has discovered, since a volatile sample is owed to no other.
// In virtual time, the sleep lets everything run that can.
func (s *site) reader(topic string, q qos.Reader) *dds.Reader[testkit.Reading] {
	r := testkit.Must(testkit.NewReadingReader(s.Participant, topic, q))
	time.Sleep(time.Millisecond)
	return r
}

func (s *site) write(w *dds.Writer[testkit.Reading], key, seq, size int) {
	s.Helper()
	testkit.Check(s, w.Write(s.ctx(), &testkit.Reading{Sensor: uint32(key), Seq: uint32(seq), Data: testkit.Pattern(uint32(seq), size)}))
}

// want takes the next sample, which must be what write makes.
func (s *site) want(r *dds.Reader[testkit.Reading], key, seq, size int) dds.SampleInfo {
	s.Helper()
	var v testkit.Reading
	info, err := r.Take(s.ctx(), &v)
	testkit.Check(s, err)
	if !info.Valid || int(v.Sensor) != key || int(v.Seq) != seq || !bytes.Equal(v.Data, testkit.Pattern(v.Seq, size)) {
		s.Fatalf("took key %d, seq %d, %d bytes, valid %v; want %d, %d, %d", v.Sensor, v.Seq, len(v.Data), info.Valid, key, seq, size)
	}
	return info
}

func (s *site) wantEnd(r *dds.Reader[testkit.Reading], key int, state dds.InstanceState) {
	s.Helper()
	var v testkit.Reading
	info, err := r.Take(s.ctx(), &v)
	testkit.Check(s, err)
	if info.Valid || int(v.Sensor) != key || info.State != state {
		s.Fatalf("took key %d, valid %v, %v; want key %d %v", v.Sensor, info.Valid, info.State, key, state)
	}
}

// rest takes the numbers of the samples that come until there is a pause.
func rest(r *dds.Reader[testkit.Reading], pause time.Duration) (seqs []int) {
	for {
		var v testkit.Reading
		ctx, cancel := context.WithTimeout(context.Background(), pause)
		info, err := r.Take(ctx, &v)
		cancel()
		if err != nil {
			return seqs
		}
		if info.Valid {
			seqs = append(seqs, int(v.Seq))
		}
	}
}

// dropped adds up the bridge's drops of some causes.
func (s *site) dropped(causes ...bridge.Cause) (n int) {
	for _, topic := range s.bridge.Stats().Topics {
		for _, cause := range causes {
			n += int(topic.Drops[cause])
		}
	}
	return n
}

func (f *fleet) await(what string, done func() bool) {
	f.Helper()
	for end := time.Now().Add(patience); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(end) {
			f.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (s *site) awaitLog(text string) {
	s.Helper()
	s.await(text, func() bool { return strings.Contains(s.log.String(), text) })
}

func exporting(patterns ...string) (c bridge.Config) {
	for _, p := range patterns {
		c.Exports = append(c.Exports, bridge.Export{Pattern: p})
	}
	return c
}

func importing(patterns ...string) (c bridge.Config) {
	for _, p := range patterns {
		c.Imports = append(c.Imports, bridge.Import{Pattern: p})
	}
	return c
}

func both(patterns ...string) bridge.Config {
	return bridge.Config{Exports: exporting(patterns...).Exports, Imports: importing(patterns...).Imports}
}

// pair connects a writer at a robot to a reader in a cloud.
func (f *fleet) pair(exports, imports bridge.Config, offer qos.Writer, request qos.Reader) (robot, cloud *site, w *dds.Writer[testkit.Reading], r *dds.Reader[testkit.Reading]) {
	f.Helper()
	exports.Exports = append(exports.Exports, bridge.Export{Pattern: "T"})
	imports.Imports = append(imports.Imports, bridge.Import{Pattern: "T"})
	robot, cloud = f.site("robot", exports), f.site("cloud", imports)
	w, r = robot.writer("T", offer), cloud.reader("T", request)
	testkit.Check(f, r.WaitMatched(cloud.ctx(), 1))
	time.Sleep(100 * time.Millisecond) // for a best-effort subscription to reach the server
	return robot, cloud, w, r
}

// inVirtualTime runs a test with a fleet in a bubble.
func inVirtualTime(t *testing.T, test func(f *fleet), adjust ...func(*server.Options)) {
	// The client keeps timers in a sync.Pool, and those must not enter or leave a bubble. Two collections empty that.
	emptyPools := func() {
		runtime.GC()
		runtime.GC()
	}
	emptyPools()
	defer emptyPools()
	synctest.Test(t, func(t *testing.T) {
		t.Cleanup(func() { time.Sleep(5 * time.Minute) }) // for the timers of what has closed
		test(newFleet(t, adjust...))
	})
}
