package clock

import (
	"container/heap"
	"sync"
	"sync/atomic"
	"time"
)

const infinite = time.Duration(Never)

// Scheduler runs timers from one heap on one goroutine. With none due it does not wake.
type Scheduler struct {
	Clock
	done chan struct{}

	mu      sync.Mutex
	timers  timerHeap
	alarm   Alarm
	alarmAt Time
	closed  bool
}

// NewScheduler starts a scheduler, which Close ends along with its alarm.
func NewScheduler(alarm Alarm) *Scheduler {
	s := &Scheduler{Clock: New(), done: make(chan struct{}), alarm: alarm, alarmAt: Never}
	go s.run()
	return s
}

// Close waits for a running timer and starts no other.
func (s *Scheduler) Close() {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	s.alarm.Close()
	<-s.done
}

func (s *Scheduler) run() {
	defer close(s.done)
	for s.alarm.Wait() {
		for t, now := s.popDue(); t != nil; t, now = s.popDue() {
			t.fire(now)
		}
	}
}

// popDue removes a timer that is due, or else sets the alarm for the next.
func (s *Scheduler) popDue() (*Timer, Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.Now()
	if s.closed || len(s.timers) == 0 || s.timers[0].when() > now {
		s.alarmAt = Never // it has rung
		s.setAlarm()
		return nil, now
	}
	t := s.timers[0]
	t.place(Never)
	s.alarmAt = 0
	return t, now
}

// setAlarm does nothing while timers are being run, which a zero alarmAt shows.
func (s *Scheduler) setAlarm() {
	at, d := Never, infinite
	if len(s.timers) != 0 {
		at = s.timers[0].when()
	}
	if at == s.alarmAt || s.alarmAt == 0 || s.closed {
		return
	}
	if s.alarmAt = at; at != Never {
		d = at.Sub(s.Now())
	}
	s.alarm.Set(d)
}

// Timer calls a function on the scheduler's goroutine. It may do so before there is work,
// since the data path seldom troubles to put it off; the function then sets it again.
type Timer struct {
	scheduler *Scheduler
	fire      func(now Time)
	at        atomic.Int64
	index     int
}

// NewTimer returns a timer that is not set. fire must not block.
func (s *Scheduler) NewTimer(fire func(now Time)) *Timer {
	t := &Timer{scheduler: s, fire: fire}
	t.at.Store(int64(Never))
	return t
}

func (t *Timer) when() Time { return Time(t.at.Load()) }

// FireBy makes the timer fire no later than at.
func (t *Timer) FireBy(at Time) { t.FireNear(at, infinite) }

// FireNear is like FireBy, and also puts the timer off if it would fire more than slack early.
// That costs less than waking in vain.
func (t *Timer) FireNear(at Time, slack time.Duration) {
	if early := at.Sub(t.when()); early < 0 || early > slack {
		t.move(at, slack)
	}
}

func (t *Timer) move(at Time, slack time.Duration) {
	s := t.scheduler
	s.mu.Lock()
	defer s.mu.Unlock()
	if early := at.Sub(t.when()); early < 0 || early > slack {
		t.place(at)
		s.setAlarm()
	}
}

// Stop unsets the timer. A call that has begun may still be running.
func (t *Timer) Stop() { t.FireNear(Never, 0) }

func (t *Timer) place(at Time) {
	timers := &t.scheduler.timers
	switch was := Time(t.at.Swap(int64(at))); {
	case was == Never:
		heap.Push(timers, t)
	case at == Never:
		heap.Remove(timers, t.index)
	default:
		heap.Fix(timers, t.index)
	}
}

type timerHeap []*Timer

func (h timerHeap) Len() int           { return len(h) }
func (h timerHeap) Less(i, j int) bool { return h[i].when() < h[j].when() }

func (h timerHeap) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].index, h[j].index = i, j
}

func (h *timerHeap) Push(x any) {
	t := x.(*Timer)
	t.index = len(*h)
	*h = append(*h, t)
}

func (h *timerHeap) Pop() any {
	last := len(*h) - 1
	t := (*h)[last]
	(*h)[last] = nil
	*h = (*h)[:last]
	return t
}
