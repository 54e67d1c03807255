//go:build !zdds_portable

package transport

import (
	"errors"

	"golang.org/x/sys/unix"
)

// Join has other sockets hold the memberships past this one's limit, which for IPv4 is mostly 20
// (net.ipv4.igmp_max_memberships). They are not bound, so the datagrams still come to this one.
func (s *linuxSocket) Join(index int) error {
	s.open.Lock()
	defer s.open.Unlock()
	join := func(fd int) error { return s.membership(fd, index, unix.IP_ADD_MEMBERSHIP, unix.IPV6_JOIN_GROUP) }
	for _, fd := range s.members() {
		if err := join(fd); !errors.Is(err, unix.ENOBUFS) && !errors.Is(err, unix.ENOMEM) {
			return err
		}
	}
	fd, err := udpSocket(s.Address.Addr())
	if err != nil {
		return err
	}
	if err := join(fd); err != nil {
		return errors.Join(err, unix.Close(fd))
	}
	s.holders = append(s.holders, fd)
	s.hearAllMemberships(1)
	return nil
}

func (s *linuxSocket) Leave(index int) {
	s.open.RLock()
	defer s.open.RUnlock()
	for _, fd := range s.members() {
		// It fails only where there is no membership to end.
		_ = s.membership(fd, index, unix.IP_DROP_MEMBERSHIP, unix.IPV6_LEAVE_GROUP)
	}
}

func (s *linuxSocket) members() []int { return append([]int{s.fd}, s.holders...) }

func (s *linuxSocket) membership(fd, index, option4, option6 int) error {
	group := s.Address.Addr()
	if group.Is4() {
		return unix.SetsockoptIPMreqn(fd, unix.IPPROTO_IP, option4, &unix.IPMreqn{Multiaddr: group.As4(), Ifindex: int32(index)})
	}
	return unix.SetsockoptIPv6Mreq(fd, unix.IPPROTO_IPV6, option6, &unix.IPv6Mreq{Multiaddr: group.As16(), Interface: uint32(index)})
}

// hearAllMemberships says whether the socket hears the interfaces that other sockets have joined.
// Old kernels and sandboxes lack the option, and always do.
func (s *linuxSocket) hearAllMemberships(on int) {
	if s.Address.Addr().Is4() {
		_ = s.setOption(unix.IPPROTO_IP, unix.IP_MULTICAST_ALL, on)
	} else {
		_ = s.setOption(unix.IPPROTO_IPV6, unix.IPV6_MULTICAST_ALL, on)
	}
}

func (s *linuxSocket) closeHolders() {
	for _, fd := range s.holders {
		_ = unix.Close(fd) // nothing was sent by it
	}
	s.holders = nil
}
