//go:build !linux || zdds_portable

package transport

import (
	"net"
	"net/netip"
)

func (system) Interfaces() ([]Interface, error) {
	found, err := net.Interfaces()
	if err != nil {
		return nil, err
	}
	var list []Interface
	for _, i := range found {
		addresses, err := i.Addrs()
		if err != nil {
			continue // it has just gone
		}
		described := describeInterface(i)
		for _, a := range addresses {
			if p, err := netip.ParsePrefix(a.String()); err == nil {
				described.Addresses = append(described.Addresses, p)
			}
		}
		list = append(list, described)
	}
	return list, nil
}

func (s system) Watch(changed func()) (stop func(), err error) { return s.watchByListing(changed) }

func pathMTU(*net.UDPConn, netip.Addr) int { return 0 }
