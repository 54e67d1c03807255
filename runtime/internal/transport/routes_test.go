package transport_test

import (
	"net/netip"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/runtime/ddstest"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

func TestZeroConfigReachesTheSubnet(t *testing.T) {
	n := ddstest.NewNetwork(ddstest.Config{})
	host := n.Host()
	a, b, local := open(t, host, transport.Config{}), open(t, n.Host(), transport.Config{}), open(t, host, transport.Config{})
	if r := a.reach(t, b); r.Data.Locator != at("10.0.0.2:7411") || r.Data.MaxDatagram != 1472 || r.Multicast.Locator != at("239.255.0.1:7401") {
		t.Errorf("routes to a neighbour: %+v", r)
	}
	if r := a.reach(t, local); r.Data.Locator.Port != 7413 || r.Data.MaxDatagram != 65504 || r.Multicast.Exists() {
		t.Errorf("routes within the host: %+v", r)
	}
	a.reach(t, a)
}

func TestChoiceOfLocator(t *testing.T) {
	for _, c := range []struct {
		name, heard string
		announced   []string
		want        string
	}{
		{"the subnet that we share", "10.1.0.9:1", []string{"10.7.0.9:5", "10.1.0.9:5"}, "10.1.0.9:5"},
		{"the one of two shared subnets that was heard", "10.2.0.9:1", []string{"10.1.0.9:5", "10.2.0.9:5"}, "10.2.0.9:5"},
		{"not a bridge address that both hosts have", "10.9.0.9:1", []string{"172.17.0.1:5", "10.8.0.9:5"}, "10.8.0.9:5"},
		{"not a private subnet that both ends have", "10.9.0.9:1", []string{"172.17.0.2:5", "10.9.0.9:5"}, "10.9.0.9:5"},
		{"our subnet on a wire that carries two", "10.9.0.9:1", []string{"10.9.0.9:5", "10.1.0.9:5"}, "10.1.0.9:5"},
		{"an advertised address over a translated source", "10.1.0.254:1", []string{"198.51.100.7:5"}, "198.51.100.7:5"},
		{"a port forwarded from this host", "172.17.0.2:1", []string{"10.1.0.1:5"}, "10.1.0.1:5"},
		{"the source, where only loopback is announced", "10.1.0.9:1", []string{"127.0.0.1:5"}, "10.1.0.9:5"},
		{"the source, where only IPv6 is announced", "10.1.0.9:1", []string{"[fd00::9]:5"}, "10.1.0.9:5"},
		{"nothing for what is no host's address", "10.1.0.9:1", []string{"239.1.1.1:5", "10.1.0.9:0"}, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			n := open(t, ddstest.NewNetwork(ddstest.Config{}).Host("10.1.0.1/24", "10.2.0.1/24", "172.17.0.1/16"), transport.Config{})
			peer := transport.Peer{HeardFrom: at(c.heard)}
			for _, a := range c.announced {
				peer.DataUnicast = append(peer.DataUnicast, at(a))
			}
			if got := n.Routes(peer).Data; got.Exists() != (c.want != "") || got.Exists() && got.Locator != at(c.want) {
				t.Errorf("got %v, want %q", got.Locator, c.want)
			}
		})
	}
}

// routedHost sends from an address on its loopback interface, as hosts in a routed data centre do.
type routedHost struct {
	transport.Host
	sent *transport.Destination
}

type routedSocket struct {
	transport.Socket
	sent *transport.Destination
}

var routedAddress = netip.MustParsePrefix("10.5.0.1/32")

func (h routedHost) Interfaces() ([]transport.Interface, error) {
	all, err := h.Host.Interfaces()
	loopback := &all[slices.IndexFunc(all, func(i transport.Interface) bool { return i.Loopback })]
	loopback.Addresses = append(slices.Clip(loopback.Addresses), routedAddress)
	return all, err
}

func (routedHost) PathTo(netip.Addr) (transport.Path, bool) {
	return transport.Path{Source: routedAddress.Addr(), MTU: 1500}, true
}

func (h routedHost) Listen(b transport.Binding) (transport.Socket, error) {
	s, err := h.Host.Listen(b)
	return routedSocket{s, h.sent}, err
}

func (s routedSocket) Send(to transport.Destination, _ []transport.Packet) (int, error) {
	*s.sent = to
	return 0, nil
}

func TestOnlyOwnAddressesAreLocal(t *testing.T) {
	var sent transport.Destination
	n := open(t, routedHost{ddstest.NewNetwork(ddstest.Config{}).Host(), &sent}, transport.Config{})
	for address, local := range map[string]bool{"10.5.0.1:5": true, "127.0.0.1:5": true, "10.5.0.2:5": false} {
		peer := transport.Peer{HeardFrom: at(address), Addresses: transport.Addresses{DataUnicast: []wire.Locator{at(address)}}}
		route := n.Routes(peer).Data
		n.say(route, "data")
		if sent.Address.String() != address || route.Local != local {
			t.Errorf("%s: sent to %+v by %+v", address, sent, route)
		}
	}
}

