// Package poller parks goroutines on descriptors, in Go's poller, and leaves the reading to them.
// Its users make raw system calls, since an ordinary one wakes the runtime's monitor thread.
//
// It has no goroutine and no lock. Park and Sleep block, and Close waits for their callbacks.
package poller

import (
	"errors"
	"os"
	"syscall"
	"time"
)

// File is a descriptor in Go's poller, which is told of each event once.
type File struct {
	file *os.File
	raw  syscall.RawConn

	ready, once func(uintptr) bool // Sleep's, kept here so that it allocates nothing
}

// Adopt takes over a descriptor that does not block, and closes it on failure.
func Adopt(fd int, name string) (*File, error) {
	f := &File{file: os.NewFile(uintptr(fd), name)}
	f.raw, _ = f.file.SyscallConn() // it fails only for a nil file
	f.once = func(fd uintptr) bool {
		ready := f.ready
		f.ready = nil
		return ready == nil || ready(fd)
	}
	// Only a file that the poller has taken can have a deadline.
	if f.file.SetReadDeadline(time.Time{}) != nil {
		return nil, errors.Join(errors.New("the system can watch no more descriptors (fs.epoll.max_user_watches)"), f.Close())
	}
	return f, nil
}

// Park calls done, and again after each event, until it returns true or Interrupt is called.
// Events from before the first call are forgotten. It returns false once the File is closed.
func (f *File) Park(done func(fd uintptr) bool) bool {
	err := f.raw.Read(done)
	if timeout, ok := err.(interface{ Timeout() bool }); ok && timeout.Timeout() {
		err = f.file.SetReadDeadline(time.Time{})
	}
	return err == nil
}

// Sleep is Park until the next event, unless ready reports that there is no need to wait.
// One goroutine sleeps at a time.
func (f *File) Sleep(ready func(fd uintptr) bool) bool {
	f.ready = ready
	return f.Park(f.once)
}

// Control calls use with the descriptor, unless the File is closed.
func (f *File) Control(use func(fd uintptr)) {
	_ = f.raw.Control(use) // it fails only once closed
}

// Interrupt ends the current or the next Park, with no system call.
func (f *File) Interrupt() {
	_ = f.file.SetReadDeadline(time.Unix(1, 0)) // it fails only once closed
}

// Close ends Park, and waits for a running done.
func (f *File) Close() error { return f.file.Close() }
