package poller

import (
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// holdLimit is how long Hold can put off the garbage collector, or a Close, if no signal ends it first.
const holdLimit = 10 * time.Millisecond

// Hold sleeps in the kernel until a descriptor can be read, for a few milliseconds at most. The call
// is raw, so the goroutine keeps its processor, and runs at once when it wakes however busy the others are.
func Hold(fd uintptr) (readable bool) {
	event, limit := unix.PollFd{Fd: int32(fd), Events: unix.POLLIN}, unix.NsecToTimespec(int64(holdLimit))
	_, _, _ = unix.RawSyscall6(unix.SYS_PPOLL, uintptr(unsafe.Pointer(&event)), 1, uintptr(unsafe.Pointer(&limit)), 0, 0, 0)
	return event.Revents&unix.POLLIN != 0
}
