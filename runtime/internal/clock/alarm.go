package clock

import "time"

// Alarm wakes a Scheduler.
type Alarm interface {
	// Set replaces any earlier setting. An infinite duration clears the alarm.
	Set(time.Duration)
	// Wait blocks until the alarm rings, and returns false once it is closed.
	Wait() bool
	Close()
}

// runtimeAlarm is one of Go's timers, and so runs in a test's virtual time too.
type runtimeAlarm struct {
	timer  *time.Timer
	closed chan struct{}
}

// RuntimeAlarm returns an alarm that is not set.
func RuntimeAlarm() Alarm {
	a := runtimeAlarm{time.NewTimer(time.Hour), make(chan struct{})}
	a.timer.Stop()
	return a
}

func (a runtimeAlarm) Set(d time.Duration) {
	if d == infinite {
		a.timer.Stop()
	} else {
		a.timer.Reset(d)
	}
}

func (a runtimeAlarm) Wait() bool {
	select {
	case <-a.closed:
		return false
	case <-a.timer.C:
		return true
	}
}

func (a runtimeAlarm) Close() {
	a.timer.Stop()
	close(a.closed)
}
