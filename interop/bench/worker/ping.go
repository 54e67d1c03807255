//go:build interop

package main

import (
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/zdds-go/zdds/interop/peers/cli"
)

// trips are the round trips since the last mark.
type trips struct {
	mu    sync.Mutex
	times []time.Duration
}

func (t *trips) add(trip time.Duration) {
	t.mu.Lock()
	if len(t.times) < cap(t.times) {
		t.times = append(t.times, trip)
	}
	t.mu.Unlock()
}

func (t *trips) summarize() (p50, p99 time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if n := len(t.times); n > 0 {
		slices.Sort(t.times)
		p50, p99 = t.times[n/2], t.times[n*99/100]
	}
	t.times = t.times[:0]
	return p50, p99
}

func (w *worker[T, P]) preparePing() (start func()) {
	w.trips.times = make([]time.Duration, 0, 1<<22)
	w.join("Ping", "Pong")

	epoch := time.Now()
	var sentAt atomic.Int64
	var awaited atomic.Uint32
	send := func(ping *T) {
		seq, _, _ := P(ping).Members()
		*seq = awaited.Add(1)
		sentAt.Store(int64(time.Since(epoch)))
		cli.Check(w.writers[0].Write(ctx, ping))
	}
	next := w.newValue()
	w.receive(func(pong *T) {
		trip := time.Since(epoch) - time.Duration(sentAt.Load())
		seq, _, baggage := P(pong).Members()
		if *seq != awaited.Load() {
			return
		}
		if len(*baggage) != w.baggage {
			w.gaps.Add(1)
		}
		w.trips.add(trip)
		if w.samples.Add(1) == 1 {
			announce("running")
		}
		if w.rate == 0 {
			send(next)
		}
	})
	return func() {
		ping := w.newValue()
		if w.rate == 0 {
			send(ping)
			return
		}
		go pace(time.Second/time.Duration(w.rate), func() { send(ping) })
	}
}

// pace calls tick from a kernel timer, as the C twin does. A time.Ticker wakes several threads
// for each tick, which would be counted as the cost of DDS.
func pace(period time.Duration, tick func()) {
	fd := cli.Must(unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK))
	every := unix.NsecToTimespec(int64(period))
	cli.Check(unix.TimerfdSettime(fd, 0, &unix.ItimerSpec{Interval: every, Value: every}, nil))
	var ticks uint64
	cli.Check(cli.Must(os.NewFile(uintptr(fd), "timer").SyscallConn()).Read(func(fd uintptr) bool {
		if _, _, errno := unix.RawSyscall(unix.SYS_READ, fd, uintptr(unsafe.Pointer(&ticks)), 8); errno == 0 {
			tick()
		}
		return false
	}))
}
