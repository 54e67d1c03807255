package shm

import (
	"errors"

	"golang.org/x/sys/unix"
)

var errFewDescriptors = errors.New("the process has a third of its allowed files open (ulimit -n), and the rest are left to the program")

// claim returns an error, and closes a new descriptor, unless shared memory may keep that. It is
// optional, and a link takes three, so it keeps only those among the lowest of what the process may
// open. The system gives out the lowest free number, so that also counts the program's own.
func claim(fd int) error {
	var limit unix.Rlimit
	err := unix.Getrlimit(unix.RLIMIT_NOFILE, &limit)
	if err == nil && uint64(fd) >= limit.Cur/descriptorShare {
		_ = unix.Close(fd) // nothing has been written to it
		return errFewDescriptors
	}
	return nil
}
