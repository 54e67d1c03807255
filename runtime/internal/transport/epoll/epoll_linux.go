// Package epoll lets a goroutine wait for descriptors that Go's poller does not know.
//
// A socket in Go's poller wakes a thread for every datagram sent or received, even while
// its reader is busy. Behind a Set of its own it wakes one only when asked to.
package epoll

import (
	"errors"
	"os"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Set is an epoll instance that is itself in Go's poller.
type Set struct {
	file *os.File
	raw  syscall.RawConn
	fd   int
}

// New returns an empty Set.
func New() (*Set, error) {
	fd, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("epoll_create1", err)
	}
	if err := unix.SetNonblock(fd, true); err != nil {
		return nil, errors.Join(err, unix.Close(fd))
	}
	s := &Set{file: os.NewFile(uintptr(fd), "epoll"), fd: fd}
	s.raw, err = s.file.SyscallConn()
	return s, err
}

// Control adds, changes or removes fd. The caller makes sure that the Set is still open.
// Like Ready it bypasses the scheduler, whose monitor thread an ordinary call would wake.
func (s *Set) Control(op, fd int, events uint32) error {
	event := unix.EpollEvent{Events: events, Fd: int32(fd)}
	if _, _, errno := unix.RawSyscall6(unix.SYS_EPOLL_CTL, uintptr(s.fd), uintptr(op), uintptr(fd), uintptr(unsafe.Pointer(&event)), 0, 0); errno != 0 {
		return errno
	}
	return nil
}

// Ready returns the first part of events, filled without blocking. It is for Park's done to call.
func (s *Set) Ready(events []unix.EpollEvent) []unix.EpollEvent {
	n, _, errno := unix.RawSyscall6(unix.SYS_EPOLL_PWAIT, uintptr(s.fd), uintptr(unsafe.Pointer(&events[0])), uintptr(len(events)), 0, 0, 0)
	if errno != 0 {
		return nil
	}
	return events[:n]
}

// Park calls done, and again after each event, until it returns true or Interrupt is called.
// It returns false once the Set is closed.
func (s *Set) Park(done func(uintptr) bool) bool {
	err := s.raw.Read(done)
	if timeout, ok := err.(interface{ Timeout() bool }); ok && timeout.Timeout() {
		err = s.file.SetReadDeadline(time.Time{})
	}
	return err == nil
}

// Interrupt ends the current or the next Park, with no system call.
func (s *Set) Interrupt() {
	_ = s.file.SetReadDeadline(time.Unix(1, 0)) // fails only once closed
}

// Close ends Park, and waits for a running done.
func (s *Set) Close() error { return s.file.Close() }
