package receive

import (
	"math"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/zdds-go/zdds/runtime/internal/buffer"
	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// Loop receives from one source.
type Loop struct {
	group       *Group
	source      transport.Source
	attachments transport.Attachments // nil if the source has none
	consumer    Consumer
	pollable    bool // busy polling can pay
	receive     func([]byte, wire.Locator)

	mu    sync.Mutex
	batch batch
	tasks []*Task
	taken int // of tasks

	// recentBytes is what has come since the source last ran dry for long.
	recentBytes atomic.Int32

	watchdog
	callers callers
}

// batch describes the datagrams of the latest poll that found any.
type batch struct {
	began clock.Time
	bytes int
	woke  bool // it woke a goroutine
}

func newLoop(g *Group, source transport.Source) *Loop {
	l := &Loop{group: g, source: source, pollable: source.Spinnable() && g.polling != PollNever && runtime.GOMAXPROCS(0) > 1}
	l.attachments, _ = source.(transport.Attachments)
	l.receive = l.datagram
	l.timer = g.clock.NewTimer(l.checkTask)
	l.callers.stopped = make(chan struct{}, 1)
	l.callers.idle = g.clock.NewTimer(func(clock.Time) { l.handBack() })
	return l
}

func (l *Loop) datagram(datagram []byte, from wire.Locator) {
	if l.batch.bytes == 0 {
		l.batch.began = l.group.clock.Now()
	}
	l.batch.bytes += len(datagram) + len(l.Attached().Contents()) + 1
	l.consumer.Datagram(datagram, from, l.batch.began)
}

// Attached returns the payload that came with the present datagram, or nil. It is for the Consumer to call.
func (l *Loop) Attached() *buffer.Buffer {
	if l.attachments == nil {
		return nil
	}
	return l.attachments.Attached()
}

// poll takes in a batch, and reports whether there was one. The lock is held.
func (l *Loop) poll() bool {
	previous := l.batch.began
	l.batch.bytes, l.batch.woke = 0, false
	if !l.source.Poll(l.receive) {
		return false
	}
	recent := int64(l.batch.bytes)
	if l.batch.began.Sub(previous) < pollTime/2 {
		recent += int64(l.recentBytes.Load()) * 15 / 16
	}
	l.recentBytes.Store(int32(min(recent, math.MaxInt32)))
	l.batch.woke = l.consumer.EndBatch(l.batch.began)
	return true
}

// run is the Loop's goroutine, until the source closes or another takes its place.
func (l *Loop) run() {
	var (
		busy            BusyPoll
		idleSince, last clock.Time
	)
	for {
		l.mu.Lock()
		found := l.poll()
		batch := l.batch
		now, current := batch.began, found && batch.bytes <= smallBatch
		for t := l.nextTask(); t != nil; t = l.nextTask() {
			l.mu.Unlock()
			if !current {
				now = l.group.clock.Now()
			}
			if !l.runTask(t, now) {
				return
			}
			current = false
			l.mu.Lock()
		}
		l.mu.Unlock()

		previous := last
		now = l.group.clock.Now()
		last = now
		if found {
			busy.stop(true)
			busy.Waited(idleSince, batch.began)
			idleSince = now
			if l.pollable && busy.start(l, false, now) && batch.woke {
				runtime.Gosched() // a goroutine that was just woken would have to wait behind this one
			}
		}
		if l.pollable && l.waitForCallers() {
			busy.stop(false)
			continue
		}
		// After a long wait a second batch is unlikely, and Wait looks for one anyway.
		if busy.again(l, previous, now) || found && busy.lastWait < pollTime+wakeTime {
			continue
		}
		l.restWatchdog(now)
		if !l.hold(now.Sub(idleSince)) && !l.source.Wait() {
			l.group.goroutines.Done()
			return
		}
	}
}
