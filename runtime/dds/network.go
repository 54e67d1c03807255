package dds

import (
	"context"
	"fmt"

	"github.com/zdds-go/zdds/runtime/internal/transport"
)

type (
	// NetworkReport is what a participant with some Config finds on its host: the interfaces,
	// the addresses that it announces, the listed peers and the socket buffer that it is granted.
	NetworkReport = transport.Report
	// InterfaceReport says whether an interface is used and hears its own multicast, and if not, why.
	InterfaceReport = transport.InterfaceReport
	// PeerReport gives the addresses of an entry of Config.Peers, or says why it cannot be announced to.
	PeerReport = transport.PeerReport
)

// DescribeNetwork reports how a participant with this Config would use the network. It opens
// the sockets for a moment, resolves the listed peers and tries multicast, but joins no domain.
func DescribeNetwork(ctx context.Context, config Config) (NetworkReport, error) {
	var report NetworkReport
	err := config.resolve()
	if err == nil {
		report, err = transport.Describe(ctx, config.Network, config.transport())
	}
	if err != nil {
		return report, fmt.Errorf("dds: %w", err)
	}
	return report, nil
}

// transport returns the network's part of a resolved Config.
func (c *Config) transport() transport.Config {
	return transport.Config{
		Prefix: c.GUIDPrefix, Domain: c.Domain, Discovery: c.Discovery, Interfaces: c.Interfaces, Peers: c.Peers,
		NoSharedMemory: c.SharedMemory == Off, CopyShared: c.Security != nil,
		Port: c.Port, Advertise: c.Advertise, IPv6: c.IPv6, SocketBuffer: c.SocketBuffer,
	}
}
