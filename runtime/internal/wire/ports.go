package wire

import "net/netip"

// MaxDomain is the highest domain whose well-known ports fit 16 bits.
const MaxDomain = 232

// DiscoveryGroup is the multicast address on which participants announce themselves.
var DiscoveryGroup = netip.AddrFrom4([4]byte{239, 255, 0, 1})

// DiscoveryMulticastPort is where a domain's participants hear announcements (9.6.2.1).
func DiscoveryMulticastPort(domain int) int { return 7400 + 250*domain }

// UserMulticastPort is where a domain's participants hear multicast data (9.6.2.2).
func UserMulticastPort(domain int) int { return DiscoveryMulticastPort(domain) + 1 }

// DiscoveryUnicastPort is the discovery port of the participant with an index on its host.
func DiscoveryUnicastPort(domain, index int) int {
	return DiscoveryMulticastPort(domain) + 10 + 2*index
}

// UserUnicastPort is the data port of the participant with an index on its host.
func UserUnicastPort(domain, index int) int { return DiscoveryUnicastPort(domain, index) + 1 }
