//go:build !zdds_portable

package transport

import (
	"encoding/binary"
	"errors"
	"net"
	"net/netip"
	"os"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// Interfaces asks for all addresses at once, where the net package would ask again for
// each interface, and would include IPv6 addresses that cannot be used yet.
func (system) Interfaces() ([]Interface, error) {
	found, err := net.Interfaces()
	if err != nil {
		return nil, err
	}
	addresses, err := addressesByInterface()
	if err != nil {
		return nil, err
	}
	list := make([]Interface, len(found))
	for n, i := range found {
		list[n] = describeInterface(i)
		list[n].Addresses = addresses[i.Index]
		if list[n].Up && !list[n].Loopback && len(list[n].Addresses) > 0 {
			list[n].Wireless = unix.Access("/sys/class/net/"+i.Name+"/phy80211", unix.F_OK) == nil
		}
	}
	return list, nil
}

func addressesByInterface() (map[int][]netip.Prefix, error) {
	table, err := syscall.NetlinkRIB(unix.RTM_GETADDR, unix.AF_UNSPEC)
	if err != nil {
		return nil, os.NewSyscallError("netlink", err)
	}
	messages, err := syscall.ParseNetlinkMessage(table)
	if err != nil {
		return nil, os.NewSyscallError("netlink", err)
	}
	addresses := map[int][]netip.Prefix{}
	for _, m := range messages {
		if m.Header.Type != unix.RTM_NEWADDR {
			continue
		}
		attributes, err := syscall.ParseNetlinkRouteAttr(&m)
		if err != nil {
			return nil, os.NewSyscallError("netlink", err)
		}
		var address netip.Addr
		for _, a := range attributes {
			// On a point-to-point link IFA_ADDRESS is the far end's, and IFA_LOCAL ours.
			if a.Attr.Type == unix.IFA_LOCAL || a.Attr.Type == unix.IFA_ADDRESS && !address.IsValid() {
				address, _ = netip.AddrFromSlice(a.Value)
			}
		}
		bits, flags, index := m.Data[1], m.Data[2], int(binary.NativeEndian.Uint32(m.Data[4:])) // struct ifaddrmsg
		if address.IsValid() && flags&unix.IFA_F_TENTATIVE == 0 {
			addresses[index] = append(addresses[index], netip.PrefixFrom(address, int(bits)))
		}
	}
	return addresses, nil
}

func (s system) Watch(changed func()) (stop func(), err error) {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_RAW|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, unix.NETLINK_ROUTE)
	if err != nil {
		return nil, os.NewSyscallError("netlink socket", err)
	}
	const groups = unix.RTMGRP_LINK | unix.RTMGRP_IPV4_IFADDR | unix.RTMGRP_IPV6_IFADDR | unix.RTMGRP_IPV4_ROUTE | unix.RTMGRP_IPV6_ROUTE
	if err := unix.Bind(fd, &unix.SockaddrNetlink{Family: unix.AF_NETLINK, Groups: groups}); err != nil {
		_ = unix.Close(fd)
		return s.watchByListing(changed) // some sandboxes allow no subscription
	}
	notices := os.NewFile(uintptr(fd), "netlink")
	var watcher sync.WaitGroup
	watcher.Go(func() {
		// What a notice says does not matter, nor that some were lost.
		ignored := make([]byte, 1)
		for {
			_, err := notices.Read(ignored)
			if err != nil && !errors.Is(err, unix.ENOBUFS) {
				return
			}
			changed()
		}
	})
	return func() {
		notices.Close()
		watcher.Wait()
	}, nil
}

// pathMTU returns what the kernel knows of the way from a connected socket to a, or zero.
func pathMTU(c *net.UDPConn, a netip.Addr) (mtu int) {
	level, option := unix.IPPROTO_IPV6, unix.IPV6_MTU
	if a.Is4() {
		level, option = unix.IPPROTO_IP, unix.IP_MTU
	}
	if raw, err := c.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { mtu, _ = unix.GetsockoptInt(int(fd), level, option) })
	}
	return mtu
}
