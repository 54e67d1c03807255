package history

import (
	"time"

	"github.com/zdds-go/zdds/runtime/internal/clock"
)

// timeline orders instances by when each last did something. All wait for the same
// period, so the first is due first, and the cost does not depend on their number.
// I is the instance, or its hash if that is all that is needed when it is due.
type timeline[I any] struct {
	period      time.Duration // zero turns the timeline off
	first, last *moment[I]
	count       int
}

// moment is an instance's place on a timeline. It is allocated on first use.
type moment[I any] struct {
	instance   I
	at         clock.Time
	line       *timeline[I]
	prev, next *moment[I]
}

// touch restarts the period of an instance, whose place is kept in *slot.
func (l *timeline[I]) touch(slot **moment[I], instance I, now clock.Time) {
	if l.period == 0 {
		return
	}
	if *slot == nil {
		*slot = &moment[I]{instance: instance}
	}
	l.moveToEnd(*slot, now)
}

func (l *timeline[I]) moveToEnd(m *moment[I], at clock.Time) {
	m.leave()
	m.at, m.line, m.prev = at, l, l.last
	if l.last != nil {
		l.last.next = m
	} else {
		l.first = m
	}
	l.last = m
	l.count++
}

func (m *moment[I]) waiting() bool { return m != nil && m.line != nil }

func (m *moment[I]) leave() {
	if !m.waiting() {
		return
	}
	if m.prev != nil {
		m.prev.next = m.next
	} else {
		m.line.first = m.next
	}
	if m.next != nil {
		m.next.prev = m.prev
	} else {
		m.line.last = m.prev
	}
	m.line.count--
	m.line, m.prev, m.next = nil, nil, nil
}

func (l *timeline[I]) due() clock.Time {
	if l.first == nil {
		return clock.Never
	}
	return l.first.at.Add(l.period)
}

// popDue removes an instance whose period is over.
func (l *timeline[I]) popDue(now clock.Time) (instance I) {
	if l.due() > now {
		return instance
	}
	m := l.first
	m.leave()
	return m.instance
}

// restartDue passes each instance whose period is over to missed, and starts it another.
func (l *timeline[I]) restartDue(now clock.Time, missed func(I)) {
	for l.due() <= now {
		m := l.first
		l.moveToEnd(m, now)
		missed(m.instance)
	}
}

// setPeriod changes the period. Turning the timeline off empties it.
func (l *timeline[I]) setPeriod(period time.Duration) {
	l.period = period
	for period == 0 && l.first != nil {
		l.first.leave()
	}
}
