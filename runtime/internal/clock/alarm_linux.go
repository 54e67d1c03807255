//go:build !zdds_portable

package clock

import (
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/zdds-go/zdds/runtime/internal/poller"
)

// timerFile is a timerfd in Go's poller. One of Go's own timers is rounded up to a
// millisecond and wakes several threads, which at 100 samples a second costs more than the
// samples do. The system calls here never block, and are raw so as to wake no thread either.
type timerFile struct {
	file  *poller.File
	fd    uintptr
	rung  func(uintptr) bool
	count uint64
}

// SystemAlarm returns the cheapest alarm that the system has.
func SystemAlarm() (Alarm, error) {
	fd, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("timerfd_create", err)
	}
	t := &timerFile{fd: uintptr(fd)}
	t.file, err = poller.Adopt(fd, "timer")
	if err != nil {
		return nil, err
	}
	t.rung = func(fd uintptr) bool {
		_, _, errno := unix.RawSyscall(unix.SYS_READ, fd, uintptr(unsafe.Pointer(&t.count)), unsafe.Sizeof(t.count))
		return errno == 0
	}
	return t, nil
}

func (t *timerFile) Set(d time.Duration) {
	var setting unix.ItimerSpec
	if d != infinite {
		// Zero would clear it, and an hour fits a 32-bit system's seconds.
		setting.Value = unix.NsecToTimespec(int64(min(max(d, 1), time.Hour)))
	}
	_, _, _ = unix.RawSyscall6(unix.SYS_TIMERFD_SETTIME, t.fd, 0, uintptr(unsafe.Pointer(&setting)), 0, 0, 0) // the arguments are valid
}

func (t *timerFile) Wait() bool { return t.file.Park(t.rung) }
func (t *timerFile) Close()     { _ = t.file.Close() }
