package transport_test

import (
	"net/netip"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/runtime/ddstest"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

func TestBadConfigIsNamed(t *testing.T) {
	for want, cfg := range map[string]transport.Config{
		"domain 233":                        {Domain: 233},
		"discovery 9":                       {Discovery: 9},
		"port 65535":                        {Port: 65535},
		"socket buffer -1":                  {SocketBuffer: -1},
		`"eth9": this host has lo, eth0`:    {Interfaces: []string{"eth9"}},
		`"10.9.9.9"`:                        {Interfaces: []string{"10.9.9.9"}},
		`"10.0.0.0/33"`:                     {Interfaces: []string{"10.0.0.0/33"}},
		`"robot:http"`:                      {Peers: []string{"robot:http"}},
		`"10.0.0.256"`:                      {Peers: []string{"10.0.0.256"}},
		`"two words"`:                       {Peers: []string{"two words"}},
		`"239.255.0.1"`:                     {Peers: []string{"239.255.0.1"}},
		"0.0.0.0":                           {Advertise: []netip.Addr{netip.IPv4Unspecified()}},
		"239.255.0.1:7400: address already": {Port: 7399},
	} {
		if _, err := transport.Open(ddstest.NewNetwork(ddstest.Config{}).Host(), cfg); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want it to mention %s", err, want)
		}
	}
}

func (n node) port() uint32 { return n.Addresses().DiscoveryUnicast[0].Port }

func TestLowestFreePortsThenAny(t *testing.T) {
	host := ddstest.NewNetwork(ddstest.Config{}).Host()
	var nodes []node
	for range 125 {
		nodes = append(nodes, open(t, host, transport.Config{Domain: 1, Discovery: transport.DiscoverLocalhost}))
	}
	if first, last, beyond := nodes[0].port(), nodes[119].port(), nodes[120].port(); first != 7660 || last != 7898 || beyond < 49152 {
		t.Errorf("ports %d, %d, %d", first, last, beyond)
	}
	nodes[123].reach(t, nodes[124])
	_ = nodes[3].Close()
	if got := open(t, host, transport.Config{Domain: 1}).port(); got != 7666 {
		t.Errorf("port %d is not the one set free", got)
	}
}

func TestFixedPortAndAdvertisedAddress(t *testing.T) {
	n := ddstest.NewNetwork(ddstest.Config{})
	a := open(t, n.Host(), transport.Config{Port: 9000, Advertise: []netip.Addr{netip.MustParseAddr("198.51.100.7")}})
	if got := a.Addresses(); !slices.Equal(append(got.DiscoveryUnicast, got.DataUnicast...), []wire.Locator{at("198.51.100.7:9000"), at("198.51.100.7:9001")}) {
		t.Errorf("it announces %+v", got)
	}
	a.reach(t, a)
	b := open(t, n.Host(), transport.Config{Discovery: transport.DiscoverPeers, Peers: []string{"10.0.0.1:9000"}})
	if routes := b.AnnounceRoutes(); len(routes) != 1 {
		t.Errorf("announcements go to %+v", routes)
	}
	a.reach(t, b)
}

func TestProbingKeepsAheadOfACrowdedPeer(t *testing.T) {
	n := ddstest.NewNetwork(ddstest.Config{NoMulticast: true})
	crowded := n.Host()
	var crowd []node
	for range 50 {
		crowd = append(crowd, open(t, crowded, transport.Config{Discovery: transport.DiscoverPeers}))
	}
	seeker := open(t, n.Host(), transport.Config{Peers: []string{"10.0.0.1"}})
	for _, member := range crowd {
		member.discover(t, seeker)
		seeker.Routes(member.peer(at("10.0.0.1:1")))
	}
}

func TestCrowdedHostNeedsNoMulticast(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := ddstest.NewNetwork(ddstest.Config{})
		n.Tap(func(d *ddstest.Datagram) bool { return !d.To.Addr().IsMulticast() })
		host := n.Host()
		var crowd []node
		for range 40 {
			crowd = append(crowd, open(t, host, transport.Config{Discovery: transport.DiscoverLocalhost}))
		}
		time.Sleep(time.Second)
		<-crowd[39].Changed()
		crowd[38].reach(t, crowd[39])
	})
}

func TestNamesAreResolvedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := ddstest.NewNetwork(ddstest.Config{NoMulticast: true})
		seeker := open(t, n.Host(), transport.Config{Discovery: transport.DiscoverPeers, Peers: []string{"pods.example:7410"}})
		for range 2 {
			synctest.Wait()
			one, two := n.Host(), n.Host()
			n.SetName("pods.example", one.Addr(), two.Addr())
			time.Sleep(6 * time.Second)
			<-seeker.Changed()
			open(t, one, transport.Config{}).reach(t, seeker)
			open(t, two, transport.Config{}).reach(t, seeker)
		}
		n.SetName("pods.example")
		time.Sleep(time.Minute)
		if routes := seeker.AnnounceRoutes(); len(routes) != 2 || len(seeker.Changed()) > 0 {
			t.Errorf("while the name fails, announcements go to %+v", routes)
		}
	})
}

func TestIPv6(t *testing.T) {
	n := ddstest.NewNetwork(ddstest.Config{})
	only6, only4 := open(t, n.Host("fd00::1/64"), transport.Config{}), open(t, n.Host("10.0.0.2/8"), transport.Config{})
	both := open(t, n.Host("fd00::3/64", "10.0.0.3/8"), transport.Config{})
	for _, other := range []node{only4, only6} {
		both.reach(t, other)
		other.reach(t, both)
	}
	open(t, n.Host("fe80::4/64"), transport.Config{}).reach(t, open(t, n.Host("fe80::5/64"), transport.Config{}))
}

func TestDescribe(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := ddstest.NewNetwork(ddstest.Config{SocketBuffer: 208 << 10})
		n.SetName("six.example", netip.MustParseAddr("fd00::9"))
		n.Tap(func(d *ddstest.Datagram) bool { return d.From.Addr().String() != "10.2.0.1" })
		r, err := transport.Describe(t.Context(), n.Host("10.1.0.1/24", "10.2.0.1/24", "10.3.0.1/24"), transport.Config{
			Interfaces: []string{"eth0", "eth1"}, Peers: []string{"10.1.0.2", "10.3.0.2", "gone.example", "six.example"},
		})
		if err != nil || r.SocketBuffer != 208<<10 || len(r.Announced) != 2 {
			t.Fatalf("%+v, %v", r, err)
		}
		var findings []string
		for _, i := range r.Interfaces {
			findings = append(findings, i.Unused+i.NoMulticast)
		}
		for _, p := range r.Peers {
			findings = append(findings, p.Problem)
		}
		want := []string{"", "", "firewall", "not among", "", "no interface in use", "does not resolve", "IPv6 is off"}
		if !slices.EqualFunc(findings, want, func(got, want string) bool { return strings.Contains(got, want) && (got == "") == (want == "") }) {
			t.Errorf("findings %q", findings)
		}
	})
}
