package poller

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/sys/unix"
)

func TestHoldShortensItsThreadsTimeSliceOnlyWhileItSleeps(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	before, thread := schedAttr(), unix.Gettid()
	if before.Policy != unix.SCHED_NORMAL || before.Runtime <= uint64(shortSlice) {
		t.Skip("this thread has no time slice to shorten")
	}
	bell, err := unix.Eventfd(0, unix.EFD_CLOEXEC)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = unix.Close(bell) }()

	var over atomic.Bool
	var watcher sync.WaitGroup
	watcher.Go(func() {
		for !over.Load() {
			if a, err := unix.SchedGetAttr(thread, 0); err == nil && a.Runtime == uint64(shortSlice) {
				_, _ = unix.Write(bell, []byte{1, 0, 0, 0, 0, 0, 0, 1})
				return
			}
		}
	})
	seen := false
	for tries := 0; tries < 1000 && !seen; tries++ {
		seen = Hold(uintptr(bell))
	}
	over.Store(true)
	watcher.Wait()
	if after := schedAttr(); !seen || after != before {
		t.Errorf("a short slice was seen: %v; the thread had %+v, and is left with %+v", seen, before, after)
	}
}
