package doctor

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/zdds-go/zdds/cmd/zdds/internal/shown"
	"github.com/zdds-go/zdds/runtime/dds"
)

// isOwn reports whether an address is this host's.
func (d *Diagnosis) isOwn(a netip.Addr) bool {
	return a.IsLoopback() || slices.ContainsFunc(d.Network.Interfaces, func(i dds.InterfaceReport) bool {
		return slices.ContainsFunc(i.Addresses, func(p netip.Prefix) bool { return p.Addr().WithZone("") == a.WithZone("") })
	})
}

func addressesOf(p dds.ParticipantInfo) (addresses []netip.Addr) {
	for _, l := range p.DiscoveryUnicast {
		addresses = append(addresses, l.AddrPort().Addr())
	}
	return slices.DeleteFunc(append(addresses, p.Route.Address.Addr()), func(a netip.Addr) bool { return !a.IsValid() })
}

func (d *Diagnosis) onThisHost(p dds.ParticipantInfo) bool {
	return p.Route.SharedMemory || d.isOwn(p.Route.Address.Addr())
}

// mayUsePort is also true of a participant that security keeps out, whose ports are not known.
func mayUsePort(p dds.ParticipantInfo, port uint16) bool {
	locators := slices.Concat(p.DiscoveryUnicast, p.DataUnicast)
	return port == 0 || len(locators) == 0 || slices.ContainsFunc(locators, func(l dds.Locator) bool { return l.AddrPort().Port() == port })
}

func (d *Diagnosis) isAt(p dds.ParticipantInfo, listed dds.PeerReport) bool {
	return slices.ContainsFunc(listed.Addresses, func(a netip.Addr) bool {
		return d.isOwn(a) && d.onThisHost(p) || !a.IsLoopback() && slices.Contains(addressesOf(p), a.WithZone(""))
	})
}

func (d *Diagnosis) silentPeers(heard []dds.ParticipantInfo) []dds.PeerReport {
	return slices.DeleteFunc(slices.Clone(d.Network.Peers), func(listed dds.PeerReport) bool {
		return listed.Problem != "" || slices.ContainsFunc(heard, func(p dds.ParticipantInfo) bool {
			return d.isAt(p, listed) && mayUsePort(p, listed.Port)
		})
	})
}

// ports is the range of UDP ports that RTPS gives the domain.
func (d *Diagnosis) ports() string {
	first := 7400 + 250*d.Domain
	return fmt.Sprintf("UDP ports %d to %d", first, min(first+249, 1<<16-1))
}

func (d *Diagnosis) checkHost(heard []dds.ParticipantInfo) {
	n := &d.Network
	var multicasting int
	for _, i := range n.Interfaces {
		switch {
		case i.Unused != "" || i.Loopback || n.Discovery != dds.DiscoverSubnet:
		case i.NoMulticast == "":
			multicasting++
		case len(n.Peers) == 0:
			d.note("interface "+i.Name, "it finds no other host, for want of multicast: "+i.NoMulticast, "list the hosts with --peers or ZDDS_PEERS")
		}
	}
	// An unlisted host that is heard shows that the network carries multicast, unless it lists us.
	unlisted := slices.ContainsFunc(heard, func(p dds.ParticipantInfo) bool {
		return !d.onThisHost(p) && !slices.ContainsFunc(n.Peers, func(listed dds.PeerReport) bool { return d.isAt(p, listed) })
	})
	switch {
	case multicasting == 0:
		d.Multicast = "not used beyond this host"
	case unlisted:
		d.Multicast = "works: other hosts are found without being listed"
	default:
		d.Multicast = "works here, but has found no other host"
	}
	if n.SocketBuffer < n.SocketBufferWanted {
		d.note("socket buffer", fmt.Sprintf("the system grants %s, so large or rapid best-effort samples can be lost", shown.Bytes(float64(n.SocketBuffer))),
			fmt.Sprintf("on Linux: sysctl -w net.core.rmem_max=%[1]d net.core.wmem_max=%[1]d", n.SocketBufferWanted))
	}
}

func (d *Diagnosis) reportNobodyHeard() {
	n := &d.Network
	reach := "where the network drops multicast, as clouds, VPNs and much Wi-Fi do, list the hosts with --peers"
	if n.Discovery != dds.DiscoverSubnet {
		reach = fmt.Sprintf("look further than %v, with --discovery subnet", n.Discovery)
	}
	d.problem(fmt.Sprint("domain ", d.Domain), "no participant is heard",
		"check that the others run, and use this domain (--domain) and domain tag", reach, "let "+d.ports()+" through the firewalls")
}

func (d *Diagnosis) checkListedPeers(heard []dds.ParticipantInfo) {
	for _, listed := range d.Network.Peers {
		if listed.Problem != "" && len(listed.Addresses) == 0 {
			d.problem("peer "+listed.Peer, listed.Problem, "check the spelling and the name server, or give an address")
		} else if listed.Problem != "" {
			d.problem("peer "+listed.Peer, listed.Problem, "check the routes, --interface and --discovery")
		}
	}
	for _, listed := range d.silentPeers(heard) {
		ports := d.ports()
		setting := "Cyclone DDS listens on those ports only with <Discovery><ParticipantIndex>auto</ParticipantIndex></Discovery> in CYCLONEDDS_URI"
		if port := listed.Port; port != 0 {
			ports = fmt.Sprintf("UDP port %d and the peer's data port", port)
			setting = fmt.Sprintf("check that %d is its discovery port (for zdds, ZDDS_PORT; data uses the next)", port)
		}
		d.problem("peer "+listed.Peer,
			fmt.Sprintf("it is silent: announcements go to %s, and nothing comes back", shown.Joined(listed.Addresses)),
			fmt.Sprintf("check that a participant runs there in domain %d, and that the firewalls pass %s both ways", d.Domain, ports),
			setting,
			fmt.Sprintf("check that it can reach %s, which this host announces; behind address translation, another vendor needs ZDDS_ADVERTISE", shown.Joined(d.Network.Announced)),
			"a ROS 2 node with ROS_LOCALHOST_ONLY=1 answers no other host")
	}
}
