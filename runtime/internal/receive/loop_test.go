package receive

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
	"github.com/zdds-go/zdds/runtime/internal/transport"
	"github.com/zdds-go/zdds/runtime/internal/wire"
)

// script is a Source that a test feeds, and the Consumer of its Loop. It runs in virtual time.
type script struct {
	*testing.T
	clock *clock.Scheduler
	group *Group
	loop  *Loop

	arrived chan byte
	wake    chan struct{}
	closed  chan struct{}
	// sleeps counts the Waits that found nothing, and yields the turns of busy polling.
	sleeps, yields atomic.Int32
	holds          atomic.Int32

	mu       sync.Mutex
	received []byte
	tasks    map[byte]*Task // scheduled by the datagram of that value
	early    map[byte]bool  // postponed the first time that they come
}

func withScript(t *testing.T, test func(*script)) { withPolling(t, PollWherePays, test) }

func withPolling(t *testing.T, polling Polling, test func(*script)) {
	withGroup(t, 2, polling, ReserveNever, test) // nothing polls with one processor
}

func withGroup(t *testing.T, processors int, polling Polling, reserving Reserving, test func(*script)) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(processors))
	synctest.Test(t, func(t *testing.T) {
		s := &script{
			T: t, clock: clock.NewScheduler(clock.RuntimeAlarm()), tasks: map[byte]*Task{},
			arrived: make(chan byte, 100), wake: make(chan struct{}, 1), closed: make(chan struct{}),
		}
		s.group = NewGroup(s.clock, []transport.Source{s}, polling, func(l *Loop) Consumer {
			s.loop = l
			return s
		})
		s.group.Reserve(reserving)
		s.group.Start()
		defer s.clock.Close()
		defer s.group.Close()
		defer close(s.closed)
		s.after(time.Second)
		test(s)
	})
}

func (s *script) Spinnable() bool { return true }

func (s *script) Hold() bool {
	s.holds.Add(1)
	return false
}

func (s *script) Yield() {
	s.yields.Add(1)
	time.Sleep(time.Microsecond)
}

func (s *script) Poll(receive func([]byte, wire.Locator)) bool {
	select {
	case b := <-s.arrived:
		receive([]byte{b}, wire.Locator{})
		return true
	default:
		return false
	}
}

func (s *script) Wait() bool {
	for len(s.arrived) == 0 {
		select {
		case <-s.wake:
			continue
		default:
		}
		s.sleeps.Add(1)
		select {
		case <-s.wake:
		case <-s.closed:
			return false
		}
	}
	return true
}

func (s *script) Datagram(datagram []byte, _ wire.Locator, _ clock.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.early[datagram[0]] {
		delete(s.early, datagram[0])
		s.loop.Schedule(&Task{Run: func() Work {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.received = append(s.received, 0)
			return Work{}
		}})
		s.loop.Postpone(datagram, wire.Locator{})
		datagram[0] = 0xff // the source uses its memory again
		return
	}
	s.received = append(s.received, datagram[0])
	if t := s.tasks[datagram[0]]; t != nil {
		s.loop.Schedule(t)
	}
}

func (s *script) EndBatch(clock.Time) bool { return false }

func (s *script) send(b byte) {
	s.arrived <- b
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *script) after(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (s *script) has(b byte) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Contains(s.received, b)
}

func (s *script) handle(b byte, handler func()) *Task {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tasks[b] = &Task{User: true, Run: func() Work {
		handler()
		return Work{Calls: 1}
	}}
	return s.tasks[b]
}

func (s *script) stream(count int, gap time.Duration) (sleeps, yields int32) {
	sleeps, yields = s.sleeps.Load(), s.yields.Load()
	for range count {
		s.send(0)
		s.after(gap)
	}
	return s.sleeps.Load() - sleeps, s.yields.Load() - yields
}

func TestPostponedDatagramComesAfterTheScheduledTasks(t *testing.T) {
	withScript(t, func(s *script) {
		s.early = map[byte]bool{1: true}
		s.send(1)
		s.after(time.Millisecond)
		if !slices.Equal(s.received, []byte{0, 1}) {
			t.Errorf("the order is %v", s.received)
		}
	})
}

func TestTaskOfAPostponedDatagramRunsThoughTheLoopSleeps(t *testing.T) {
	withScript(t, func(s *script) {
		var ran atomic.Bool
		s.early = map[byte]bool{1: true}
		s.handle(1, func() { ran.Store(true) })
		s.arrived <- 1
		s.loop.Poll(0)
		synctest.Wait()
		if !ran.Load() {
			t.Errorf("the task has not run, after %v", s.received)
		}
	})
}

func TestPacedStreamIsNotPolledFor(t *testing.T) {
	withScript(t, func(s *script) {
		s.handle(0, func() { time.Sleep(2 * time.Microsecond) })
		if sleeps, yields := s.stream(50, 20*time.Microsecond); sleeps != 50 || yields != 0 {
			t.Errorf("it took %d sleeps and %d turns of polling", sleeps, yields)
		}
	})
}

func TestSaturatedStreamIsPolledFor(t *testing.T) {
	withScript(t, func(s *script) {
		s.handle(0, func() { time.Sleep(15 * time.Microsecond) })
		if sleeps, yields := s.stream(50, 20*time.Microsecond); sleeps > 1 || yields == 0 {
			t.Errorf("it took %d sleeps and %d turns of polling", sleeps, yields)
		}
	})
}

