package poller

import (
	"runtime"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	// holdLimit is how long Hold can put off the garbage collector, or a Close, if no signal ends it first.
	holdLimit = 10 * time.Millisecond
	// shortSlice is the least time slice that Linux allows.
	shortSlice = 100 * time.Microsecond
)

// Hold sleeps in the kernel until a descriptor can be read, for a few milliseconds at most. The call
// is raw, so the goroutine keeps its processor, and runs at once when it wakes however busy the others are.
func Hold(fd uintptr) (readable bool) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	// From Linux 6.12, a thread that wakes preempts one with a longer time slice, and need not wait
	// for that to run out. Earlier kernels report no slice.
	usual := schedAttr()
	if usual.Policy == unix.SCHED_NORMAL && usual.Runtime > uint64(shortSlice) {
		short := usual
		short.Runtime = uint64(shortSlice)
		setSchedAttr(&short)
		defer setSchedAttr(&usual)
	}
	event, limit := unix.PollFd{Fd: int32(fd), Events: unix.POLLIN}, unix.NsecToTimespec(int64(holdLimit))
	_, _, _ = unix.RawSyscall6(unix.SYS_PPOLL, uintptr(unsafe.Pointer(&event)), 1, uintptr(unsafe.Pointer(&limit)), 0, 0, 0)
	return event.Revents&unix.POLLIN != 0
}

// schedAttr returns how the calling thread is scheduled, or zero if the kernel will not say.
// It and setSchedAttr are raw calls too, since package unix's could lose the processor.
func schedAttr() (a unix.SchedAttr) {
	_, _, _ = unix.RawSyscall6(unix.SYS_SCHED_GETATTR, 0, uintptr(unsafe.Pointer(&a)), unix.SizeofSchedAttr, 0, 0, 0)
	return a
}

func setSchedAttr(a *unix.SchedAttr) {
	_, _, _ = unix.RawSyscall(unix.SYS_SCHED_SETATTR, 0, uintptr(unsafe.Pointer(a)), 0)
}
