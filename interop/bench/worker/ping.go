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

// trips are the times, of round trips or of one way, since the last mark.
type trips struct {
	mu    sync.Mutex
	times []time.Duration
}

func (t *trips) reserve() { t.times = make([]time.Duration, 0, 1<<22) }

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

// preparePing times round trips. One ends when every peer has answered.
func (w *worker[T, P]) preparePing() (start func()) {
	w.trips.reserve()
	w.join("Ping", "Pong")

	epoch := time.Now()
	var sentAt, answers atomic.Int64
	var awaited atomic.Uint32
	send := func(ping *source[T]) {
		answers.Store(0)
		sentAt.Store(int64(time.Since(epoch)))
		ping.send(w.writers[0], 0, awaited.Add(1))
	}
	next := w.newSource(new(T), w.baggage)
	w.receive(func(pong *T) {
		trip := time.Since(epoch) - time.Duration(sentAt.Load())
		seq, _, baggage := P(pong).Members()
		if *seq != awaited.Load() {
			return
		}
		if !intact(*baggage, *seq, w.reply) {
			w.gaps.Add(1)
		}
		if answers.Add(1) != int64(w.peers) {
			return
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
		ping := w.newSource(new(T), w.baggage)
		if w.rate == 0 {
			send(ping)
			return
		}
		period := time.Second / time.Duration(w.rate)
		go pace(period, period, func(uint64) { send(ping) })
	}
}

// pong sends each sample back, or if the reply has another size, checks it and answers.
func (w *worker[T, P]) pong() {
	w.join("Pong", "Ping")
	if w.reply == w.baggage {
		w.receive(func(v *T) { cli.Check(w.writers[0].Write(ctx, v)) })
		return
	}
	answer := w.newSource(new(T), w.reply)
	answer.loaned = false
	w.receive(func(v *T) {
		seq, _, baggage := P(v).Members()
		if !intact(*baggage, *seq, w.baggage) {
			w.gaps.Add(1)
		}
		answer.send(w.writers[0], 0, *seq)
	})
}

// pace calls tick from a kernel timer, as the C twin does, with the number of periods that have passed.
// A time.Ticker wakes several threads for each tick, which would be counted as the cost of DDS.
func pace(first, period time.Duration, tick func(ticks uint64)) {
	fd := cli.Must(unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK))
	setting := unix.ItimerSpec{Interval: unix.NsecToTimespec(int64(period)), Value: unix.NsecToTimespec(int64(first))}
	cli.Check(unix.TimerfdSettime(fd, 0, &setting, nil))
	var ticks uint64
	cli.Check(cli.Must(os.NewFile(uintptr(fd), "timer").SyscallConn()).Read(func(fd uintptr) bool {
		if _, _, errno := unix.RawSyscall(unix.SYS_READ, fd, uintptr(unsafe.Pointer(&ticks)), 8); errno == 0 {
			tick(ticks)
		}
		return false
	}))
}
