package transport

import (
	"cmp"
	"fmt"
	"log/slog"
	"math"
	"net/netip"

	"github.com/zdds-go/zdds/runtime/internal/drops"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// Discovery says how far a participant looks for others.
type Discovery int

// The ranges of discovery. Zero means DiscoverSubnet.
const (
	// DiscoverSubnet looks on this host, by multicast on each interface, and at listed peers.
	DiscoverSubnet Discovery = iota + 1
	// DiscoverLocalhost looks on this host, and sends nothing beyond loopback.
	DiscoverLocalhost
	// DiscoverPeers looks only at listed peers, and uses no multicast.
	DiscoverPeers
)

var discoveryNames = map[Discovery]string{DiscoverSubnet: "subnet", DiscoverLocalhost: "localhost", DiscoverPeers: "peers"}

func (d Discovery) String() string {
	return cmp.Or(discoveryNames[cmp.Or(d, DiscoverSubnet)], fmt.Sprint(int(d)))
}

// MarshalText gives the same text as String.
func (d Discovery) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads subnet, localhost or peers.
func (d *Discovery) UnmarshalText(text []byte) error {
	for mode, name := range discoveryNames {
		if name == string(text) {
			*d = mode
			return nil
		}
	}
	return fmt.Errorf("%q is not subnet, localhost or peers", text)
}

// Config says how a participant attaches to the network. The zero value works.
type Config struct {
	Prefix    wire.GUIDPrefix
	Domain    int
	Discovery Discovery
	// Interfaces limits the interfaces used besides loopback. Each is a name (eth0),
	// a pattern (en*), an address or a subnet (10.0.0.0/8). Empty means all.
	Interfaces []string
	// Peers are hosts to announce to: an address or a DNS name, with an optional port.
	Peers []string
	// NoSharedMemory keeps traffic within the host on UDP.
	NoSharedMemory bool
	// CopyShared copies each datagram out of shared memory before it is read, so that its
	// sender cannot change it once it has been authenticated.
	CopyShared bool
	// Port fixes the discovery port; data takes the next. Zero takes the lowest free standard pair.
	Port int
	// Advertise replaces the addresses that are announced, for a host behind address translation.
	Advertise []netip.Addr
	// IPv6 uses IPv6 as well as IPv4. It is implied by an IPv6 address elsewhere in the
	// Config, and by a host that starts with no routable IPv4 address. Without it, a host
	// that starts with both uses IPv6 on its own subnets and with private addresses.
	IPv6 bool
	// SocketBuffer is the size of buffer to ask the system for. Zero means 4 MiB.
	SocketBuffer int
	Logger       *slog.Logger
	Drops        *drops.Counters
}

// settings is a Config that has been checked, parsed and given its defaults.
type settings struct {
	Config
	selectors []selector
	listed    []listedPeer
	// siteIPv6 keeps IPv6 to the host's subnets and to private addresses.
	siteIPv6 bool
}

func (c Config) parse() (settings, error) {
	c.Discovery = cmp.Or(c.Discovery, DiscoverSubnet)
	c.SocketBuffer = cmp.Or(c.SocketBuffer, defaultSocketBuffer)
	c.Logger = cmp.Or(c.Logger, slog.New(slog.DiscardHandler))
	c.Drops = cmp.Or(c.Drops, new(drops.Counters))
	s := settings{Config: c}
	switch {
	case c.Domain < 0 || c.Domain > wire.MaxDomain:
		return s, fmt.Errorf("domain %d is not between 0 and %d", c.Domain, wire.MaxDomain)
	case discoveryNames[c.Discovery] == "":
		return s, fmt.Errorf("discovery %v is not subnet, localhost or peers", c.Discovery)
	case c.Port < 0 || c.Port >= math.MaxUint16:
		return s, fmt.Errorf("port %d is not between 1 and %d", c.Port, math.MaxUint16-1)
	case c.SocketBuffer < 0 || c.SocketBuffer > 1<<30:
		return s, fmt.Errorf("socket buffer %d is not between 1 byte and 1 GiB", c.SocketBuffer)
	}
	s.Advertise = nil
	for _, a := range c.Advertise {
		if !isUnicast(a) {
			return s, fmt.Errorf("advertised address %v is not a host's", a)
		}
		s.Advertise = append(s.Advertise, a.Unmap())
		s.IPv6 = s.IPv6 || a.Unmap().Is6()
	}
	for _, text := range c.Interfaces {
		sel, err := parseSelector(text)
		if err != nil {
			return s, err
		}
		s.selectors = append(s.selectors, sel)
		s.IPv6 = s.IPv6 || sel.subnet.Addr().Is6()
	}
	for _, text := range c.Peers {
		p, err := parseListedPeer(text)
		if err != nil {
			return s, err
		}
		s.listed = append(s.listed, p)
		s.IPv6 = s.IPv6 || p.name == "" && p.addresses[0].Is6()
	}
	return s, nil
}

func isUnicast(a netip.Addr) bool {
	return a.IsGlobalUnicast() || a.IsLoopback() || a.IsLinkLocalUnicast()
}
