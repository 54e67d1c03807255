// Package ddstest is an in-memory network for testing programs that use DDS. It opens no
// socket, and can lose, delay, repeat and reorder datagrams, split in two, and pause or kill programs.
//
// Give each participant a host:
//
//	network := ddstest.NewNetwork(ddstest.Config{Link: ddstest.Link{Loss: 0.1}})
//	p, err := dds.NewParticipant(dds.Config{Network: network.Host()})
//
// Made inside a [testing/synctest] bubble, a network runs in virtual time, so a test of a
// minute's outage takes milliseconds. It works in real time too, and needs no closing.
package ddstest

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"sync"
)

// Config describes a network. The zero value is a perfect Ethernet.
type Config struct {
	// Seed decides the faults: each pair of hosts meets the same series in every run.
	Seed uint64
	// Link is the quality of the path between any two hosts.
	Link Link
	// MTU is the largest IP packet; zero means 1500. A longer datagram travels as
	// fragments, and is lost if any of them is.
	MTU int
	// NoMulticast silently drops multicast between hosts, as clouds do.
	NoMulticast bool
	// Routed lets unicast pass between subnets. Multicast never does.
	Routed bool
	// SocketBuffer limits the bytes that wait at a socket; zero allows what is asked for.
	SocketBuffer int
	// SharedMemory lets the participants of one host use shared memory, as on Linux.
	// Taps do not see what goes that way.
	SharedMemory bool
	// BusyPolling lets participants poll for a moment before they sleep, as on Linux.
	// A test then takes longer, and virtual time passes in steps of microseconds.
	BusyPolling bool
}

// Network is a set of hosts and the links between them. It is safe for concurrent use.
type Network struct {
	mu      sync.Mutex
	config  Config
	hosts   []*Host
	paths   map[[2]*Host]*path
	names   map[string][]netip.Addr
	transit transit

	tapping sync.Mutex // guards taps, and runs them one at a time; it is taken before mu
	taps    []*tap
}

// NewNetwork returns a network with no hosts.
func NewNetwork(config Config) *Network {
	config.MTU = cmp.Or(config.MTU, 1500)
	return &Network{config: config, paths: map[[2]*Host]*path{}, names: map[string][]netip.Addr{}}
}

// Host adds a machine with loopback and an interface for each address, which is written
// with its subnet: "10.1.0.7/24" or "fd00::7/64". With none, it takes the next address
// in 10.0.0.0/16. It panics on a malformed address.
func (n *Network) Host(addresses ...string) *Host {
	n.mu.Lock()
	defer n.mu.Unlock()
	h := &Host{network: n, id: len(n.hosts) + 1}
	if len(addresses) == 0 {
		addresses = []string{fmt.Sprintf("10.0.%d.%d/16", h.id>>8, h.id&0xff)}
	}
	h.addresses = parsePrefixes(addresses)
	h.main = &Process{Host: h}
	h.processes = []*Process{h.main}
	n.hosts = append(n.hosts, h)
	return h
}

// SetLink changes the quality of every path that has none of its own.
func (n *Network) SetLink(link Link) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.config.Link = link
}

// SetLinkFrom gives one direction between two hosts a quality of its own.
func (n *Network) SetLinkFrom(from, to *Host, link Link) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.path(from, to).link = &link
}

// Block drops what one host sends to another, until Heal.
func (n *Network) Block(from, to *Host) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.path(from, to).blocked = true
}

// Partition drops what two hosts send to each other, until Heal.
func (n *Network) Partition(a, b *Host) {
	n.Block(a, b)
	n.Block(b, a)
}

// Heal undoes every Block and Partition.
func (n *Network) Heal() {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, p := range n.paths {
		p.blocked = false
	}
}

// SetName makes a DNS name resolve to some addresses, or with none, fail to.
func (n *Network) SetName(name string, addresses ...netip.Addr) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.names[name] = slices.Clone(addresses)
}
