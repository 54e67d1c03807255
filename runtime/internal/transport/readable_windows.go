package transport

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

var wsaPoll = windows.NewLazySystemDLL("ws2_32.dll").NewProc("WSAPoll")

// readable reports whether a datagram waits in a socket. It does not block.
func readable(socket uintptr) bool {
	const pollRdNorm = 0x0100
	request := struct { // a WSAPOLLFD
		socket          uintptr
		events, revents int16
	}{socket: socket, events: pollRdNorm}
	ready, _, _ := syscall.SyscallN(wsaPoll.Addr(), uintptr(unsafe.Pointer(&request)), 1, 0)
	return int32(ready) > 0
}
