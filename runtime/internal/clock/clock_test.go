package clock

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestAddSaturates(t *testing.T) {
	if Time(5).Add(math.MaxInt64) != Never || Never.Add(1) != Never || Time(5).Add(2) != 7 {
		t.Error("Add overflowed or miscounted")
	}
}

func TestWall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := New()
		then, want := c.Now(), time.Now()
		time.Sleep(time.Minute)
		if got := c.Wall(then); !got.Equal(want) || !c.Wall(0).IsZero() {
			t.Errorf("got %v and %v, want %v and zero", got, c.Wall(0), want)
		}
	})
}

func withScheduler(t *testing.T, test func(t *testing.T, s *Scheduler)) {
	synctest.Test(t, func(t *testing.T) {
		s := NewScheduler(RuntimeAlarm())
		defer s.Close()
		test(t, s)
	})
}

func TestTimersFireOnceAtTheirEarliestTime(t *testing.T) {
	withScheduler(t, func(t *testing.T, s *Scheduler) {
		random := rand.New(rand.NewPCG(1, 2))
		got, want := make([][]Time, 200), make([][]Time, 200)
		for i := range want {
			timer := s.NewTimer(func(now Time) { got[i] = append(got[i], now) })
			earliest := Never
			for range 3 {
				at := s.Now().Add(time.Duration(1+random.IntN(1000)) * time.Millisecond)
				timer.FireBy(at)
				earliest = min(earliest, at)
			}
			if i%4 == 0 {
				timer.Stop()
			} else {
				want[i] = []Time{earliest}
			}
		}
		time.Sleep(time.Hour)
		synctest.Wait()
		if !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestTimerSetsItselfAgain(t *testing.T) {
	withScheduler(t, func(t *testing.T, s *Scheduler) {
		fired := 0
		var timer *Timer
		timer = s.NewTimer(func(now Time) {
			fired++
			timer.FireBy(now.Add(time.Second))
		})
		timer.FireBy(s.Now() - 1)
		time.Sleep(3 * time.Second)
		synctest.Wait()
		if fired != 4 {
			t.Errorf("fired %d times, want 4", fired)
		}
	})
}

func TestCloseWaitsForARunningTimerAndStartsNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := NewScheduler(RuntimeAlarm())
		finished := false
		s.NewTimer(func(Time) { time.Sleep(time.Second); finished = true }).FireBy(s.Now())
		s.NewTimer(func(Time) { t.Error("a timer started after Close") }).FireBy(s.Now() + 1)
		synctest.Wait()
		s.Close()
		if !finished {
			t.Error("Close did not wait")
		}
	})
}

func TestTimerThatBlocksDelaysNoOtherAndNeverOverlapsItself(t *testing.T) {
	withScheduler(t, func(t *testing.T, s *Scheduler) {
		start := s.Now()
		var slowCalls []time.Duration
		var quickCall time.Duration
		slow := s.NewTimer(func(now Time) {
			slowCalls = append(slowCalls, now.Sub(start))
			time.Sleep(time.Second)
		})
		slow.FireBy(start)
		s.NewTimer(func(now Time) { quickCall = now.Sub(start) }).FireBy(start.Add(time.Millisecond))
		synctest.Wait()
		slow.FireBy(start)
		time.Sleep(time.Minute)
		synctest.Wait()
		if quickCall != time.Millisecond || !slices.Equal(slowCalls, []time.Duration{0, time.Second}) {
			t.Errorf("the quick timer ran at %v, and the slow one at %v", quickCall, slowCalls)
		}
	})
}

// lateAlarm rings late, as every alarm does in a process that was paused.
type lateAlarm struct {
	Alarm
	by time.Duration
}

func (a lateAlarm) Wait() bool {
	open := a.Alarm.Wait()
	time.Sleep(a.by)
	return open
}

func TestPauseIsNoticedBeforeATimerRuns(t *testing.T) {
	for late, want := range map[time.Duration]bool{10 * time.Millisecond: false, time.Second: true} {
		synctest.Test(t, func(t *testing.T) {
			s := NewScheduler(lateAlarm{RuntimeAlarm(), late})
			defer s.Close()
			noticed := make(chan bool)
			s.NewTimer(func(now Time) { noticed <- s.Resumed() == now }).FireBy(s.Now().Add(time.Hour))
			if got := <-noticed; got != want {
				t.Errorf("an alarm that is %v late counts as a pause: %v", late, got)
			}
		})
	}
}
