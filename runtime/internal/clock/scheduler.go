package clock

import (
	"container/heap"
	"sync"
	"sync/atomic"
	"time"
)

// Scheduler runs timers from one heap on one goroutine. With none due it does not wake.
type Scheduler struct {
	Clock
	mu     sync.Mutex
	timers timerHeap
	alarm  *time.Timer
	stop   chan struct{}
	done   chan struct{}
}

// NewScheduler starts a scheduler, which Close ends.
func NewScheduler() *Scheduler {
	s := &Scheduler{Clock: New(), alarm: time.NewTimer(time.Hour), stop: make(chan struct{}), done: make(chan struct{})}
	s.alarm.Stop()
	go s.run()
	return s
}

// Close waits for a running timer and starts no other.
func (s *Scheduler) Close() {
	close(s.stop)
	<-s.done
	s.alarm.Stop()
}

func (s *Scheduler) run() {
	defer close(s.done)
	for {
		select {
		case <-s.stop:
			return
		case <-s.alarm.C:
		}
		for t, now := s.popDue(); t != nil; t, now = s.popDue() {
			t.fire(now)
			select {
			case <-s.stop:
				return
			default:
			}
		}
	}
}

// popDue removes a timer that is due, or else sets the alarm for the next.
func (s *Scheduler) popDue() (*Timer, Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.Now()
	if len(s.timers) == 0 {
		return nil, now
	}
	t := s.timers[0]
	if t.when() > now {
		s.alarm.Reset(t.when().Sub(now))
		return nil, now
	}
	t.remove()
	return t, now
}

// Timer calls a function on the scheduler's goroutine. It can only be brought forward,
// so the data path seldom takes the scheduler's lock; a function that is called before
// it has work to do sets its timer again.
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
func (t *Timer) FireBy(at Time) {
	if at < t.when() {
		t.advance(at)
	}
}

func (t *Timer) advance(at Time) {
	s := t.scheduler
	s.mu.Lock()
	defer s.mu.Unlock()
	was := t.when()
	if at >= was {
		return
	}
	t.at.Store(int64(at))
	if was == Never {
		heap.Push(&s.timers, t)
	} else {
		heap.Fix(&s.timers, t.index)
	}
	if t.index == 0 {
		s.alarm.Reset(at.Sub(s.Now()))
	}
}

// Stop unsets the timer. A call that has begun may still be running.
func (t *Timer) Stop() {
	t.scheduler.mu.Lock()
	defer t.scheduler.mu.Unlock()
	if t.when() != Never {
		t.remove()
	}
}

func (t *Timer) remove() {
	heap.Remove(&t.scheduler.timers, t.index)
	t.at.Store(int64(Never))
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
