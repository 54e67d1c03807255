package poller

import "golang.org/x/sys/unix"

// Yield lets another process have this core, for a caller that is busy polling. The call is raw
// because it usually returns at once.
func Yield() { _, _, _ = unix.RawSyscall(unix.SYS_SCHED_YIELD, 0, 0, 0) }
