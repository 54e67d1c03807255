package transport

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"net/netip"
	"slices"
	"sync"

	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// Report is what a participant with some Config finds on a host.
type Report struct {
	Discovery  Discovery
	IPv6       bool
	Interfaces []InterfaceReport
	// Announced are the addresses that peers are told to send to.
	Announced []netip.Addr
	Peers     []PeerReport
	// SocketBuffer is the receive buffer that the system granted, of the size wanted.
	SocketBuffer       int
	SocketBufferWanted int
	SharedMemory       bool
	// Domains are those whose standard ports were in use on the host. It is nil where that cannot be told.
	Domains []int
}

// InterfaceReport says what becomes of an interface.
type InterfaceReport struct {
	Interface
	// Unused says why the interface is not used. It is empty if it is.
	Unused string
	// NoMulticast says why multicast does not work on a used interface. It is empty if
	// the host hears its own; whether the network carries it, only a peer can show.
	NoMulticast string
}

// PeerReport says what becomes of an entry of Config.Peers.
type PeerReport struct {
	Peer      string
	Addresses []netip.Addr
	// Port is the one in Peer, or zero if that names none.
	Port uint16
	// Problem says why no announcement can be sent to the peer. It is empty if one can.
	Problem string
}

// Describe attaches to a host for a moment, and reports on it. It resolves the listed
// peers, and multicasts an empty RTPS message on each interface that discovery would use.
func Describe(ctx context.Context, host Host, cfg Config) (Report, error) {
	domains := domainsInUse(host) // before our own sockets are among them
	c, err := open(host, cfg)
	if err != nil {
		return Report{}, err
	}
	v := c.view.Load()
	r := Report{
		Discovery: c.Discovery, IPv6: c.IPv6, SharedMemory: c.shared != nil, Peers: make([]PeerReport, len(c.listed)),
		SocketBuffer: c.stacks[0].data.Buffer(), SocketBufferWanted: c.SocketBuffer, Announced: c.advertised(), Domains: domains,
	}
	var work sync.WaitGroup
	for n := range c.listed {
		work.Go(func() { r.Peers[n] = c.describePeer(ctx, v, &c.listed[n]) })
	}
	echoes := c.listenForEchoes(&work)
	for _, i := range v.all {
		report := InterfaceReport{Interface: i, Unused: c.whyUnused(v, &i)}
		if report.Unused == "" {
			report.NoMulticast = c.tryMulticast(ctx, v.usable.withIndex(i.Index), echoes)
		}
		r.Interfaces = append(r.Interfaces, report)
	}
	err = c.Close()
	work.Wait()
	return r, err
}

func (c *conn) describePeer(ctx context.Context, v *view, p *listedPeer) PeerReport {
	r := PeerReport{Peer: p.text, Port: p.port}
	if p.name == "" {
		r.Addresses = p.addresses
	} else {
		addresses, err := resolve(ctx, c.host, p.name)
		if err != nil {
			r.Problem = fmt.Sprint("the name does not resolve: ", err)
			return r
		}
		r.Addresses = addresses
	}
	routed := func(a netip.Addr) bool { return c.unicastRoute(v, locator(a, 1), a.Zone()).Exists() }
	r.Problem = c.excludes(r.Addresses)
	if r.Problem == "" && !slices.ContainsFunc(r.Addresses, routed) {
		r.Problem = "no interface in use has a route to it"
	}
	return r
}

func (c *conn) whyUnused(v *view, i *Interface) string {
	switch {
	case v.usable.withIndex(i.Index) != nil:
		return ""
	case !i.Up:
		return "it is down"
	case len(i.Addresses) == 0:
		return "it has no address"
	case c.confined:
		return "discovery is confined to this host"
	case !slices.ContainsFunc(i.Addresses, func(p netip.Prefix) bool { return c.selects(i, p.Addr()) }):
		return "it is not among the chosen interfaces"
	}
	return "it has only IPv6 addresses, and IPv6 is off"
}

// listenForEchoes passes on the empty messages that come to the discovery groups.
func (c *conn) listenForEchoes(work *sync.WaitGroup) <-chan []byte {
	echoes := make(chan []byte, 64)
	receive := func(datagram []byte, _ wire.Locator) {
		if len(datagram) == wire.HeaderSize {
			select {
			case echoes <- bytes.Clone(datagram):
			default:
			}
		}
	}
	for _, s := range c.stacks {
		if s.discoveryGroup != nil {
			work.Go(func() {
				for s.discoveryGroup.Wait() {
					s.discoveryGroup.Poll(receive)
				}
			})
		}
	}
	return echoes
}

// tryMulticast says why an interface does not hear its own multicast, if it does not.
func (c *conn) tryMulticast(ctx context.Context, i *Interface, echoes <-chan []byte) string {
	s := c.stackFor(locator(i.Addresses[0].Addr(), 0).Kind)
	g := s.discoveryGroup
	if g == nil {
		return "discovery is by listed peers only"
	}
	c.mu.Lock()
	joinFailure, tried := g.joins[i.Index]
	c.mu.Unlock()
	if !tried {
		return "the interface does not support it"
	}
	if joinFailure != nil {
		return fmt.Sprint("cannot join the group: ", joinFailure)
	}
	header := wire.Header{Version: wire.Version}
	rand.Read(header.Prefix[:])
	message := header.Append(nil)
	to := Destination{Address: g.locator.AddrPort(), Interface: i.Index, Source: i.source(s.group)}
	if _, err := s.discovery.Send(to, []Packet{{Head: message}}); err != nil {
		return fmt.Sprint("cannot send: ", err)
	}
	ctx, cancel := context.WithTimeout(ctx, echoTimeout)
	defer cancel()
	for {
		select {
		case echo := <-echoes:
			if bytes.Equal(echo, message) {
				return ""
			}
		case <-ctx.Done():
			return "the host does not hear its own; a firewall may be dropping it"
		}
	}
}
