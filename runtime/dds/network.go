package dds

import (
	"context"
	"fmt"
	"net/netip"

	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// Network is where a participant opens its sockets and sets its timers. Programs cannot implement
// it, because its methods change with the transports. Package ddstest has hosts in memory that do.
type Network interface{ transport.Host }

// Discovery says how far a participant looks for others.
type Discovery int

// The ranges of discovery. Zero means DiscoverSubnet.
const (
	// DiscoverSubnet looks on this host, by multicast on each interface, and at listed peers.
	DiscoverSubnet = Discovery(transport.DiscoverSubnet)
	// DiscoverLocalhost looks on this host, and sends nothing beyond loopback.
	DiscoverLocalhost = Discovery(transport.DiscoverLocalhost)
	// DiscoverPeers looks only at listed peers, and uses no multicast.
	DiscoverPeers = Discovery(transport.DiscoverPeers)
)

// String gives subnet, localhost or peers.
func (d Discovery) String() string { return transport.Discovery(d).String() }

// MarshalText gives the same text as String.
func (d Discovery) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads subnet, localhost or peers.
func (d *Discovery) UnmarshalText(text []byte) error {
	return (*transport.Discovery)(d).UnmarshalText(text)
}

// NetworkReport is what a participant with some Config finds on its host.
type NetworkReport struct {
	Discovery  Discovery         `json:"discovery"`
	IPv6       bool              `json:"ipv6"`
	Interfaces []InterfaceReport `json:"interfaces"`
	// Announced are the addresses that peers are told to send to.
	Announced []netip.Addr `json:"announced"`
	Peers     []PeerReport `json:"peers"`
	// SocketBuffer is the receive buffer that the system granted, of the size wanted.
	SocketBuffer       int  `json:"socket_buffer"`
	SocketBufferWanted int  `json:"socket_buffer_wanted"`
	SharedMemory       bool `json:"shared_memory"`
	// Domains are those whose standard ports some program on the host has. It is nil where the
	// system does not tell, which is on all but Linux.
	Domains []int `json:"domains"`
}

// Interface is a network interface.
type Interface struct {
	Index     int            `json:"index"`
	Name      string         `json:"name"`
	MTU       int            `json:"mtu"`
	Up        bool           `json:"up"` // and with a carrier
	Loopback  bool           `json:"loopback"`
	Multicast bool           `json:"multicast"`
	Wireless  bool           `json:"wireless"`
	Addresses []netip.Prefix `json:"addresses"` // each with the length of its subnet
}

// InterfaceReport says whether an interface is used and hears its own multicast, and if not, why.
type InterfaceReport struct {
	Interface
	// Unused says why the interface is not used. It is empty if it is.
	Unused string `json:"unused,omitempty"`
	// NoMulticast says why multicast does not work on a used interface. It is empty if
	// the host hears its own; whether the network carries it, only a peer can show.
	NoMulticast string `json:"no_multicast,omitempty"`
}

// PeerReport gives the addresses of an entry of Config.Peers, or says why it cannot be announced to.
type PeerReport struct {
	Peer      string       `json:"peer"`
	Addresses []netip.Addr `json:"addresses"`
	// Port is the one in Peer, or zero if that names none.
	Port uint16 `json:"-"`
	// Problem says why no announcement can be sent to the peer. It is empty if one can.
	Problem string `json:"problem,omitempty"`
}

// DescribeNetwork reports how a participant with this Config would use the network. It opens
// the sockets for a moment, resolves the listed peers and tries multicast, but joins no domain.
func DescribeNetwork(ctx context.Context, config Config) (NetworkReport, error) {
	if err := config.resolve(); err != nil {
		return NetworkReport{}, fmt.Errorf("dds: %w", err)
	}
	found, err := transport.Describe(ctx, config.Network, config.transport())
	if err != nil {
		return NetworkReport{}, fmt.Errorf("dds: %w", err)
	}
	report := NetworkReport{
		Discovery: Discovery(found.Discovery), IPv6: found.IPv6, Announced: found.Announced, Peers: []PeerReport{},
		SocketBuffer: found.SocketBuffer, SocketBufferWanted: found.SocketBufferWanted, SharedMemory: found.SharedMemory,
		Domains: found.Domains,
	}
	for _, i := range found.Interfaces {
		report.Interfaces = append(report.Interfaces, InterfaceReport{Interface(i.Interface), i.Unused, i.NoMulticast})
	}
	for _, peer := range found.Peers {
		report.Peers = append(report.Peers, PeerReport(peer))
	}
	return report, nil
}

// transport returns the network's part of a resolved Config.
func (c *Config) transport() transport.Config {
	return transport.Config{
		Prefix: wire.GUIDPrefix(c.GUIDPrefix), Domain: c.Domain, Discovery: transport.Discovery(c.Discovery), Interfaces: c.Interfaces, Peers: c.Peers,
		NoSharedMemory: c.SharedMemory == Off, CopyShared: c.Security != nil,
		Port: c.Port, Advertise: c.Advertise, IPv6: c.IPv6, SocketBuffer: c.SocketBuffer,
	}
}
