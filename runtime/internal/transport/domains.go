package transport

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// domainsInUse returns the domains whose standard ports are bound on a host, or nil if that cannot be told.
// It binds none itself, which could make a participant that is just starting fail.
func domainsInUse(host Host) []int {
	ports, err := host.BoundPorts()
	if err != nil {
		return nil
	}
	slices.Sort(ports)
	bound := func(port int) bool {
		_, found := slices.BinarySearchFunc(ports, port, func(p uint16, port int) int { return int(p) - port })
		return found
	}
	domains := []int{}
	for domain := range wire.MaxDomain + 1 {
		used := bound(wire.DiscoveryMulticastPort(domain))
		for index := range probeStep {
			used = used || bound(wire.DiscoveryUnicastPort(domain, index)) && bound(wire.UserUnicastPort(domain, index))
		}
		if used {
			domains = append(domains, domain)
		}
	}
	return domains
}

// BoundPorts reads Linux's tables of sockets, whose second column is ADDRESS:PORT in hex.
func (system) BoundPorts() (ports []uint16, err error) {
	table, err := os.ReadFile("/proc/thread-self/net/udp")
	if err != nil {
		return nil, err
	}
	table6, _ := os.ReadFile("/proc/thread-self/net/udp6") // a host without IPv6 has none
	for line := range strings.Lines(string(table) + string(table6)) {
		if columns := strings.Fields(line); len(columns) > 1 {
			_, hex, _ := strings.Cut(columns[1], ":")
			if port, err := strconv.ParseUint(hex, 16, 16); err == nil {
				ports = append(ports, uint16(port))
			}
		}
	}
	return ports, nil
}
