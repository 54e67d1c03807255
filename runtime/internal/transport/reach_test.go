package transport_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/zdds-go/zdds/runtime/ddstest"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

func TestPublicIPv6IsUsedOnlyWhenAskedFor(t *testing.T) {
	for _, c := range []struct {
		heard       string
		asked, want bool
	}{
		{"[2001:db8:1::9]:7410", false, true}, {"[fd00::9]:7410", false, true},
		{"[2001:db8:2::9]:7410", false, false}, {"[2001:db8:2::9]:7410", true, true},
	} {
		host := ddstest.NewNetwork(ddstest.Config{Routed: true}).Host("10.0.0.1/24", "2001:db8:1::1/64")
		peer := transport.Peer{HeardFrom: at(c.heard)}
		peer.DiscoveryUnicast = []wire.Locator{at("203.0.113.9:7410"), at(c.heard)}
		if got := open(t, host, transport.Config{IPv6: c.asked}).Routes(peer).Discovery; got.Exists() != c.want {
			t.Errorf("%+v: the route is %v", c, got.Locator)
		}
	}
}

// dualStackHost has the addresses of its two Ethernets on the first.
type dualStackHost struct{ transport.Host }

func (h dualStackHost) Interfaces() ([]transport.Interface, error) {
	all, err := h.Host.Interfaces()
	all[1].Addresses = slices.Concat(all[1].Addresses, all[2].Addresses)
	return all[:2], err
}

func TestDualStackHostsUseIPv4(t *testing.T) {
	n := ddstest.NewNetwork(ddstest.Config{})
	a := open(t, dualStackHost{n.Host("fd00::1/64", "10.0.0.1/24")}, transport.Config{})
	b := open(t, dualStackHost{n.Host("fd00::2/64", "10.0.0.2/24")}, transport.Config{})
	for _, heard := range []string{"10.0.0.2:7410", "[fd00::2]:7410"} {
		if got := a.Routes(b.peer(at(heard))).Data.Locator; got != at("10.0.0.2:7411") {
			t.Errorf("heard from %s, the route is %v", heard, got)
		}
	}
}

func TestLoopbackIsAnnouncedOnlyWithinTheHost(t *testing.T) {
	a := open(t, ddstest.NewNetwork(ddstest.Config{}).Host(), transport.Config{Peers: []string{"10.0.0.2"}})
	for _, r := range a.AnnounceRoutes() {
		within := r.Local || r.Interface == 1
		if got := a.AddressesVia(r.Via).DataUnicast; slices.Contains(got, at("127.0.0.1:7411")) != within {
			t.Errorf("by %+v it announces %v", r, got)
		}
	}
}

func TestLastOfManyInterfaces(t *testing.T) {
	var addresses []string
	for i := range 2 * transport.MaxCandidates {
		addresses = append(addresses, fmt.Sprintf("10.%d.0.1/24", i))
	}
	n := ddstest.NewNetwork(ddstest.Config{Routed: true})
	many, one := open(t, n.Host(addresses...), transport.Config{}), open(t, n.Host("10.63.0.2/24"), transport.Config{})
	if got := one.reach(t, many).Data.Locator; got != at("10.63.0.1:7411") {
		t.Errorf("the route is %v", got)
	}
	if got := many.AddressesVia(many.reach(t, one).Data.Via).DataUnicast; got[0] != at("10.63.0.1:7411") || len(got) > 10 {
		t.Errorf("it announces %v", got)
	}
}

func TestTranslatedPeerIsAnsweredAtItsSource(t *testing.T) {
	n := open(t, ddstest.NewNetwork(ddstest.Config{Routed: true}).Host("203.0.113.1/24", "172.17.0.1/16"), transport.Config{})
	for answerAtSource, want := range map[bool]string{true: "198.51.100.1:40000", false: "172.17.0.2:7411"} {
		r := n.Routes(transport.Peer{HeardFrom: at("198.51.100.1:40000"), Addresses: transport.Addresses{
			DiscoveryUnicast: []wire.Locator{at("172.17.0.2:7410")}, DataUnicast: []wire.Locator{at("172.17.0.2:7411")}, AnswerAtSource: answerAtSource,
		}})
		if r.Data.Locator != at(want) || r.Translated != answerAtSource {
			t.Errorf("want %s, got %+v", want, r)
		}
	}
}