func TestPollingAlwaysAndNever(t *testing.T) {
	withPolling(t, PollAlways, func(s *script) {
		if sleeps, _ := s.stream(5, time.Millisecond); sleeps != 0 {
			t.Errorf("always: a sparse stream took %d sleeps", sleeps)
		}
		if sleeps, _ := s.stream(1, time.Second); sleeps != 1 {
			t.Errorf("always: a second of silence took %d sleeps", sleeps)
		}
	})
	withPolling(t, PollNever, func(s *script) {
		s.handle(0, s.group.ExpectAnswer)
		if _, yields := s.stream(50, 20*time.Microsecond); yields != 0 {
			t.Errorf("never: an exchange took %d turns of polling", yields)
		}
	})
}

func TestLoopPollsForAnswersOnlyWhileWaitsAreShort(t *testing.T) {
	withScript(t, func(s *script) {
		s.handle(0, s.group.ExpectAnswer)
		if sleeps, yields := s.stream(50, time.Millisecond); sleeps != 50 || yields != 0 {
			t.Errorf("a sparse stream took %d sleeps and %d turns of polling", sleeps, yields)
		}
		if sleeps, yields := s.stream(50, 20*time.Microsecond); sleeps > 1 || yields == 0 {
			t.Errorf("a quick stream took %d sleeps and %d turns of polling", sleeps, yields)
		}
		s.after(pollTime)
		if _, yields := s.stream(1, time.Second); yields > int32(pollTime/time.Microsecond) {
			t.Errorf("a second of silence took %d turns of polling", yields)
		}
	})
}

func TestLoopPollsLongerForTheAnswerToACall(t *testing.T) {
	withScript(t, func(s *script) {
		s.handle(0, s.group.ExpectAnswer)
		if sleeps, _ := s.stream(50, callPollTime*3/4); sleeps != 50 {
			t.Errorf("late answers to samples took %d sleeps", sleeps)
		}
		s.handle(0, func() {
			s.group.ExpectAnswer()
			s.group.ExpectCall()
		})
		if sleeps, _ := s.stream(50, callPollTime*3/4); sleeps > 2 {
			t.Errorf("answers to calls took %d sleeps", sleeps)
		}
	})
}

func TestPollingThatFindsNothingIsGivenUp(t *testing.T) {
	withScript(t, func(s *script) {
		s.handle(0, s.group.ExpectAnswer)
		_, early := s.stream(20, pollTime+wakeTime/2)
		s.stream(200, pollTime+wakeTime/2)
		if _, late := s.stream(20, pollTime+wakeTime/2); early == 0 || late > early/3 {
			t.Errorf("it polled %d times at first, and %d times later", early, late)
		}
	})
}

func TestCallerReceivesForItselfAndHandsTheSourceBack(t *testing.T) {
	withScript(t, func(s *script) {
		var busy BusyPoll
		busy.Waited(1, 1)
		time.AfterFunc(20*time.Microsecond, func() { s.arrived <- 1 }) // which wakes nobody
		s.loop.PollUntil(&busy, true, s.clock.Now(), func(clock.Time) bool { return s.has(1) })
		if !s.has(1) {
			t.Fatal("the caller did not receive")
		}
		s.send(2)
		s.after(0)
		s.send(3)
		s.after(0)
		if s.has(3) {
			t.Error("the Loop did not leave the source to the caller")
		}
		s.after(callerGrace)
		if !s.has(3) {
			t.Error("the Loop did not take the source back")
		}
	})
}

func TestCallerNeverRunsATask(t *testing.T) {
	withScript(t, func(s *script) {
		release, ran := make(chan struct{}), make(chan struct{})
		s.handle(1, func() {
			<-release
			close(ran)
		})
		s.arrived <- 1
		s.loop.Poll(s.clock.Now())
		close(release)
		<-ran
		if s.loop.Poll(s.clock.Now()) {
			t.Error("callers are not held off after meeting a task")
		}
	})
}

func TestBlockedTaskLosesItsPlace(t *testing.T) {
	for name, rescue := range map[string]func(*script){
		"by the watchdog": func(s *script) { s.after(watchdogPeriod) },
		"by Replace": func(s *script) {
			s.group.Replace()
			s.after(0)
		},
	} {
		t.Run(name, func(t *testing.T) {
			withScript(t, func(s *script) {
				s.handle(1, func() { <-s.closed })
				s.send(1)
				s.send(2)
				s.after(0)
				if s.has(2) {
					t.Fatal("the task did not run on the Loop's goroutine")
				}
				rescue(s)
				if !s.has(2) {
					t.Error("nothing took over")
				}
			})
		})
	}
}

func TestSlowTaskEarnsItsWayBack(t *testing.T) {
	withScript(t, func(s *script) {
		var takes atomic.Int64
		task := s.handle(1, func() { time.Sleep(time.Duration(takes.Swap(0))) })
		takes.Store(int64(2 * SlowTask))
		calls := 0
		for ; calls < 2 || task.Slow(); calls++ {
			s.send(1)
			s.after(3 * SlowTask)
		}
		if want := 1 + 4*probationCalls; calls != want {
			t.Errorf("it was back after %d calls, want %d", calls, want)
		}
	})
}

func TestDrainTakesInAllThatHasArrived(t *testing.T) {
	withScript(t, func(s *script) {
		for b := range byte(50) {
			s.arrived <- b
		}
		s.group.Drain()
		if !s.has(49) {
			t.Errorf("received %v", s.received)
		}
	})
}
