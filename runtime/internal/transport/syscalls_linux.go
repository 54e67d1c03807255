//go:build !zdds_portable

package transport

// This file holds the UDP path's unsafe code: its system calls and their structures.
// The sockets never block, so the calls bypass the scheduler.

import (
	"encoding/binary"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// mmsghdr is the kernel's struct of that name.
type mmsghdr struct {
	unix.Msghdr
	length uint32
}

func mmsg(call uintptr, fd int, messages []mmsghdr) (int, unix.Errno) {
	n, _, errno := unix.RawSyscall6(call, uintptr(fd), uintptr(unsafe.Pointer(&messages[0])), uintptr(len(messages)), 0, 0, 0)
	if errno != 0 {
		return 0, errno
	}
	return int(n), 0
}

func sendto(fd int, datagram, to []byte) unix.Errno {
	_, _, errno := unix.RawSyscall6(unix.SYS_SENDTO, uintptr(fd), uintptr(unsafe.Pointer(unsafe.SliceData(datagram))), uintptr(len(datagram)),
		0, uintptr(unsafe.Pointer(unsafe.SliceData(to))), uintptr(len(to)))
	return errno
}

func recvfrom(fd int, into []byte, from *sockaddr) (int, unix.Errno) {
	size := uint32(len(from))
	n, _, errno := unix.RawSyscall6(unix.SYS_RECVFROM, uintptr(fd), uintptr(unsafe.Pointer(&into[0])), uintptr(len(into)),
		0, uintptr(unsafe.Pointer(from)), uintptr(unsafe.Pointer(&size)))
	return int(n), errno
}

func epollControl(set, op, socket int) unix.Errno {
	event := unix.EpollEvent{Events: unix.EPOLLIN}
	_, _, errno := unix.RawSyscall6(unix.SYS_EPOLL_CTL, uintptr(set), uintptr(op), uintptr(socket), uintptr(unsafe.Pointer(&event)), 0, 0)
	return errno
}

func epollReady(set uintptr) bool {
	var event unix.EpollEvent
	n, _, _ := unix.RawSyscall6(unix.SYS_EPOLL_PWAIT, set, uintptr(unsafe.Pointer(&event)), 1, 0, 0, 0)
	return n != 0
}

// follows reports whether b starts where v ends.
func follows(v *unix.Iovec, b []byte) bool {
	return uintptr(unsafe.Pointer(v.Base))+uintptr(v.Len) == uintptr(unsafe.Pointer(&b[0]))
}

// sockaddr is a sockaddr_in or a sockaddr_in6.
type sockaddr [unix.SizeofSockaddrInet6]byte

func (s *sockaddr) set(to Destination) {
	binary.BigEndian.PutUint16(s[2:], to.Address.Port())
	if a := to.Address.Addr(); a.Is4() {
		binary.NativeEndian.PutUint16(s[:], unix.AF_INET)
		*(*[4]byte)(s[4:]) = a.As4()
	} else {
		binary.NativeEndian.PutUint16(s[:], unix.AF_INET6)
		clear(s[4:8])
		*(*[16]byte)(s[8:]) = a.As16()
		binary.NativeEndian.PutUint32(s[24:], uint32(to.Interface))
	}
}

func (s *sockaddr) locator() wire.Locator {
	l := wire.Locator{Kind: wire.LocatorUDPv4, Port: uint32(binary.BigEndian.Uint16(s[2:]))}
	if binary.NativeEndian.Uint16(s[:]) == unix.AF_INET {
		copy(l.Address[12:], s[4:8])
	} else {
		l.Kind, l.Address = wire.LocatorUDPv6, [16]byte(s[8:])
	}
	return l
}

// control is aligned room for the ancillary data of one message.
type control [8]uint64

func (c *control) bytes() []byte { return unsafe.Slice((*byte)(unsafe.Pointer(c)), unsafe.Sizeof(*c)) }

// addControl appends an item to m's ancillary data, which lies in c, and returns its value to fill.
func (m *mmsghdr) addControl(c *control, level, kind int32, size int) []byte {
	item := c.bytes()[m.Controllen:]
	header := (*unix.Cmsghdr)(unsafe.Pointer(&item[0]))
	header.Level, header.Type = level, kind
	header.SetLen(unix.CmsgLen(size))
	m.Control = &c.bytes()[0]
	m.SetControllen(int(m.Controllen) + unix.CmsgSpace(size))
	return item[unix.CmsgLen(0):][:size]
}

// controlValue returns a 32-bit item of the ancillary data that the kernel left in c.
func (m *mmsghdr) controlValue(c *control, level, kind int32) (value uint32, ok bool) {
	for at := 0; at+unix.CmsgLen(4) <= int(m.Controllen); {
		header := (*unix.Cmsghdr)(unsafe.Pointer(&c.bytes()[at]))
		if header.Level == level && header.Type == kind {
			return binary.NativeEndian.Uint32(c.bytes()[at+unix.CmsgLen(0):]), true
		}
		at += unix.CmsgSpace(int(header.Len) - unix.CmsgLen(0))
	}
	return 0, false
}
