package record

import (
	"time"

	"golang.org/x/sys/unix"
)

// sleepExactly blocks the thread, which the kernel wakes within some tens of microseconds. A signal ends it early.
func sleepExactly(d time.Duration) {
	if d > 0 {
		span := unix.NsecToTimespec(int64(d))
		_ = unix.Nanosleep(&span, nil) // the caller sleeps for what is left
	}
}
