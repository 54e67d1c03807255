package clock

import (
	"container/heap"
	"math/bits"
	"sync"
	"sync/atomic"
	"time"
)

const (
	infinite = time.Duration(Never)
	// A timer that fires this late shows that the whole process was paused, not merely busy.
	pauseThreshold = 250 * time.Millisecond
	// One that is this late has waited for a time slice to end.
	lateThreshold = 2 * time.Millisecond
)

// Scheduler keeps timers in one heap, and does not wake while none is due. Its goroutine only
// starts workers, which call the timers' functions. While more are due a spare worker is always
// on its way, so a function that waits for a lock or a socket delays no other.
type Scheduler struct {
	Clock
	goroutines sync.WaitGroup
	resumed    atomic.Int64
	late       atomic.Uint32 // a bit for each of the latest alarms

	mu      sync.Mutex
	timers  timerHeap
	alarm   Alarm
	alarmAt Time
	// expected is when the alarm should ring: alarmAt, or when it was set if that was later.
	expected Time
	due      timerQueue
	spare    bool   // a worker has been started, and has yet to take a timer
	bound    func() // work, bound once so that starting it allocates nothing
	closed   bool
}

// NewScheduler starts a scheduler, which Close ends along with its alarm.
func NewScheduler(alarm Alarm) *Scheduler {
	s := &Scheduler{Clock: New(), alarm: alarm, alarmAt: Never, expected: Never}
	s.bound = s.work
	s.goroutines.Go(s.run)
	return s
}

// Close waits for the timers that are running, and starts no other.
func (s *Scheduler) Close() {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	s.alarm.Close()
	s.goroutines.Wait()
}

// Resumed returns when the process last woke from a pause, such as SIGSTOP or a breakpoint,
// or zero. It could hear nobody during the pause, so a peer's silence counts from then.
func (s *Scheduler) Resumed() Time { return Time(s.resumed.Load()) }

// Late reports whether a quarter of the last 16 alarms were heard milliseconds late.
// They wake a goroutine as datagrams do, so those have then been late too.
func (s *Scheduler) Late() bool { return bits.OnesCount16(uint16(s.late.Load())) >= 4 }

func (s *Scheduler) run() {
	for s.alarm.Wait() {
		s.startDue()
	}
}

// startDue starts the timers that are due, and sets the alarm for the next.
func (s *Scheduler) startDue() {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.Now()
	s.noticePause(now)
	late := s.late.Load() << 1
	if now.Sub(s.expected) > lateThreshold {
		late++
	}
	s.late.Store(late)
	for len(s.timers) != 0 && s.timers[0].when() <= now {
		t := s.timers[0]
		t.place(Never)
		if t.running {
			t.again = true
			continue
		}
		t.running = true
		s.due.push(t)
	}
	s.startSpare()
	s.alarmAt, s.expected = Never, Never // it has rung
	s.setAlarm()
}

func (s *Scheduler) startSpare() {
	if !s.due.empty() && !s.spare && !s.closed {
		s.spare = true
		s.goroutines.Add(1)
		go s.bound()
	}
}

// work calls timers until none is due.
func (s *Scheduler) work() {
	defer s.goroutines.Done()
	s.mu.Lock()
	s.spare = false
	for !s.due.empty() && !s.closed {
		t := s.due.pop()
		s.startSpare()
		s.mu.Unlock()
		t.fire(s.Now())
		s.mu.Lock()
		t.running, t.again = t.again, false
		if t.running {
			s.due.push(t)
		}
	}
	s.mu.Unlock()
}

func (s *Scheduler) noticePause(now Time) {
	if now.Sub(s.expected) > pauseThreshold {
		s.resumed.Store(int64(now))
	}
}

func (s *Scheduler) setAlarm() {
	at := Never
	if len(s.timers) != 0 {
		at = s.timers[0].when()
	}
	if at == s.alarmAt || s.closed {
		return
	}
	s.alarmAt = at
	if at == Never {
		s.expected = Never
		s.alarm.Set(infinite)
		return
	}
	now := s.Now()
	s.noticePause(now) // this goroutine may be the first to run after one
	s.expected = max(at, now)
	s.alarm.Set(at.Sub(now))
}

// Timer calls a function on a worker's goroutine, one call at a time. It may do so before there
// is work, since the data path seldom troubles to put it off; the function then sets it again.
type Timer struct {
	scheduler *Scheduler
	fire      func(now Time)
	at        atomic.Int64

	// The scheduler's lock guards these.
	index   int
	next    *Timer // in the queue of those that are due
	running bool   // or in that queue
	again   bool   // it fell due while running
}

// NewTimer returns a timer that is not set.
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
	was := Time(t.at.Swap(int64(at)))
	switch {
	case was == Never:
		heap.Push(timers, t)
	case at == Never:
		heap.Remove(timers, t.index)
	default:
		heap.Fix(timers, t.index)
	}
}
