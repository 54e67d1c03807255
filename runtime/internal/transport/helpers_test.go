package transport_test

import (
	"crypto/rand"
	"net/netip"
	"testing"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// node is a Conn with what a test needs to know of it.
type node struct {
	transport.Conn
	prefix wire.GUIDPrefix
	drops  *drops.Counters
}

func open(t testing.TB, host transport.Host, cfg transport.Config) node {
	t.Helper()
	cfg.Drops = new(drops.Counters)
	if cfg.Prefix == (wire.GUIDPrefix{}) {
		_, _ = rand.Read(cfg.Prefix[:])
	}
	c, err := transport.Open(host, cfg)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := c.Close(); err != nil {
			t.Error(err)
		}
	})
	return node{c, cfg.Prefix, cfg.Drops}
}

func (n node) say(r transport.Route, text string) {
	n.Send(r, []transport.Packet{{Head: []byte(text)}})
}

func (n node) announce() {
	for _, r := range n.AnnounceRoutes() {
		n.say(r, n.prefix.String())
	}
}

// drain returns what has arrived, and where each text last came from.
func (n node) drain() map[string]wire.Locator {
	got := map[string]wire.Locator{}
	n.pollAll(func(b []byte, from wire.Locator) { got[string(b)] = from })
	return got
}

func (n node) pollAll(receive func([]byte, wire.Locator)) {
	for _, s := range n.Sources() {
		for s.Poll(receive) {
		}
	}
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !done(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until " + what)
		}
	}
}

func (n node) peer(heardFrom wire.Locator) transport.Peer {
	return transport.Peer{Prefix: n.prefix, Addresses: n.Addresses(), HeardFrom: heardFrom}
}

// discover has other announce itself on an instant network, and returns n's routes to it.
func (n node) discover(t *testing.T, other node) transport.Routes {
	t.Helper()
	other.announce()
	from, ok := n.drain()[other.prefix.String()]
	if !ok {
		t.Fatalf("no announcement from %v reached %v", other.Addresses().DiscoveryUnicast, n.Addresses().DiscoveryUnicast)
	}
	return n.Routes(other.peer(from))
}

// reach checks that n finds other, and that both unicast routes lead there.
func (n node) reach(t *testing.T, other node) transport.Routes {
	t.Helper()
	routes := n.discover(t, other)
	n.say(routes.Discovery, "discovery")
	n.say(routes.Data, "data")
	got := other.drain()
	for _, text := range []string{"discovery", "data"} {
		if _, ok := got[text]; !ok {
			t.Fatalf("%s did not arrive by %+v", text, routes)
		}
	}
	return routes
}

func at(address string) wire.Locator { return wire.UDPLocator(netip.MustParseAddrPort(address)) }
