//go:build !zdds_portable

package transport

import (
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/zdds-go/zdds/runtime/internal/poller"
)

// waiter lets a goroutine sleep until a socket has a datagram.
//
// A socket in Go's poller wakes a thread for every datagram sent or received, even while its
// reader is busy. So the poller is given an epoll set, which holds the socket only while
// traffic is sparse. A wake-up then needs no system call to collect or to renew it.
type waiter struct {
	set           *poller.File
	setFD, socket int

	mu        sync.Mutex
	waiting   bool
	closed    bool
	pollsLeft atomic.Int32 // before the socket leaves the set; zero while it is out
}

func newWaiter(socket int) (*waiter, error) {
	set, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("epoll_create1", err)
	}
	if _, err := unix.FcntlInt(uintptr(set), unix.F_SETFL, unix.O_NONBLOCK); err != nil {
		return nil, errors.Join(os.NewSyscallError("fcntl", err), unix.Close(set))
	}
	w := &waiter{setFD: set, socket: socket}
	w.set, err = poller.Adopt(set, "epoll")
	if err != nil {
		return nil, err
	}
	return w, nil
}

func (w *waiter) Wait() bool {
	if !w.enter() {
		return w.pause()
	}
	// Asking the set, not the socket, also clears its record of the last datagram.
	open := w.set.Sleep(epollReady)
	w.mu.Lock()
	w.waiting = false
	w.mu.Unlock()
	return open
}

// enter reports whether the socket is in the set.
func (w *waiter) enter() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return false
	}
	if w.pollsLeft.Load() == 0 {
		if errno := epollControl(w.setFD, unix.EPOLL_CTL_ADD, w.socket); errno != 0 {
			return false
		}
	}
	w.waiting = true
	w.pollsLeft.Store(busyPolls)
	return true
}

// pause stands in for waiting while the system has no memory for a watch.
func (w *waiter) pause() bool {
	w.mu.Lock()
	closed := w.closed
	w.mu.Unlock()
	if !closed {
		time.Sleep(time.Millisecond)
	}
	return !closed
}

// polled takes the socket out of the set once it is being polled and not waited for.
func (w *waiter) polled() {
	if w.pollsLeft.Load() == 0 {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.waiting || w.closed {
		return
	}
	left := w.pollsLeft.Add(-1)
	if left == 0 {
		_ = epollControl(w.setFD, unix.EPOLL_CTL_DEL, w.socket) // it is known to be there
	}
}

// endWaits comes before the socket is closed.
func (w *waiter) endWaits() error {
	w.mu.Lock()
	w.closed = true
	w.mu.Unlock()
	return w.set.Close()
}
