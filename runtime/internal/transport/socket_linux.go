//go:build !zdds_portable

package transport

import (
	"errors"
	"net/netip"
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/zdds-go/zdds/runtime/internal/poller"
)

// linuxSocket is kept out of Go's poller, so it cannot be a net.UDPConn.
type linuxSocket struct {
	Binding
	port    uint16
	buffer  int
	segment bool // UDP_SEGMENT works

	open       sync.RWMutex // held for reading while a descriptor is in use
	sendSocket              // its fd is negative once closed
	dedicated  map[netip.Addr]*sendSocket
	holders    []int // sockets for the memberships that fd has no room for

	*waiter
	receiver
}

func (system) Listen(b Binding) (Socket, error) {
	fd, err := udpSocket(b.Address.Addr())
	if err != nil {
		return nil, err
	}
	s := &linuxSocket{Binding: b, sendSocket: sendSocket{fd: fd}}
	err = s.bind()
	if err == nil {
		s.tune()
		s.waiter, err = newWaiter(fd)
	}
	if err != nil {
		_ = unix.Close(fd)
		return nil, err
	}
	return s, nil
}

func socketAddress(at netip.AddrPort) unix.Sockaddr {
	a, port := at.Addr(), int(at.Port())
	switch {
	case a.Is4():
		return &unix.SockaddrInet4{Port: port, Addr: a.As4()}
	case a.IsMulticast(): // binding a link-local group would tie the socket to one interface
		return &unix.SockaddrInet6{Port: port}
	default:
		return &unix.SockaddrInet6{Port: port, Addr: a.As16()}
	}
}

func udpSocket(a netip.Addr) (int, error) {
	domain := unix.AF_INET6
	if a.Is4() {
		domain = unix.AF_INET
	}
	fd, err := unix.Socket(domain, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, 0)
	return fd, os.NewSyscallError("socket", err)
}

// enlarge asks for a buffer beyond the system's limit, which needs privilege, or else up to it.
func enlarge(fd, privileged, ordinary, size int) {
	if unix.SetsockoptInt(fd, unix.SOL_SOCKET, privileged, size) != nil {
		_ = unix.SetsockoptInt(fd, unix.SOL_SOCKET, ordinary, size)
	}
}

func (s *linuxSocket) setOption(level, option, value int) error {
	return os.NewSyscallError("setsockopt", unix.SetsockoptInt(s.fd, level, option, value))
}

func (s *linuxSocket) bind() (err error) {
	a := s.Address.Addr()
	if a.Is6() {
		err = s.setOption(unix.IPPROTO_IPV6, unix.IPV6_V6ONLY, 1)
	}
	if a.IsMulticast() {
		err = errors.Join(err, s.setOption(unix.SOL_SOCKET, unix.SO_REUSEADDR, 1))
		s.hearAllMemberships(0)
	}
	if err != nil {
		return err
	}
	err = unix.Bind(s.fd, socketAddress(s.Address))
	if errors.Is(err, unix.EADDRINUSE) {
		return ErrPortTaken
	}
	if err != nil {
		return err
	}
	bound, err := unix.Getsockname(s.fd)
	switch bound := bound.(type) {
	case *unix.SockaddrInet4:
		s.port = uint16(bound.Port)
	case *unix.SockaddrInet6:
		s.port = uint16(bound.Port)
	default:
		return os.NewSyscallError("getsockname", err)
	}
	return nil
}

// tune asks for what makes the socket faster. It works without any of it.
func (s *linuxSocket) tune() {
	enlarge(s.fd, unix.SO_RCVBUFFORCE, unix.SO_RCVBUF, s.Binding.Buffer)
	enlarge(s.fd, unix.SO_SNDBUFFORCE, unix.SO_SNDBUF, s.Binding.Buffer)
	// The kernel doubles the size, to allow for its own overhead.
	doubled, _ := unix.GetsockoptInt(s.fd, unix.SOL_SOCKET, unix.SO_RCVBUF)
	s.buffer = doubled / 2
	_ = s.setOption(unix.SOL_SOCKET, unix.SO_RXQ_OVFL, 1)
	// Reading is the surer probe: a sandbox may accept an option that it ignores.
	_, err := unix.GetsockoptInt(s.fd, unix.IPPROTO_UDP, unix.UDP_SEGMENT)
	s.segment = err == nil
}

func (s *linuxSocket) Port() uint16    { return s.port }
func (s *linuxSocket) Buffer() int     { return s.buffer }
func (s *linuxSocket) Spinnable() bool { return s.Bulk }
func (s *linuxSocket) Yield()          { poller.Yield() }

func (s *linuxSocket) Hold() bool {
	s.open.RLock()
	defer s.open.RUnlock()
	if s.fd >= 0 {
		poller.Hold(uintptr(s.fd))
	}
	return s.fd >= 0
}

func (s *linuxSocket) Close() error {
	err := s.endWaits()
	s.open.Lock()
	defer s.open.Unlock()
	err = errors.Join(err, unix.Close(s.fd))
	s.fd = -1
	s.closeDedicated()
	s.closeHolders()
	return err
}
