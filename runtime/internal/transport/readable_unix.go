//go:build unix && (!linux || zdds_portable)

package transport

import (
	"errors"

	"golang.org/x/sys/unix"
)

// readable reports whether a datagram waits in a socket. It does not block.
func readable(socket uintptr) bool {
	for {
		ready, err := unix.Poll([]unix.PollFd{{Fd: int32(socket), Events: unix.POLLIN}}, 0)
		if !errors.Is(err, unix.EINTR) {
			return ready > 0
		}
	}
}