func TestDatagramsFitTheMTU(t *testing.T) {
	for _, c := range []struct {
		a, b      string
		mtu, want int
	}{{"10.0.0.1/8", "10.0.0.2/8", 9000, 8972}, {"10.0.0.1/8", "10.0.0.2/8", 1450, 1420}, {"fd00::1/64", "fd00::2/64", 1500, 1452}} {
		n := ddstest.NewNetwork(ddstest.Config{MTU: c.mtu})
		a, b := open(t, n.Host(c.a), transport.Config{}), open(t, n.Host(c.b), transport.Config{})
		if got := a.reach(t, b).Data.MaxDatagram; got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

func TestDataIsMulticastOnlyWhereMulticastWasHeard(t *testing.T) {
	n := ddstest.NewNetwork(ddstest.Config{NoMulticast: true})
	a, b := open(t, n.Host(), transport.Config{}), open(t, n.Host(), transport.Config{Peers: []string{"10.0.0.1"}})
	if r := a.reach(t, b); r.Multicast.Exists() {
		t.Errorf("routes %+v", r)
	}
	n.Inject(netip.MustParseAddrPort("10.0.0.2:1"), netip.MustParseAddrPort("239.255.0.1:7400"), nil)
	if r := a.reach(t, b); !r.Multicast.Exists() || len(a.Changed()) == 0 {
		t.Errorf("routes %+v, with %d changes", r, len(a.Changed()))
	}
}

func TestLocalhostSendsNothingBeyondLoopback(t *testing.T) {
	for _, cfg := range []transport.Config{{Discovery: transport.DiscoverLocalhost}, {Interfaces: []string{"lo"}}} {
		n := ddstest.NewNetwork(ddstest.Config{})
		host := n.Host()
		cfg.Peers = []string{"10.0.0.2"}
		confined, local, remote := open(t, host, cfg), open(t, host, transport.Config{}), open(t, n.Host(), transport.Config{})
		n.Tap(func(d *ddstest.Datagram) bool {
			if d.From.Port() < 7412 && d.Sender == host && !d.From.Addr().IsLoopback() {
				t.Errorf("sent from %v to %v", d.From, d.To)
			}
			return true
		})
		confined.reach(t, local)
		local.reach(t, confined)
		remote.announce()
		if _, heard := confined.drain()[remote.prefix.String()]; heard || confined.Routes(remote.peer(at("10.0.0.2:7410"))).Data.Exists() {
			t.Error("a remote participant was heard or has a route")
		}
	}
}

func TestChosenInterfaces(t *testing.T) {
	for _, choice := range []string{"eth1", " eth[1-9]", "10.2.0.1", "10.2.0.0/16"} {
		n := ddstest.NewNetwork(ddstest.Config{})
		a := open(t, n.Host("10.1.0.1/24", "10.2.0.1/24"), transport.Config{Interfaces: []string{choice}})
		left, right := open(t, n.Host("10.1.0.2/24"), transport.Config{}), open(t, n.Host("10.2.0.2/24"), transport.Config{})
		right.reach(t, a)
		if got := a.Addresses().DataUnicast; len(got) != 1 || len(left.drain()) > 0 || a.Routes(left.peer(at("10.1.0.2:7410"))).Data.Exists() {
			t.Errorf("%q uses the other interface; it announces %v", choice, got)
		}
	}
}

func TestAddressesComeAndGo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := ddstest.NewNetwork(ddstest.Config{})
		host := n.Host()
		host.SetAddresses()
		a, b := open(t, host, transport.Config{}), open(t, n.Host(), transport.Config{})
		if got := a.Addresses().DataUnicast; !slices.Equal(got, []wire.Locator{at("127.0.0.1:7411")}) {
			t.Errorf("with no network it announces %v", got)
		}
		for _, address := range []string{"10.0.0.7", "10.0.0.8"} {
			host.SetAddresses(address + "/16")
			time.Sleep(time.Second)
			<-a.Changed()
			if got := a.Addresses().DataUnicast; !slices.Equal(got, []wire.Locator{at(address + ":7411")}) {
				t.Errorf("with %s it announces %v", address, got)
			}
			a.reach(t, b)
			b.reach(t, a)
		}
	})
}

func TestOtherLinksAreAnnouncedAsSpare(t *testing.T) {
	n := ddstest.NewNetwork(ddstest.Config{})
	a, b := open(t, n.Host("10.1.0.1/24", "10.2.0.1/24"), transport.Config{}), open(t, n.Host("10.1.0.2/24", "10.2.0.2/24"), transport.Config{})
	announced := a.AddressesVia(a.Routes(b.peer(at("10.2.0.2:1"))).Discovery.Via)
	if got := announced.DataUnicast; len(got) != 2 || got[0] != at("10.2.0.1:7411") || got[1].Kind == wire.LocatorUDPv4 {
		t.Errorf("it announces %#v", got)
	}
	if got := b.Routes(transport.Peer{Addresses: announced, HeardFrom: at("10.1.0.1:1")}).Data.Locator; got != at("10.1.0.1:7411") {
		t.Errorf("the spare address gives %#v", got)
	}
}
