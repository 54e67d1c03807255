package receive

import (
	"bytes"
	"slices"
	"sync/atomic"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// Task is work that follows a batch, and needs every lock to be free. Its owner sees to it
// that it is not started again while it runs.
type Task struct {
	Run func() Work
	// User says that it calls the user's code, which may be slow or block.
	User bool

	probation atomic.Int64 // quick calls that it must make before it runs on a Loop again
	detached  func()       // bound once, so that Go allocates nothing
}

// Slow reports whether the task has been slow, and so runs apart from the Loop.
func (t *Task) Slow() bool { return t.probation.Load() > 0 }

// Work is what one run of a Task did.
type Work struct{ Calls, Bytes int }

// Schedule has a task run after the present batch. It is for the Consumer to call.
func (l *Loop) Schedule(t *Task) { l.tasks = append(l.tasks, t) }

// Postpone gives the Consumer a copy of the present datagram again, as a batch of its own, after the
// tasks that are scheduled. It is for the Consumer to call, on a datagram with nothing attached.
func (l *Loop) Postpone(datagram []byte, from wire.Locator) {
	kept := bytes.Clone(datagram)
	l.Schedule(&Task{Run: func() Work {
		l.mu.Lock()
		defer l.mu.Unlock()
		now, earlier := l.group.clock.Now(), len(l.tasks)
		l.consumer.Datagram(kept, from, now)
		l.consumer.EndBatch(now)
		// This may not be the Loop's goroutine, and that one may be asleep.
		for _, t := range l.tasks[earlier:] {
			l.group.Go(t)
		}
		l.tasks = slices.Delete(l.tasks, earlier, len(l.tasks))
		return Work{Calls: 1}
	}})
}

// nextTask returns the oldest scheduled task, or nil. The lock is held.
func (l *Loop) nextTask() *Task {
	if l.taken == len(l.tasks) {
		l.tasks, l.taken = l.tasks[:0], 0
		return nil
	}
	t := l.tasks[l.taken]
	l.tasks[l.taken] = nil
	l.taken++
	return t
}

// Go runs a task on a goroutine of its own.
func (g *Group) Go(t *Task) {
	if t.detached == nil {
		t.detached = func() { g.run(t, g.clock.Now()) }
	}
	go t.detached()
}

// run is the one place that calls a task. It times those of the user's.
func (g *Group) run(t *Task, began clock.Time) {
	work := t.Run()
	if !t.User || work.Calls == 0 {
		return
	}
	took, probation := g.clock.Now().Sub(began), t.probation.Load()
	if took > SlowTask+time.Duration(work.Calls)*timePerCall+time.Duration(work.Bytes) {
		units := took.Seconds() / SlowTask.Seconds()
		t.probation.Store(max(probation, int64(min(probationCalls*units*units, maxProbation))))
	} else if probation > 0 {
		t.probation.Store(probation - int64(work.Calls))
	}
}

// watchdog replaces the Loop's goroutine when a task of the user's keeps it too long.
type watchdog struct {
	// inTask is when the goroutine entered such a task, or zero. Whoever clears it goes on receiving.
	inTask    atomic.Int64
	lastEntry atomic.Int64 // its last value
	// sparseEntry is when a task last began after a whole watchdogPeriod without one.
	sparseEntry atomic.Int64
	timer       *clock.Timer
}

// runTask reports whether the caller is still the Loop's goroutine afterwards.
func (l *Loop) runTask(t *Task, now clock.Time) bool {
	switch {
	case !t.User:
		l.group.run(t, now)
		return true
	case t.Slow():
		l.group.Go(t)
		return true
	}
	// Each entry has its own value, even when the clock stands still.
	entered := max(int64(now), l.lastEntry.Load()+1)
	if entered-l.lastEntry.Swap(entered) >= int64(watchdogPeriod) {
		l.sparseEntry.Store(entered)
	}
	l.inTask.Store(entered)
	check := clock.Time(entered).Add(watchdogPeriod)
	l.timer.FireBy(check)
	l.group.run(t, now)
	if !l.inTask.CompareAndSwap(entered, 0) {
		return false
	}
	l.timer.FireNear(check, watchdogPeriod/2) // only now, since it may take a system call
	return true
}

func (l *Loop) checkTask(now clock.Time) {
	l.replace(now - clock.Time(SlowTask))
	if l.inTask.Load() != 0 {
		l.timer.FireBy(now.Add(SlowTask))
	}
}

// replace starts a new goroutine if the present one has been in a task of the user's since a time.
func (l *Loop) replace(since clock.Time) {
	if entered := l.inTask.Load(); entered != 0 && clock.Time(entered) <= since && l.inTask.CompareAndSwap(entered, 0) {
		go l.run() // it inherits the old one's place in Group.goroutines
	}
}

// restWatchdog calls the watchdog off if tasks are so sparse that it would wake us before the next.
func (l *Loop) restWatchdog(now clock.Time) {
	if now.Sub(clock.Time(l.sparseEntry.Load())) < watchdogPeriod/2 {
		l.timer.Stop()
	}
}
